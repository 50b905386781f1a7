"""DuckDB on one thread, with every column of a CSV as text. Prints the seconds taken: `peer.py FILE [COPY]`."""

import sys
import time

import duckdb

READERS = {
    "csv": "read_csv($source, all_varchar = true, header = true)",
    "jsonl": "read_json($source)",
    "parquet": "read_parquet($source)",
}


def main(source: str, copy: str | None = None) -> None:
    connection = duckdb.connect(config={"threads": 1})
    connection.execute("SET enable_progress_bar = false")
    rows = READERS[source.rpartition(".")[2]]
    started = time.perf_counter()
    if copy:
        sql = f"COPY (SELECT * FROM {rows}) TO $copy (FORMAT parquet, COMPRESSION zstd)"
        connection.execute(sql, {"source": source, "copy": copy})
    else:
        # A bare count(*) would skip the cells, and so check nothing in them.
        connection.execute(f"SELECT count(COLUMNS(*)) FROM {rows}", {"source": source}).fetchall()
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
