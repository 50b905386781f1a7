use crate::testing::Rig;

const MIRROR: &str = "parking/athena-copies/t/";
const CACHE: &str = "/parking/athena-copies/t/_cache.json";

fn repaired() -> Rig {
    Rig::with(&[
        ("a.csv", "id,path,z\n1,D:\\new,\"say \"\"hi\"\"\"\n\n2\n"),
        ("b.csv", "id,path,z\n3,x,y\n"),
    ])
}

const ROWS: [&str; 4] = ["id|path|z", r#"1|D:\new|say "hi""#, "2|NULL|NULL", "3|x|y"];

fn copies(rig: &Rig) -> Vec<String> {
    rig.keys(MIRROR).into_iter().filter(|key| key.ends_with(".parquet")).collect()
}

#[test]
fn repaired_file_is_read_from_a_copy() {
    let rig = repaired();
    assert_eq!(rig.query("t"), ROWS);
    assert!(!rig.is_direct());
    rig.assert_ready(&["backslash"]).says(&["repaired"]);
}

#[test]
fn prefix_that_the_table_left_stays_half_an_hour() {
    let rig = repaired();
    rig.delete("a.csv");
    assert!(rig.is_direct());
    rig.wait(29 * 60);
    rig.sweep();
    assert_eq!(
        copies(&rig).len(),
        1,
        "the deleted upload's copy goes at once, and the other stays"
    );
    rig.wait(60);
    rig.sweep();
    assert!(copies(&rig).is_empty());
}

#[test]
fn prefix_is_never_used_twice() {
    let rig = repaired();
    let first = rig.table("t").storage.location;
    rig.delete("a.csv");
    rig.upload("notes.txt", "x");
    assert_ne!(rig.table("t").storage.location, first);
}

#[test]
fn deleted_or_altered_objects_of_ours_come_back() {
    let rig = repaired();
    for key in rig.keys(MIRROR).into_iter().chain(["parking/t/_TABLE_READY.html".to_owned()]) {
        rig.delete(&format!("/{key}"));
        assert!(rig.text(&format!("/{key}")).is_some(), "{key}");
    }
    let copy = copies(&rig).remove(0);
    rig.put(&format!("/{copy}"), "id,path,z\n9,9,9\n");
    rig.put(&format!("/{copy}.extra.parquet"), "id,path,z\n8,8,8\n");
    rig.sweep();
    assert_eq!(rig.query("t"), ROWS);
}

#[test]
fn upload_into_the_reserved_folder_is_left_alone() {
    let rig = repaired();
    rig.upload("/parking/athena-copies/t/mine.csv", "a\n1\n");
    rig.delete("a.csv");
    rig.delete("b.csv");
    assert_eq!(rig.keys(""), ["parking/athena-copies/t/mine.csv"]);
}

#[test]
fn damaged_cache_is_rebuilt_and_nothing_else_is_written() {
    let rig = repaired();
    let good = rig.text(CACHE).unwrap();
    for damaged in [
        String::new(),
        "{}".to_owned(),
        good[..good.len() / 2].to_owned(),
        good.replace("\"rows\":1", "\"rows\":7"),
    ] {
        rig.put(CACHE, damaged);
        let (_, calls) = rig.nudge();
        assert_eq!(
            calls.iter().filter(|call| call.writes()).map(|call| &call.name).collect::<Vec<_>>(),
            [&CACHE[1..]]
        );
        assert_eq!(rig.text(CACHE).unwrap(), good);
    }
}

#[test]
fn cache_holds_no_cell_values() {
    assert!(!repaired().text(CACHE).unwrap().contains("say"));
}

#[test]
fn change_in_how_rows_are_read_takes_a_fresh_generation() {
    let rig = Rig::with(&[("_table.toml", "drop_rows = '^1'"), ("a.csv", "id\n1\n2\n3\n")]);
    let first = rig.table("t").storage.location;
    rig.upload("_table.toml", "drop_rows = '^2'");
    assert_ne!(rig.table("t").storage.location, first);
    assert_eq!(rig.query("t"), ["id", "1", "3"]);
}

#[test]
fn overwritten_file_keeps_its_rows_until_the_new_copy_takes_their_place() {
    let rig = repaired();
    rig.world.calls.take();
    rig.upload("a.csv", "id,path,z\n\n7,x,y\n");
    assert!(!rig.world.calls.take().iter().any(|call| call.verb == "remove"));
    assert_eq!(rig.query("t")[1..], ["3|x|y", "7|x|y"]);
}

#[test]
fn next_snapshot_cannot_be_seen_beside_the_last() {
    let rig = Rig::with(&[("_table.toml", "update = 'replace'"), ("a.csv", "id\n1\n")]);
    rig.put("b.csv", "id\n2\n");
    assert_eq!(rig.query("t"), ["id", "1"]);
}

#[test]
fn hidden_subfolder_is_not_left_for_athena_to_skip() {
    let rig = Rig::with(&[("a.csv", "id\n1\n"), ("_old/b.csv", "id\n2\n")]);
    assert!(!rig.is_direct());
}

#[test]
fn location_holds_no_wildcard() {
    let rig = Rig::with(&[("/parking/t #*/a.csv", "id\n1\n")]);
    assert!(rig.table("t").storage.location.contains("/athena-copies/-/escaped/t ~23~2A/"));
    let copy = rig.keys("parking/athena-copies/-/escaped/").remove(0);
    rig.delete(&format!("/{copy}"));
    assert_eq!(rig.query("t"), ["id", "1"]);
    rig.delete("/parking/t #*/a.csv");
    assert_eq!(rig.keys(""), [""; 0]);
}

#[test]
fn folder_name_that_leaves_no_room_for_copies_gets_a_page() {
    let folder = format!("/parking/t{}/", "数".repeat(331));
    let rig = Rig::with(&[(&format!("{folder}a.csv"), "id\n\n1\n")]);
    assert!(rig.text(&format!("{folder}_NEEDS_ATTENTION.html")).unwrap().contains("shorter name"));
    assert!(rig.keys("").iter().all(|key| key.len() <= 1024));
}

#[test]
fn removal_from_a_retired_generation_costs_one_request() {
    let rig = repaired();
    rig.delete("a.csv");
    rig.world.calls.take();
    rig.delete(&format!("/{}", copies(&rig)[0]));
    assert_eq!(Vec::from_iter(rig.world.calls.take().iter().map(|call| call.verb)), ["tables"]);
}

#[test]
fn parameters_stay_within_the_limit() {
    let names = Vec::from_iter((0..1_200).map(|at| format!("c{at}{}", "x".repeat(240))));
    let listed: String = names.iter().map(|name| format!("{name},Y\n")).collect();
    let file = format!("{}\n{}\n", names.join(","), ["1"; 1_200].join(","));
    let rig = Rig::with(&[
        ("_columns.csv", &format!("Header Name,PII Data\n{listed}")),
        ("a.csv", &file),
    ]);
    assert!(rig.table("t").parameters.values().all(|value| value.len() <= 512_000));
    rig.delete("_columns.csv");
    assert_eq!(rig.query("t")[1], ["***"; 1_200].join("|"));
}
