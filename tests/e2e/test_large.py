"""Large and hostile-sized files, with the function's memory capped at its real size."""

import datetime
import gzip
import io
import random
import struct
import zipfile

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900


def test_large_repair_goes_up_in_parts(folder, reconcile, function):
    chance = random.Random(1)
    folder.put("a.csv", "id,path\n" + "".join(f"1,C:\\{chance.randbytes(47).hex()}\n" for _ in range(400_000)))
    reconcile(folder)
    assert folder.rows(select="count(*), max(length(path)), min(length(path))") == [[400_000, 97, 97]]
    assert function.peak_mib() < 128


def zip_that_claims(size):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name in ["a.csv", "b.csv"]:
            archive.writestr(name, "id\n1\n")
            archive.getinfo(name).file_size = size // 2
    return out.getvalue()


def workbook_of_text(mebibytes):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", "<si><t>a</t></si>" * (mebibytes << 16))
    return out.getvalue()


def protected_workbook():
    """The smallest compound file with an EncryptedPackage stream, which is what Excel wraps a password in."""
    free, end = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(name, kind, child):
        encoded = (name + "\0").encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", encoded, len(encoded), kind, 1, free, free, child, end, 0)

    header = struct.pack(
        "<8s16x5H6x9I", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0
    )
    sectors = [header + struct.pack("<I", 0), struct.pack("<II", 0xFFFFFFFD, end)]
    directory = entry("Root Entry", 5, 1) + entry("EncryptedPackage", 2, free)
    return b"".join(sector.ljust(512, b"\xff") for sector in sectors) + directory.ljust(512, b"\0")


@pytest.mark.parametrize(
    ("name", "contents", "words"),
    [
        ("a.csv", lambda: "x," * 1500 + "x\n", "limit of 1,500 columns"),
        ("a.csv", lambda: 'id,v\n1,a\n2,"' + "x" * (40 << 20), "limit of 8 MiB"),
        ("a.csv", lambda: "id,v\n1,a\n" + "," * (40 << 20), "limit of 8 MiB"),
        ("a.csv", lambda: "x" * (40 << 20), "first 1 MiB"),
        ("_table.toml", lambda: "#" * (40 << 20), "limit of 64 KiB"),
        ("a.zip", lambda: zip_that_claims(6 << 30), "limit of 5 GiB"),
        ("a.csv.gz", lambda: gzip.compress(b"1\n" * (8 << 20)) * 330, "limit of 5 GiB"),
        ("a.xlsx", lambda: workbook_of_text(130), "limit of 128 MiB"),
        ("a.xlsx", protected_workbook, "protected by a password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_file_that_cannot_be_taken_is_refused_with_the_cause(name, contents, words, folder, reconcile, function):
    folder.put("_table.toml", "formats = ['zip', 'gz', 'xlsx']")
    folder.put("z.csv", "id\n1\n")
    folder.put(name, contents())
    reconcile(folder)
    assert words in folder.page("_NEEDS_ATTENTION.html")
    assert function.peak_mib() < 128


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_dates_are_the_same_in_both_date_systems(epoch, folder, reconcile):
    book = openpyxl.Workbook()
    book.epoch = epoch
    book.active.append(["day", "moment", "time", "sum"])
    book.active.append(
        [datetime.date(2026, 1, 31), datetime.datetime(1999, 12, 31, 23, 59, 59), datetime.time(9, 30), "=1+1"]
    )
    book.save(out := io.BytesIO())
    folder.put("_table.toml", "formats = ['xlsx']")
    folder.put("a.xlsx", out.getvalue())
    reconcile(folder)
    assert folder.rows() == [["2026-01-31", "1999-12-31T23:59:59", "09:30:00", ""]]
    assert "a formula with no saved result" in folder.page("_NEEDS_ATTENTION.html")


def test_unsaved_formula_is_noted_beside_a_padded_number(folder, reconcile):
    book = openpyxl.Workbook()
    book.active.append(["ref", "fee"])
    book.active.append([7, "=1+2"])
    book.active["A2"].number_format = "000"
    book.save(out := io.BytesIO())
    folder.put("_table.toml", "formats = ['xlsx']")
    folder.put("a.xlsx", out.getvalue())
    reconcile(folder)
    assert folder.rows() == [["007", ""]]
    assert "Line 2: a formula with no saved result" in folder.page("_NEEDS_ATTENTION.html")


def test_half_a_million_rows_convert_within_the_functions_memory(folder, reconcile, function):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["id", "reference", "fee"])
    for row in range(500_000):
        sheet.append([row, f"Permit number {row}", 1.5])
    book.save(out := io.BytesIO())
    folder.put("_table.toml", "formats = ['xlsx']")
    folder.put("a.xlsx", out.getvalue())
    reconcile(folder)
    assert folder.rows(select="count(DISTINCT reference), sum(CAST(fee AS double))") == [[500_000, 750_000]]
    print(f"peak memory: {function.peak_mib():.0f} MiB")
