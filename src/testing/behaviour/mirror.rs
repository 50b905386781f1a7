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
    rig.keys(MIRROR).into_iter().filter(|key| key.ends_with(".csv")).collect()
}

#[test]
fn repaired_file_is_read_from_a_copy() {
    let rig = repaired();
    assert_eq!(rig.query("t"), ROWS);
    assert!(!rig.is_direct());
    rig.assert_ready(&["repaired", "backslash"]);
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
    rig.put(&format!("/{copy}.extra.csv"), "id,path,z\n8,8,8\n");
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
