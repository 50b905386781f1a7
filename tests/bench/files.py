"""Scanning and repairing a local file, beside DuckDB."""

import csv
import io
import math
import os
import random
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.function import Row
from lab.services import aws_environment
from lab.stack import NOWHERE

RUNS = 7
WIDEST = 1500
COPIES = "parking/athena-copies"
ONE_CORE = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
STREETS = ["Mill Row", "Elm Walk", "Canal Street", "Orchard Way", "Kiln Lane", "Café Parade"]
NOTES = ["", "", "Renewed online", "Paid at the counter by card", "Second vehicle at this address"]


def write_file(path: Path, megabytes: int, style: str) -> float:
    """Ten columns of about nine bytes. No row comes twice, which would end the search for repeats. Gives its MB."""
    chance, block = random.Random(1), io.StringIO()
    writer = csv.writer(block, quoting=csv.QUOTE_ALL if style == "quoted" else csv.QUOTE_MINIMAL)
    for row in range(50_000):
        day, pick = f"{chance.randint(1, 28):02}/{chance.randint(1, 12):02}/2026", chance.choice
        note = "See D:\\scans\nand the letter" if style == "messy" and row % 100 == 0 else pick(NOTES)
        place = [chance.randint(1, 300), pick(STREETS), f"E{chance.randint(1, 20)} {chance.randint(1, 9)}AB"]
        fee = f"{chance.uniform(5, 2000):.2f}"
        permit = f"P@@@{chance.randrange(10**4):04}"
        writer.writerow([permit, day, *place, pick("NSEW"), fee, pick(["Yes", "No"]), row, note])
    data = block.getvalue().encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(b"permit,issued,number,street,postcode,zone,fee,paid,line,note\r\n")
        for number in range(math.ceil(megabytes * 10**6 / len(data))):
            file.write(data.replace(b"@@@", b"%03d" % (number % 1000)))
    return path.stat().st_size / 10**6


def write_wide_file(path: Path, megabytes: int) -> None:
    """As wide as a file may be, with values that do not pack and a blank line to repair."""
    chance = random.Random(1)
    with path.open("w") as file:
        file.write(",".join(f"c{number}" for number in range(WIDEST)) + "\n\n")
        while file.tell() < megabytes * 10**6:
            file.write("".join(chance.randbytes(5 * WIDEST).hex(",", 5) + "\n" for _ in range(100)))


def run(command: list[str | Path]) -> tuple[float, float]:
    """Seconds and peak MiB. The peak is sampled, because the kernel's own figure includes this process's."""
    started, peak = time.perf_counter(), 0
    process = subprocess.Popen(command, env=aws_environment(NOWHERE), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            peak = int(line.split()[1]) if line.startswith("VmHWM") else peak
        time.sleep(0.005)
    if process.returncode != 0:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - started, peak / 1024


def sync_afresh(binary: Path, bucket: Path) -> tuple[float, float]:
    """Measures a sync with nothing left of the last one, which would spare it the reading."""
    for written in [bucket / ".glue", bucket / COPIES]:
        shutil.rmtree(written, ignore_errors=True)
    return run([*ONE_CORE, binary, "sync", "--dir", bucket])


def compare(scratch: Path, binary: Path, python: Path, megabytes: int) -> Iterator[Row]:
    bucket = scratch / "bucket"
    file = bucket / "parking/t/a.csv"

    def ours(style: str) -> tuple[float, float]:
        return sync_afresh(binary, bucket) if style == "messy" else run([*ONE_CORE, binary, "check", file])

    def duckdb(style: str) -> float:
        copy = [scratch / "copy.parquet"] if style == "messy" else []
        return float(subprocess.check_output([python, Path(__file__).with_name("peer.py"), file, *copy]))

    for style, label in [("plain", "Scan, plain"), ("quoted", "Scan, fully quoted"), ("messy", "Scan and repair")]:
        write_file(file, megabytes // 10, style)
        _, small_peak = ours(style)
        size = write_file(file, megabytes, style)
        runs = [(*ours(style), duckdb(style)) for _ in range(RUNS)]
        seconds, peak, peer_seconds = (median(column) for column in zip(*runs, strict=True))
        yield (
            f"{label}, {megabytes:,} MB",
            f"{size / seconds:,.0f} MB/s",
            f"{size / peer_seconds:,.0f} MB/s",
            f"{peer_seconds / seconds:.1f}x",
        )
        yield f"{label}: peak memory at a tenth of that, and at that", f"{small_peak:.0f} and {peak:.0f} MiB", "", ""
    write_wide_file(file, megabytes // 4)
    yield f"Scan and repair, {WIDEST:,} columns: peak memory", f"{ours('messy')[1]:.0f} MiB", "", ""
