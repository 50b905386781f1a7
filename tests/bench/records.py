"""Copying JSON, XML and Parquet to the mirror, beside DuckDB copying the same file to Parquet."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import pyarrow.csv
import pyarrow.parquet

from bench.files import COPIES, RUNS, sync_afresh, write_file
from bench.function import Row

LABELS = {"jsonl": "JSON Lines", "json": "JSON array", "parquet": "Parquet", "xml": "XML"}


def write_records(path: Path, megabytes: int, scratch: Path) -> float:
    """The rows of the CSV benchmark, with numbers typed. Gives the exact size in MB."""
    write_file(scratch / "block.csv", 1, "plain")
    table = pyarrow.csv.read_csv(scratch / "block.csv")
    if path.suffix == ".parquet":
        with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, table.schema) as writer:
            while file.tell() < megabytes * 10**6:
                writer.write_table(table)
        return path.stat().st_size / 10**6
    rows = table.to_pylist()
    start, block, end = "", "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), ""
    if path.suffix == ".json":
        start, block, end = "[", block.replace("\n", ",\n"), "{}]"
    if path.suffix == ".xml":
        fields = ("".join(f"<{name}>{value}</{name}>" for name, value in row.items()) for row in rows)
        start, block, end = "<rows>", "".join(f"<row>{own}</row>\n" for own in fields), "</rows>"
    with path.open("w", encoding="utf-8") as text:
        text.writelines([start, *[block] * (megabytes * 10**6 // len(block) + 1), end])
    return path.stat().st_size / 10**6


def compare(scratch: Path, binary: Path, python: Path, megabytes: int) -> Iterator[Row]:
    bucket = scratch / "records"
    folder = bucket / "parking/t"

    def ours() -> tuple[float, float]:
        measured = sync_afresh(binary, bucket)
        # The rows repeat, so the page is red whether or not they were copied.
        if not any((bucket / COPIES).rglob("*.parquet")):
            raise RuntimeError("the file was not read")
        return measured

    def duckdb(file: Path) -> float:
        return float(
            subprocess.check_output([python, Path(__file__).with_name("peer.py"), file, scratch / "copy.parquet"])
        )

    for ending, label in LABELS.items():
        folder.mkdir(parents=True)
        (folder / "_table.toml").write_text("formats = ['json', 'xml', 'parquet']")
        file = folder / f"a.{ending}"
        # Parquet is about a quarter of the size of its rows as CSV.
        largest = megabytes // 4 if ending == "parquet" else megabytes
        write_records(file, largest // 10, scratch)
        _, small_peak = ours()
        size = write_records(file, largest, scratch)
        has_a_peer = ending in ["jsonl", "parquet"]
        runs = [(*ours(), duckdb(file) if has_a_peer else 0) for _ in range(RUNS if has_a_peer else 1)]
        seconds, peak, peer_seconds = (median(column) for column in zip(*runs, strict=True))
        peer = (f"{size / peer_seconds:,.0f} MB/s", f"{peer_seconds / seconds:.1f}x") if has_a_peer else ("not run", "")
        yield f"{label}, {largest:,} MB", f"{size / seconds:,.0f} MB/s", *peer
        yield f"{label}: peak memory at a tenth of that, and at that", f"{small_peak:.0f} and {peak:.0f} MiB", "", ""
        shutil.rmtree(bucket)
