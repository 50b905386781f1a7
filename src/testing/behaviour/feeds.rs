//! Batches, snapshots in parts and changes. The end-to-end tests run the views' SQL.

use crate::testing::Rig;

const MARKED: &str = "subfolders = true\nwait_for = 'done.txt'\n";
const SNAPSHOTS: &str = "name_pattern = '(?<day>[0-9]+)/'\nupdate = 'replace'\nlatest_by = 'day'\n";

#[test]
fn file_counts_once_the_marker_in_its_own_directory_is_as_new() {
    let rig = Rig::with(&[
        ("_table.toml", MARKED),
        ("1/done.txt", ""),
        ("1/a.csv", "id\n1\n"),
        ("2/done.txt", ""),
    ]);
    assert_eq!(rig.names(), [""; 0]);
    rig.assert_ready(&[]).says(&["Nothing needs attention", "1/a.csv", "Waiting for a done.txt"]);
    rig.upload("1/done.txt", "");
    assert_eq!(rig.query("t"), ["id", "1"]);
}

#[test]
fn overwritten_file_keeps_its_old_rows_until_the_marker() {
    for more in [
        "",
        "update = 'replace'",
        "typed = true",
        "name_pattern = '(?<d>.)/'\npartition_by = ['d']",
    ] {
        let rig = Rig::with(&[
            ("_table.toml", &format!("{MARKED}{more}")),
            ("1/a.csv", "id\n1.5\n"),
            ("1/done.txt", ""),
        ]);
        let before = (rig.query("t"), rig.table("t").rows());
        rig.upload("1/a.csv", "id\n2\n3\n");
        assert_eq!((rig.query("t"), rig.table("t").rows()), before, "{more}");
        rig.assert_ready(&["awaits_marker"]);
        rig.upload("1/done.txt", "");
        assert_eq!(rig.query("t").len(), 3);
    }
}

#[test]
fn other_batches_and_new_masks_do_not_wait_for_an_overwritten_file() {
    let files = [
        ("_table.toml", MARKED),
        ("1/a.csv", "id\n1\n"),
        ("1/done.txt", ""),
        ("1/a.csv", "id\n9\n"),
        ("2/a.csv", "id\n2\n"),
        ("2/done.txt", ""),
    ];
    let rig = Rig::with(&files);
    assert_eq!(rig.query("t"), ["id", "1", "2"]);
    rig.upload("_columns.csv", "Header Name,PII Data\nid,Y\n");
    assert_eq!(rig.query("t"), ["id", "***"]);
    rig.assert_attention(&["rows_withheld"]).says(&["The rows that 1/a.csv had"]);
}

#[test]
fn snapshot_is_every_file_with_the_greatest_value_once_all_can_be_used() {
    let settings = format!("subfolders = true\n{SNAPSHOTS}");
    let rig = Rig::with(&[
        ("_table.toml", &settings),
        ("10/a.csv", "id\n1\n"),
        ("10/b.csv", "id\n2\n"),
        ("9/a.csv", "id\n0\n"),
        ("8/a.csv", "id\n\""),
    ]);
    rig.assert_ready(&[]);
    for broken in ["id\n\"4\n", "other\n4\n"] {
        rig.put("11/a.csv", "id\n3\n");
        rig.upload("11/b.csv", broken);
        assert_eq!(rig.query("t"), ["id|day", "1|10", "2|10"]);
        rig.assert_attention(&["snapshot_broken"]).says(&["because 11/b.csv"]);
    }
    rig.upload("11/b.csv", "id\n4\n");
    assert_eq!(rig.query("t"), ["id|day", "3|11", "4|11"]);
}

#[test]
fn snapshot_waits_for_its_marker_without_needing_attention() {
    let settings = format!("{MARKED}{SNAPSHOTS}");
    let rig = Rig::with(&[
        ("_table.toml", &settings),
        ("1/a.csv", "id\n1\n"),
        ("1/done.txt", ""),
        ("2/a.csv", "id\n2\n"),
    ]);
    assert_eq!(rig.query("t"), ["id|day", "1|1"]);
    rig.assert_ready(&[]);
}

#[test]
fn settings_for_changes_must_name_columns_that_can_be_compared() {
    let cases = [
        ("latest_by = 'nope'", "no column nope for latest_by"),
        ("delete_when = { nope = 'D' }", "no column nope for delete_when"),
        ("latest_by = 'day'", "cannot tell which is latest"),
        ("latest_by = 'version'", "counts their rows as the oldest"),
    ];
    for (setting, words) in cases {
        let settings = format!("update = 'upsert'\nkey = 'id'\n{setting}");
        Rig::with(&[
            ("_table.toml", &settings),
            ("a.csv", "id,day,version\n1,01/02/2026,9\n2,03/02/2026,new\n"),
        ])
        .assert_attention(&[])
        .says(&[words]);
    }
}

#[test]
fn upserts_with_types_get_a_view_that_is_both() {
    let rig = Rig::with(&[
        ("_table.toml", "update = 'upsert'\nkey = 'id'\ntyped = true"),
        ("a.csv", "id\n1\n"),
    ]);
    assert_eq!(rig.names(), ["t", "t__latest", "t__latest_typed", "t__typed"]);
    assert_eq!(
        ["t__latest", "t__latest_typed"].map(|view| rig.table(view).columns[0].kind.clone()),
        ["string", "bigint"]
    );
}

#[test]
fn always_copy_shows_nothing_before_it_is_checked() {
    let rig = Rig::with(&[("_table.toml", "always_copy = true"), ("a.csv", "id\n1\n")]);
    rig.put("b.csv", "other\n2\n");
    assert_eq!(rig.query("t"), ["id", "1"]);
}

#[test]
fn folder_needs_attention_at_the_sweep_once_its_next_upload_is_late() {
    for (interval, days) in [("1 day", 1), ("2 Weeks", 14), ("1 month", 31)] {
        let rig = Rig::with(&[
            ("_table.toml", &format!("expect_every = '{interval}'")),
            ("a.csv", "id\n1\n"),
        ]);
        rig.wait(days * 86_400);
        rig.sweep();
        rig.assert_ready(&[]);
        for _ in 0..2 {
            rig.wait(86_400);
            rig.sweep();
        }
        rig.assert_attention(&["overdue"])
            .says(&["No new file has reached the table since 15 Jan 2026"]);
        assert_eq!(rig.world.alerts.take().len(), 1);
        rig.upload("b.csv", "id\n2\n");
        rig.assert_ready(&[]);
    }
    Rig::with(&[("_table.toml", "expect_every = 'often'"), ("a.csv", "id\n1\n")])
        .assert_attention(&["settings_mistake"])
        .says(&["days, weeks or months"]);
}

#[test]
fn late_part_leaves_the_snapshot_as_it_was_until_the_next_marker() {
    let settings = format!("{MARKED}{SNAPSHOTS}");
    let rig = Rig::with(&[
        ("_table.toml", &settings),
        ("1/a.csv", "id\n1\n"),
        ("1/done.txt", ""),
        ("1/b.csv", "id\n2\n"),
    ]);
    assert_eq!(rig.query("t"), ["id|day", "1|1"]);
    assert!(rig.statuses("_upload_files")[0].starts_with("t|1/a.csv|t|waiting|1|"));
    rig.upload("1/done.txt", "");
    assert_eq!(rig.query("t").len(), 3);
}

#[test]
fn file_that_has_counted_outlives_its_marker() {
    let settings = format!("{MARKED}typed = true");
    let rig = Rig::with(&[("_table.toml", &settings), ("1/a.csv", "v\n1\n"), ("1/done.txt", "")]);
    rig.delete("1/done.txt");
    rig.put("2/a.csv", "v\n2.5\n");
    rig.upload("2/done.txt", "");
    assert_eq!(rig.query("t"), ["v", "1", "2.5"]);
}

#[test]
fn part_in_the_wrong_format_holds_its_snapshot_back() {
    let settings = format!("subfolders = true\n{SNAPSHOTS}");
    let rig = Rig::with(&[
        ("_table.toml", &settings),
        ("1/a.csv", "id\n1\n"),
        ("2/a.csv", "id\n2\n"),
        ("2/b.CSV", "id\n3\n"),
    ]);
    assert_eq!(rig.query("t"), ["id|day", "1|1"]);
}
