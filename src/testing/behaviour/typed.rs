//! The typed table, and what a change to one file does to the copies of the others.

use crate::testing::Rig;
use crate::testing::files::workbook;

fn typed(settings: &str, files: &[(&str, &str)]) -> Rig {
    let rig = Rig::with(&[("_table.toml", &format!("typed = true\n{settings}"))]);
    files.iter().for_each(|(name, text)| rig.upload(name, text));
    rig
}

fn kinds(rig: &Rig) -> Vec<String> {
    rig.table("t__typed").columns.into_iter().map(|column| column.kind).collect()
}

/// The copies that `change` has the function write.
fn copies_written(rig: &Rig, change: impl FnOnce()) -> usize {
    rig.world.calls.take();
    change();
    let calls = rig.world.calls.take();
    calls.iter().filter(|call| call.verb == "write" && call.name.ends_with(".parquet")).count()
}

#[test]
fn clean_folder_is_read_in_place_beside_its_typed_table() {
    let rig = typed("", &[("a.csv", "id,fee,paid\n1,£4.50,31/01/2026\n2,,\n")]);
    assert!(rig.is_direct());
    assert_eq!(kinds(&rig), ["bigint", "decimal(38,2)", "date"]);
    assert_eq!(rig.query("t__typed")[1..], ["1|4.50|2026-01-31", "2|NULL|NULL"]);
}

#[test]
fn typed_table_never_shows_an_unchecked_file() {
    let rig = typed("", &[("a.csv", "id\n1\n")]);
    rig.put("b.csv", "id\n2\n");
    assert_eq!(rig.query("t").len(), 3);
    assert_eq!(rig.query("t__typed"), ["id", "1"]);
}

#[test]
fn new_key_rewrites_no_other_copy_and_moves_no_partition() {
    let rig =
        typed("formats = ['json']\nname_pattern = '(?<day>\\d+)'\npartition_by = ['day']", &[]);
    rig.upload("0.jsonl", r#"{"id": 0}"#);
    let first = rig.world.partitions.borrow().clone();
    for day in 1..10 {
        let record = format!(r#"{{"id": {day}, "key{day}": 1}}"#);
        assert_eq!(copies_written(&rig, || rig.upload(&format!("{day}.jsonl"), record)), 2);
    }
    for (table, partitions) in first {
        assert!(rig.world.partitions.borrow()[&table].contains(&partitions[0]), "{table}");
    }
    assert_eq!(rig.query("t__typed")[1], format!("0|{}0", "NULL|".repeat(9)));
}

#[test]
fn type_that_widens_fills_a_new_generation() {
    let rig = typed("", &[("a.csv", "n,day\n1,2026-01-31\n")]);
    let first = rig.table("t__typed").storage.location;
    assert_eq!(copies_written(&rig, || rig.upload("b.csv", "n,day\n2,2026-02-01\n")), 1);
    rig.upload("c.csv", "n,day\n2.5,2026-02-02 09:30\n");
    assert_ne!(rig.table("t__typed").storage.location, first);
    assert_eq!(kinds(&rig), ["decimal(38,1)", "timestamp"]);
    assert_eq!(rig.query("t__typed")[1], "1.0|2026-01-31 00:00:00");
}

#[test]
fn column_that_comes_back_with_another_type_fills_a_new_generation() {
    let rig = typed("match_columns = 'by_name'", &[("a.csv", "id\n1\n"), ("b.csv", "id,v\n2,5\n")]);
    let first = rig.table("t__typed").storage.location;
    rig.delete("b.csv");
    assert_eq!(rig.table("t__typed").storage.location, first);
    rig.upload("b.csv", "id,v\n2,five\n");
    assert_ne!(rig.table("t__typed").storage.location, first);
}

#[test]
fn column_with_no_values_in_one_file_has_no_say_in_its_type() {
    let files = [("a.jsonl", r#"{"id":1,"fee":null}"#), ("b.jsonl", r#"{"id":2,"fee":4.5}"#)];
    assert_eq!(typed("formats = ['json']", &files).query("t__typed")[1..], ["1|NULL", "2|4.5"]);
}

#[test]
fn each_file_has_its_own_order_of_day_and_month() {
    let british = ("a.csv", "id,day\n1,01/04/2026\n2,30/04/2026\n");
    let rig = typed("", &[british, ("b.csv", "id,day\n3,05/31/2026\n")]);
    assert_eq!(rig.query("t__typed")[1..], ["1|2026-04-01", "2|2026-04-30", "3|2026-05-31"]);
    rig.assert_ready(&[]);
}

#[test]
fn setting_that_goes_against_other_files_needs_attention() {
    let unclear = ("a.csv", "id,day\n1,01/04/2026\n");
    let rig = typed("dates = 'day_first'", &[unclear, ("b.csv", "id,day\n2,05/31/2026\n")]);
    assert_eq!(rig.query("t__typed")[1..], ["1|2026-04-01", "2|2026-05-31"]);
    rig.assert_attention(&["date_order_overruled"]).says(&["a.csv"]);
}

#[test]
fn not_a_number_is_null_and_an_infinity_needs_attention() {
    let rig = typed("", &[("a.csv", "id,v\n1,2.5\n2,NaN\n")]);
    assert_eq!(rig.query("t__typed")[1..], ["1|2.5", "2|NULL"]);
    rig.assert_ready(&[]);
    rig.upload("b.csv", "id,v\n3,-Infinity\n");
    assert_eq!(rig.query("t__typed")[3], "3|NULL");
    rig.assert_attention(&["misfits"]);
}

#[test]
fn later_sheet_sorts_after_an_earlier_one() {
    let rig = typed("formats = ['xlsx']\nsheet = '*'\nupdate = 'upsert'\nkey = ['id']", &[]);
    rig.upload("a.xlsx", workbook(&[("Jan", "id,v\n0,x\n1,old"), ("Feb", "id,v\n1,new")]));
    let rows = rig.query("t");
    let latest = rows[1..].iter().max_by_key(|row| row.rsplit('|').next()).unwrap();
    assert!(rows[0].ends_with("|_order") && latest.starts_with("1|new"), "{rows:?}");
    assert!(!rig.table("t__latest").column_names().contains(&"_order".to_owned()));
}

#[test]
fn sorting_column_gives_away_no_masked_value() {
    for mask in ["Y", "Hash"] {
        let rig = typed("update = 'upsert'\nkey = ['id']\nlatest_by = 'name'", &[]);
        rig.upload("_columns.csv", format!("Header Name,PII Data\nname,{mask}\n"));
        rig.upload("a.csv", "id,name\n1,Okafor\n");
        for key in rig.keys("parking/athena-copies/") {
            assert!(!rig.text(&format!("/{key}")).unwrap().contains("Okafor"), "{key}");
        }
    }
}
