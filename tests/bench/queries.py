"""Trino's processor time on a typed table, beside the same rows as Parquet that DuckDB wrote."""

import datetime
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.function import Row
from lab.services import Aws, Trino

BUCKET = "spend"
DATABASE = "parking_user_uploads_db"
ROWS_A_MONTH = 50_000
WARM_UPS, RUNS = 10, 21
QUERIES = {
    "Sum by month": "SELECT date_trunc('month', paid), sum(amount) FROM {} GROUP BY 1 ORDER BY 1",
    "One week": "SELECT count(*), sum(amount) FROM {} WHERE paid BETWEEN DATE '2026-07-01' AND DATE '2026-07-07'",
    "Top suppliers": "SELECT supplier, sum(amount) FROM {} GROUP BY 1 ORDER BY 2 DESC LIMIT 10",
}
CONVERT = """
import duckdb, sys
duckdb.execute('''COPY (
    SELECT ref, strptime(paid, '%d/%m/%Y')::date AS paid, supplier,
        translate(amount, '£,', '')::decimal(38, 2) AS amount
    FROM read_csv($source, all_varchar = true)
) TO $copy (FORMAT parquet, COMPRESSION zstd)''', {"source": sys.argv[1], "copy": sys.argv[2]})
"""


def payments(month: int) -> str:
    chance = random.Random(month)
    lines = ["ref,paid,supplier,amount\n"]
    for row in range(ROWS_A_MONTH):
        paid = datetime.date(2026, month, chance.randint(1, 28))
        amount = chance.uniform(5, 20_000)
        lines.append(f'P{month}-{row},{paid:%d/%m/%Y},Supplier {chance.randrange(2000)},"£{amount:,.2f}"\n')
    return "".join(lines)


def make_tables(aws: Aws, scratch: Path, binary: Path, python: Path) -> None:
    """`spend__typed` and `peer`, each with a file for each month."""
    aws.create_bucket(BUCKET)
    aws.s3.put_object(Bucket=BUCKET, Key="parking/spend/_table.toml", Body="typed = true")
    source, copy = scratch / "month.csv", scratch / "month.parquet"
    for month in range(1, 13):
        source.write_text(payments(month), encoding="utf-8")
        subprocess.run([python, "-c", CONVERT, source, copy], check=True)
        aws.s3.put_object(Bucket=BUCKET, Key=f"parking/spend/{month}.csv", Body=source.read_bytes())
        aws.s3.put_object(Bucket=BUCKET, Key=f"peer/{month}.parquet", Body=copy.read_bytes())
    env = aws.env | {"UPLOADS_BUCKET": BUCKET}
    subprocess.run([binary, "sync", "parking/spend"], env=env, check=True, stdout=subprocess.DEVNULL)
    storage = aws.glue.get_table(DatabaseName=DATABASE, Name="spend__typed")["Table"]["StorageDescriptor"]
    peer = {"Name": "peer", "TableType": "EXTERNAL_TABLE", "PartitionKeys": [], "Parameters": {}}
    location = {"Location": f"s3://{BUCKET}/peer/"}
    aws.glue.create_table(DatabaseName=DATABASE, TableInput=peer | {"StorageDescriptor": storage | location})


def compare(aws: Aws, engine: Trino, scratch: Path, binary: Path, python: Path) -> Iterator[Row]:
    make_tables(aws, scratch, binary, python)
    for label, sql in QUERIES.items():
        times: dict[str, list[float]] = {"spend__typed": [], "peer": []}
        answers = []
        for _ in range(WARM_UPS + RUNS):
            for table, own in times.items():
                answers.append(engine.query(sql.format(f"{DATABASE}.{table}"))[1])
                own.append(engine.stats["cpuTimeMillis"])
        if any(answer != answers[0] for answer in answers):
            raise RuntimeError("the two tables give different answers")
        ours, theirs = (median(own[WARM_UPS:]) for own in times.values())
        yield f"{label}, {12 * ROWS_A_MONTH:,} rows", f"{ours:.0f} ms", f"{theirs:.0f} ms", f"{theirs / ours:.1f}x"
