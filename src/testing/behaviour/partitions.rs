use std::cell::RefCell;
use std::rc::Rc;

use crate::testing::Rig;
use crate::testing::memory::Treatment;

const NAMED: &str =
    "subfolders = true\nname_pattern = '(?<day>.*)/(?<part>.)'\nmatch_columns = 'by_name'\n";
const BY_DAY: &str = "partition_by = ['day']";

fn days(count: usize, settings: &str) -> Rig {
    let rig = Rig::with(&[("_table.toml", &format!("{NAMED}{settings}"))]);
    (0..count).for_each(|day| rig.put(&format!("{day}/a.csv"), format!("id\n{day}\n")));
    rig.deliver();
    rig
}

fn values(rig: &Rig) -> Vec<String> {
    rig.world
        .partitions
        .borrow()
        .values()
        .flatten()
        .map(|partition| partition.values.join("+"))
        .collect()
}

#[test]
fn partitions_come_and_go_with_their_files_and_follow_columns_and_masks() {
    let rig = days(2, BY_DAY);
    rig.upload("50% a=b/c/b.csv", "id,v\n9,x\n");
    rig.delete("0/a.csv");
    assert_eq!(values(&rig), ["1", "50% a=b/c"]);
    rig.upload("_columns.csv", "Header Name,PII Data\nv,Y\n");
    assert_eq!(rig.query("t"), ["id|v|part|day", "1|***|a|1", "9|***|b|50% a=b/c"]);
    assert!(!rig.table("t").is_offline());
    rig.upload("_columns.csv", "Header Name,PII Data\nday,Y\n");
    assert_eq!(values(&rig), [""; 0]);
}

#[test]
fn no_query_misses_rows_while_partitions_are_switched() {
    let rig = days(3, "");
    let counts = Rc::new(RefCell::new(Vec::new()));
    let seen = counts.clone();
    rig.meddle(move |world, _| {
        let tables = world.tables.borrow();
        let online = tables.values().filter(|table| table.name == "t" && !table.is_offline());
        seen.borrow_mut().extend(online.map(|table| world.query(table).len()));
        Treatment::default()
    });
    for (settings, partitions) in [
        (BY_DAY, 3),
        ("partition_by = ['part']", 1),
        ("partition_by = ['part', 'day']", 3),
        ("", 0),
    ] {
        rig.upload("_table.toml", format!("{NAMED}{settings}"));
        assert_eq!((values(&rig).len(), rig.table("t").is_offline()), (partitions, false));
    }
    assert!(counts.borrow().len() > 20 && counts.borrow().iter().all(|&rows| rows == 3));
}

#[test]
fn frozen_table_keeps_its_partitions_and_still_loses_deleted_ones() {
    let rig = days(2, BY_DAY);
    rig.upload("_table.toml", "partition_by = ['month']");
    rig.assert_attention(&["settings_mistake"]).says(&["named groups of name_pattern"]);
    rig.delete("0/a.csv");
    assert_eq!(values(&rig), ["1"]);
    assert_eq!(rig.query("t"), ["id|part|day", "1|a|1"]);
}

#[test]
fn new_partition_costs_the_same_among_a_thousand_as_among_ten() {
    let [few, many] = [10, 1_000].map(|count| {
        let rig = days(count, BY_DAY);
        rig.put("new/a.csv", "id\nx\n");
        rig.nudge().1.len()
    });
    assert_eq!(few, many);
}

#[test]
fn unnamed_group_gets_a_note() {
    Rig::with(&[("_table.toml", "name_pattern = '(\\d)'"), ("1.csv", "id\n1\n")])
        .assert_ready(&["unnamed_group"]);
}
