"""What Trino reads to answer for one day of a year, with and without partitions."""

import datetime
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.function import Row
from lab.services import Aws, Trino

BUCKET = "year"
PATTERN = "subfolders = true\nname_pattern = '(?<day>[0-9-]+)/'\ntyped = true\n"
QUERIES = {"the table": ("", "day = '2026-07-01'"), "its typed table": ("__typed", "day = DATE '2026-07-01'")}


def compare(aws: Aws, engine: Trino, binary: Path) -> Iterator[Row]:
    aws.create_bucket(BUCKET)
    for number in range(365):
        day = datetime.date(2026, 1, 1) + datetime.timedelta(number)
        rows = "".join(f"{number}-{row},Mill Row,{row % 97}.50\n" for row in range(500))
        aws.s3.put_object(Bucket=BUCKET, Key=f"parking/year/{day}/a.csv", Body="id,street,fee\n" + rows)

    def read_under(settings: str) -> dict[str, int]:
        aws.s3.put_object(Bucket=BUCKET, Key="parking/year/_table.toml", Body=settings)
        env = aws.env | {"UPLOADS_BUCKET": BUCKET}
        subprocess.run([binary, "sync", "parking/year"], env=env, check=True, stdout=subprocess.DEVNULL)
        read = {}
        for label, (view, test) in QUERIES.items():
            if engine.query(f"SELECT count(fee) FROM parking_user_uploads_db.year{view} WHERE {test}")[1] != [[500]]:
                raise RuntimeError("the day's rows are wrong")
            read[f"Bytes read for one day, from {label}"] = engine.stats["physicalInputBytes"]
            read[f"Splits for one day, from {label}"] = engine.stats["totalSplits"]
        return read

    without, partitioned = read_under(PATTERN), read_under(PATTERN + "partition_by = ['day']")
    for label, few in partitioned.items():
        yield label, f"{few:,}", f"{without[label]:,}", f"{without[label] / few:.0f}x"
