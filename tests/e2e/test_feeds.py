"""Folders that a system fills, as Trino sees them."""

import datetime
from decimal import Decimal

import pytest

from lab.services import ROOT

NAMED = "subfolders = true\nname_pattern = '(?<day>.*)/'\n"
PARTITIONED = NAMED + "partition_by = ['day']\n"


def test_sample_feed_gives_the_current_jobs(folder, reconcile):
    sample = ROOT / "samples/env-services/collections"
    for file in [sample / "_table.toml", *sample.glob("*/*.jsonl")]:
        folder.put(str(file.relative_to(sample)), file.read_bytes())
    reconcile(folder)
    assert folder.rows("__latest_typed", "job, kg, day") == [[1, Decimal("44.5"), datetime.date(2026, 1, 2)]]


def test_partition_values_stay_as_captured(folder, reconcile):
    values = sorted(["a b", "50%", "a=b", "x/y", "é語", "it's", "#?*", "10:30", "A", "a"])
    folder.put("_table.toml", PARTITIONED)
    for row, value in enumerate(values):
        folder.put(f"{value}/a.csv", f"id\n{row}\n")
    reconcile(folder)
    assert folder.rows() == [[str(row), value] for row, value in enumerate(values)]


def test_filter_reads_one_partition_of_the_typed_table(folder, reconcile):
    folder.put("_table.toml", PARTITIONED + "typed = true")
    for day in range(1, 6):
        folder.put(f"2026-01-0{day}/a.csv", f"id\n{day}\n")
    reconcile(folder)
    sql = f"SELECT id FROM {folder.database}.{folder.name}__typed WHERE day > DATE '2026-01-04'"
    assert folder.engine.query(sql)[1] == [[5]] and folder.engine.stats["processedRows"] == 1


def test_new_key_shows_in_a_partition_that_was_already_there(folder, reconcile):
    folder.put("_table.toml", PARTITIONED + "typed = true\nformats = ['json']")
    folder.put("1/a.jsonl", '{"id": 1}')
    reconcile(folder)
    folder.put("1/b.jsonl", '{"kg": 4.5, "id": 2}')
    reconcile(folder)
    assert folder.rows() == [["1", None, "1"], ["2", "4.5", "1"]]
    assert folder.rows("__typed") == [[1, None, 1], [2, Decimal("4.5"), 1]]


def test_query_is_right_or_fails_at_every_step_of_a_switch(folder, reconcile, proxy):
    folder.put("_table.toml", NAMED)
    folder.put("1/a.csv", "id\n1\n")
    folder.put("2/a.csv", "id\n2\n")
    reconcile(folder)
    answers = []

    def ask(request):
        if "x-amz-target" in request.headers:
            try:
                answers.append(folder.rows())
            except Exception as error:
                answers.append("offline" if "being rebuilt" in str(error) else error)

    proxy.interfere = ask
    for settings in [PARTITIONED, NAMED]:
        folder.put("_table.toml", settings)
        reconcile(folder)
    right = [["1", "1"], ["2", "2"]]
    assert "offline" in answers and answers[-1] == right
    assert [answer for answer in answers if answer not in [right, "offline"]] == []


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        ("10", "9"),
        ("1767225600001", "999999999999"),
        ("01/02/2026", "15/01/2026"),
        ("2026-01-01T09:00:00Z", "2026-01-01T10:00:00+02:00"),
        ("2026-01-01T09:00:00.000002", "2026-01-01T09:00:00.000001"),
        ("b", "a"),
        ("1", ""),
    ],
)
def test_latest_by_outranks_a_late_resend(newer, older, folder, reconcile):
    folder.put("_table.toml", "update = 'upsert'\nkey = 'id'\nlatest_by = 'at'")
    folder.put("a.csv", f"id,v,at\n1,new,{newer}\n")
    folder.put("b.csv", f"id,v,at\n1,old,{older}\n")
    reconcile(folder)
    assert folder.rows("__latest", "v") == [["new"]]


def test_key_is_deleted_only_while_its_latest_row_says_so(folder, reconcile):
    folder.put("_table.toml", "update = 'upsert'\nkey = 'id'\ndelete_when = { op = ['D', \"it's\"] }")
    folder.put("a.csv", "id,op\n1,I\n1,D\n2,D\n2,I\n3,\n4,it's\n")
    reconcile(folder)
    assert folder.rows("__latest", "id") == [["2"], ["3"]]
