import re

from lab.services import ROOT


def test_every_alarm_names_an_entry_in_the_runbook():
    descriptions = re.findall("AlarmDescription: (.*)", (ROOT / "template.yaml").read_text())
    alarms = (ROOT / "docs/runbook.md").read_text().split("\n## Alarms\n")[1].split("\n## ")[0]
    named = [description.split('"')[1] for description in descriptions]
    assert sorted(named) == sorted(re.findall("^### (.*)", alarms, re.MULTILINE))


def test_analysts_queries_find_the_missing_month(new_folder, reconcile):
    folder = new_folder("spend")
    folder.put("_table.toml", "typed = true")
    folder.put("year.csv", "paid_on,fee\n" + "".join(f"2026-{month:02}-15,5\n" for month in range(1, 12)))
    folder.put("z-december.csv", "paid_on,fee\n2026-12-15,5,5\n")
    reconcile(folder)
    queries = re.findall(r"```sql\n(.*?);\n```", (ROOT / "docs/analysts.md").read_text(), re.DOTALL)
    qualified = [re.sub('FROM (?="|spend)', f"FROM {folder.database}.", query) for query in queries]
    tables, months, files = (folder.engine.query(query)[1] for query in qualified)
    assert ["spend", "spend", 11] in [row[:3] for row in tables]
    assert [str(month) for [month] in months] == ["2026-12-01"]
    assert [row[0] for row in files] == ["z-december.csv"]
