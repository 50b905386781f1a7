"""A CSV and a workbook to both tables under the example defaults, beside peers that write the same two files."""

import codecs
import csv
import shutil
import subprocess
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from statistics import median

import openpyxl

from bench.files import COPIES, RUNS, sync_afresh, write_file
from bench.function import Row
from lab.services import ROOT

MEGABYTES = 40
WORKBOOK_ROWS = 100_000


def write_workbook(path: Path, scratch: Path) -> None:
    """The rows of the CSV benchmark, with real numbers and dates."""
    write_file(scratch / "block.csv", 1, "plain")
    header, *rows = csv.reader((scratch / "block.csv").read_text(encoding="utf-8").splitlines())
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(header)
    for at in range(WORKBOOK_ROWS):
        permit, day, number, street, postcode, zone, fee, paid, _, note = rows[at % len(rows)]
        issued = datetime.strptime(day, "%d/%m/%Y").date()
        sheet.append([permit, issued, int(number), street, postcode, zone, float(fee), paid, at, note])
    book.save(path)


def compare(scratch: Path, binary: Path, python: Path) -> Iterator[Row]:
    bucket = scratch / "tables"
    for ending, label in [("csv", f"{MEGABYTES} MB of CSV"), ("xlsx", f"A workbook of {WORKBOOK_ROWS:,} rows")]:
        file = bucket / f"parking/t/a.{ending}"
        file.parent.mkdir(parents=True)
        shutil.copy(ROOT / "examples/_defaults.toml", bucket)
        if ending == "csv":
            write_file(file, MEGABYTES, "plain")
            # Excel marks its UTF-8 so. With no mark, the defaults would take it for another encoding.
            file.write_bytes(codecs.BOM_UTF8 + file.read_bytes())
        else:
            write_workbook(file, scratch)
        peer: list[str | Path] = [python, Path(__file__).with_name("tables_peer.py"), file, scratch]
        runs = [(sync_afresh(binary, bucket)[0], float(subprocess.check_output(peer))) for _ in range(RUNS)]
        if len(list((bucket / COPIES).rglob("*.parquet"))) != 2 or not file.with_name("_TABLE_READY.html").exists():
            raise RuntimeError("the file did not reach both tables under a green page")
        seconds, peer_seconds = (median(column) for column in zip(*runs, strict=True))
        yield f"{label} to both tables", f"{seconds:.2f} s", f"{peer_seconds:.2f} s", f"{peer_seconds / seconds:.1f}x"
        shutil.rmtree(bucket)
