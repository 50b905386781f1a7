"""The rules of _columns.csv against Frictionless. docs/rules.md lists the differences, which no file here has."""

import base64
import csv
import json
import random
import re
import subprocess
from pathlib import Path

from lab.services import aws_environment, virtual_environment
from lab.stack import NOWHERE

RULES = """Header Name,Header Type,Must Have Value,Must Be Unique,\
Must Be One Of,Must Be At Least,Must Be At Most,Must Match
permit,,Y,Y,,,,"P[0-9]{1,2}"
zone,,,,North|South,,,
fee,Decimal,,,,0,500,
starts,Date,Y,,,2026-04-01,,
"""
NAMES = {
    "have a value": "required",
    "be unique": "unique",
    "be one of": "enum",
    "be at least": "minimum",
    "be at most": "maximum",
    "match": "pattern",
}


def some_rows(chance):
    def cell(usual, odd):
        return chance.choice(odd) if chance.random() < 0.08 else usual

    for row in range(chance.randint(1, 40)):
        yield [
            cell(f"P{chance.randrange(100)}", ["", "P100", "p7", "XP7"]),
            cell(chance.choice(["North", "South"]), ["", "East", "North|South"]),
            cell(f"{chance.uniform(0, 500):.2f}", ["", "0", "500", "500.01", "-0.01"]),
            cell(f"2026-04-{chance.randint(1, 30):02}", ["", "2026-03-31", "2025-12-31"]),
            f"Row {row}",
        ]


def broken_on_the_page(folder):
    [page] = folder.glob("_*.html")
    link = re.search(r'download="_broken-rules.csv" href="data:[^,]*,([^"]*)"', page.read_text())
    rows = csv.DictReader(base64.b64decode(link[1]).decode("utf-8-sig").splitlines()) if link else []
    return [
        [int(row["Line"]), row["Column"], name]
        for row in rows
        for words, name in NAMES.items()
        if row["Rule"].startswith(f"must {words}")
    ]


def test_the_same_lines_break_the_same_rules(binary, tmp_path):
    paths = [f"parking/t{seed}/a.csv" for seed in range(150)]
    for seed, path in enumerate(paths):
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).with_name("_columns.csv").write_text(RULES)
        (tmp_path / path).with_name("_table.toml").write_text("header_row = 1\ntotals = 'keep'")
        with (tmp_path / path).open("w") as file:
            csv.writer(file).writerows([["permit", "zone", "fee", "starts", "note"], *some_rows(random.Random(seed))])
    subprocess.run([binary, "sync", "--dir", tmp_path], env=aws_environment(NOWHERE), check=True, capture_output=True)
    python = virtual_environment("frictionless", ["frictionless>=5.18,<6"]) / "python"
    peer = [python, Path(__file__).with_name("rules_peer.py"), *paths]
    expected = json.loads(subprocess.check_output(peer, cwd=tmp_path))
    assert {rule for errors in expected.values() for *_, rule in errors} == set(NAMES.values())
    for path in paths:
        assert sorted(broken_on_the_page((tmp_path / path).parent)) == sorted(expected[path]), path
