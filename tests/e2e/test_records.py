"""Seeded tables written by pyarrow, fastavro and Python's json, compared with what Trino returns."""

import base64
import datetime
import io
import json
import random
import re
from decimal import Decimal

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

PIECES = ['"', "\\", ",", ";", "\t", " ", "\n", "\r\n", "'", "a", "0", "é", "語", "🚗", "{", "]"]
MOMENTS = [(1, 1, 1), (1969, 12, 31, 23, 59, 59, 999000), (2026, 1, 14), (9999, 12, 31, 23, 59, 59, 999999)]


def text(chance):
    return "".join(chance.choices(PIECES, k=chance.randrange(6)))


def numbers(chance):
    return [chance.choice([None, 1, -2]) for _ in range(chance.randrange(3))]


def logical(stored, meaning, **more):
    return {"type": stored, "logicalType": meaning, **more}


def record(name, **fields):
    return {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]}


LIST = {"type": "array", "items": ["null", "long"]}
# For each column: how to make a value, its Arrow type and its Avro type.
PLAIN = {
    "word": (text, pa.string(), "string"),
    "big": (lambda c: c.choice([0, -(2**63), 2**53 + 1]), pa.int64(), "long"),
    "ratio": (lambda c: c.choice([0.1, -2.5, 3.0, 1234.5678]), pa.float64(), "double"),
    "paid": (lambda c: c.random() < 0.5, pa.bool_(), "boolean"),
    "grid": (
        lambda c: [numbers(c) for _ in range(c.randrange(3))],
        pa.list_(pa.list_(pa.int64())),
        {"type": "array", "items": LIST},
    ),
    "visits": (
        lambda c: [{"by": text(c), "bays": numbers(c)} for _ in range(c.randrange(3))],
        pa.list_(pa.struct({"by": pa.string(), "bays": pa.list_(pa.int64())})),
        {"type": "array", "items": record("visit", by="string", bays=LIST)},
    ),
    "at": (
        lambda c: {"ward": c.choice([None, text(c)])},
        pa.struct({"ward": pa.string()}),
        record("place", ward=["null", "string"]),
    ),
}
TYPED = PLAIN | {
    "fee": (
        lambda c: Decimal(c.choice(["0.00", "-0.05", "12.50", "123456789012345678901234.56"])),
        pa.decimal128(26, 2),
        logical("bytes", "decimal", precision=26, scale=2),
    ),
    "day": (lambda c: datetime.date(*c.choice(MOMENTS)[:3]), pa.date32(), logical("int", "date")),
    "clock": (lambda c: datetime.time(*c.choice(MOMENTS)[3:]), pa.time64("us"), logical("long", "time-micros")),
    "moment": (
        lambda c: datetime.datetime(*c.choice(MOMENTS)),
        pa.timestamp("us"),
        logical("long", "local-timestamp-micros"),
    ),
    "blob": (lambda c: c.choice([b"plain", b"\xff\x00"]), pa.binary(), "bytes"),
    "tags": (
        lambda c: dict.fromkeys(sorted({text(c), "k"}), 1),
        pa.map_(pa.string(), pa.int64()),
        {"type": "map", "values": "long"},
    ),
}


def shown(name, value):
    match value:
        case None:
            return ""
        case dict() if name == "at":
            return shown("ward", value["ward"])
        case str():
            return value
        case bytes():
            return base64.b64encode(value).decode()
        case Decimal():
            return str(value)
        case datetime.date() | datetime.time():
            return re.sub(r"(\.\d{3})000$", r"\1", value.isoformat())
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def table(columns, seed):
    chance = random.Random(seed)
    return [
        {"id": f"{row:04}"} | {name: chance.choice([None, *[make(chance)] * 3]) for name, (make, *_) in columns.items()}
        for row in range(1500)
    ]


def parquet(rows, seed):
    schema = pa.schema({"id": pa.string()} | {name: kind for name, (_, kind, _) in TYPED.items()})
    pq.write_table(
        pa.Table.from_pylist(rows, schema),
        out := io.BytesIO(),
        compression=["snappy", "zstd", "gzip", "lz4", "brotli", "none"][seed],
        use_deprecated_int96_timestamps=seed % 2 == 1,
        use_dictionary=seed % 3 > 0,
        data_page_version=["1.0", "2.0"][seed // 3],
        row_group_size=700,
        data_page_size=500,
    )
    return out.getvalue()


def avro(rows, seed):
    schema = record("row", id="string", **{name: ["null", kind] for name, (_, _, kind) in TYPED.items()})
    fastavro.writer(out := io.BytesIO(), schema, rows, codec=["null", "deflate", "snappy", "bzip2", "xz"][seed])
    return out.getvalue()


def json_text(rows, seed):
    if seed == 0:
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
    document = rows if seed == 1 else {"count": len(rows), "data": {"items": rows}}
    return json.dumps(document, indent=seed, ensure_ascii=False).encode("utf-16" if seed == 3 else "utf-8")


WRITERS = {"parquet": (parquet, TYPED, 6), "avro": (avro, TYPED, 5), "json": (json_text, PLAIN, 4)}


@pytest.mark.parametrize(("kind", "seed"), [(kind, seed) for kind in WRITERS for seed in range(WRITERS[kind][2])])
def test_query_returns_the_records_that_were_written(kind, seed, folder, reconcile):
    write, columns, _ = WRITERS[kind]
    rows = table(columns, seed)
    folder.put("_table.toml", f"formats = ['{kind}']")
    folder.put(f"a.{kind}", write(rows, seed))
    reconcile(folder)
    names = ", ".join("at_ward" if name == "at" else name for name in rows[0])
    assert folder.rows(select=names) == [[shown(*cell) for cell in row.items()] for row in rows]
    assert "1,500 rows" in folder.page()


@pytest.mark.parametrize("kind", ["parquet", "avro"])
def test_typed_table_has_the_files_own_types(kind, folder, reconcile):
    rows = table(TYPED, 0)
    folder.put("_table.toml", f"formats = ['{kind}']\ntyped = true")
    folder.put(f"a.{kind}", WRITERS[kind][0](rows, 0))
    reconcile(folder)

    def to_the_millisecond(value):
        if isinstance(value, datetime.time):
            return value.isoformat("milliseconds").removesuffix(".000")
        has_time = isinstance(value, datetime.datetime)
        return value.replace(microsecond=value.microsecond // 1000 * 1000) if has_time else value

    names = ["id", "big", "ratio", "paid", "fee", "day", "clock", "moment"]
    assert folder.rows("__typed", ", ".join(names)) == [[to_the_millisecond(row[n]) for n in names] for row in rows]


def test_outsized_page_is_refused_before_it_is_read(folder, reconcile, function):
    large = pa.table({"v": ["x" * (1 << 20)] * 300})
    pq.write_table(large, out := io.BytesIO(), compression="zstd", use_dictionary=False)
    folder.put("_table.toml", "formats = ['parquet']")
    folder.put("a.parquet", out.getvalue())
    reconcile(folder)
    assert "256 MiB" in folder.page("_NEEDS_ATTENTION.html") and function.peak_mib() < 128
