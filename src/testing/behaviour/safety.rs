//! Nothing wrong stays under a green page: not after a fault, and not after a step backwards.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::faults::denied;
use crate::service_error::ServiceError;
use crate::testing::memory::Treatment;
use crate::testing::rig::{DATABASE, Rig, sqs_batch, sweep_event};

const MASK: &str = "Header Name,PII Data\nv,Y\n";
const REPLACE: (&str, &str) = ("_table.toml", "update = 'replace'");

fn timed_out(name: &str) -> ServiceError {
    ServiceError::Failed {
        action: "call",
        resource: name.to_owned(),
        detail: "timed out".to_owned(),
    }
}

fn parameter(rig: &Rig, name: &str) -> String {
    rig.table("t").parameters[&format!("upload_catalog.{name}")].clone()
}

/// Records what a query of `t` would give before each call: `None` while it is offline.
fn watch(rig: &Rig) -> Rc<RefCell<BTreeSet<Option<String>>>> {
    let seen = Rc::new(RefCell::new(BTreeSet::new()));
    let shared = seen.clone();
    rig.meddle(move |world, call| {
        let table = world.tables.borrow()[&(DATABASE.to_owned(), "t".to_owned())].clone();
        let rows =
            world.query(&table).into_iter().flatten().flatten().collect::<Vec<_>>().join(" ");
        if call.name.ends_with(".parquet") {
            shared.borrow_mut().insert((!table.is_offline()).then_some(rows));
        }
        Treatment::default()
    });
    seen
}

#[test]
fn locked_upload_is_left_out_and_a_later_mask_goes_on() {
    let rig = Rig::with(&[("a.csv", "id,v\n1,a\n")]);
    rig.fail("read", "locked", denied);
    rig.upload("locked.csv", "id,v\n2,b\n");
    rig.upload("_columns.csv", MASK);
    rig.assert_attention(&["locked"]).says(&["locked.csv"]);
    assert_eq!(rig.query("t"), ["id|v", "1|***"]);
    rig.mend();
    rig.sweep();
    assert_eq!(rig.query("t"), ["id|v", "1|***", "2|***"]);
}

#[test]
fn role_that_can_read_nothing_empties_no_table() {
    let rig = Rig::with(&[("a.csv", "id,v\n\n1,a\n")]);
    rig.fail("read", ".csv", denied);
    rig.put("_table.toml", "typed = true");
    assert_eq!(rig.nudge().0.metrics.faults, 1);
    assert_eq!(rig.query("t"), ["id|v", "1|a"]);
    rig.assert_attention(&["service_fault"]).says(&["platform team has been alerted"]);
}

#[test]
fn slow_upload_is_left_out_until_the_sweep() {
    let rig = Rig::with(&[("a.csv", "id\n1\n")]);
    rig.meddle(|world, call| {
        world.now.update(|now| {
            now + if call.verb == "read" && call.name.contains("slow") { 560 } else { 0 }
        });
        Treatment::default()
    });
    rig.upload("slow.csv", "id\n2\n");
    rig.assert_attention(&["too_slow"]);
    assert!(!rig.nudge().1.iter().any(|call| call.name.contains("slow")));
    rig.mend();
    rig.sweep();
    assert_eq!(rig.query("t"), ["id", "1", "2"]);
}

#[test]
fn lasting_fault_turns_everything_red_and_hides_no_later_alert() {
    let rig = Rig::with(&[("a.csv", "id\n1\n")]);
    rig.fail("write", ".parquet", timed_out);
    rig.put("b.csv", "other\n2\n");
    rig.nudge();
    rig.assert_attention(&["service_fault"]);
    assert!(rig.table("t").is_offline() && parameter(&rig, "status") == "attention");
    assert!(
        rig.text("/parking/athena-copies/-/overview/files/of-t.tsv").unwrap().contains("alerted")
    );
    assert!(rig.world.sent.borrow().iter().any(|body| body.contains("parking/t/")));
    rig.mend();
    rig.deliver();
    rig.assert_attention(&["header_mismatch"]);
    assert_eq!((rig.table("t").is_offline(), rig.world.alerts.borrow().len()), (false, 1));
}

#[test]
fn passing_fault_is_retried_in_the_run() {
    let rig = Rig::new();
    let mut failures = 0..2;
    rig.meddle(move |_, call| {
        let fails = call.verb == "create" && failures.next().is_some();
        Treatment { fault: fails.then(|| timed_out(&call.name)), ..Treatment::default() }
    });
    rig.upload("a.csv", "id\n1\n");
    rig.assert_ready(&[]);
}

#[test]
fn large_table_goes_offline_before_it_is_copied() {
    for (name, text) in [("bad.csv", "other,v\n9,x\n"), ("_columns.csv", MASK)] {
        let rig = Rig::new();
        (0..40).for_each(|file| rig.put(&format!("{file}.csv"), format!("id,v\n{file},a\n")));
        rig.deliver();
        let seen = watch(&rig);
        rig.upload(name, text);
        assert_eq!(*seen.borrow(), [None].into());
        assert!(!rig.table("t").is_offline() && rig.query("t").len() == 41);
    }
}

#[test]
fn batch_is_switched_in_one_step() {
    let files =
        [("a.csv", "id\n1\n"), ("b.csv", "id\n2\n"), ("c.csv", "id\n3\n"), ("_SUCCESS", "")];
    let rig = Rig::with(&[&[("_table.toml", "wait_for = '_SUCCESS'")], &files[..]].concat());
    let seen = watch(&rig);
    [("a.csv", "id\n4\n"), ("b.csv", "id\n5\n"), ("_SUCCESS", "")]
        .iter()
        .for_each(|(name, text)| rig.upload(name, text));
    assert_eq!(*seen.borrow(), [Some("1 2 3".to_owned())].into());
    assert_eq!(rig.query("t"), ["id", "3", "4", "5"]);
}

#[test]
fn hour_of_waiting_for_a_marker_needs_attention() {
    let rig = Rig::with(&[("_table.toml", "wait_for = '_SUCCESS'"), ("a.csv", "id\n1\n")]);
    for _ in 0..4 {
        rig.assert_ready(&[]);
        rig.wait(900);
        rig.world.sent.replace(rig.world.reminders.take());
        rig.deliver();
    }
    rig.assert_attention(&["marker_overdue"]);
    assert!(rig.world.reminders.borrow().is_empty());
}

#[test]
fn rejected_file_does_not_meet_expect_every() {
    let rig = Rig::with(&[("_table.toml", "expect_every = '1 day'"), ("a.csv", "id\n1\n")]);
    rig.wait(100_000);
    rig.upload("b.csv", "other\n1\n");
    rig.assert_attention(&["overdue"]);
}

#[test]
fn old_month_sent_again_is_cured_by_the_names() {
    for settings in [REPLACE.1, "update = 'upsert'\nkey = ['id']"] {
        let rig = Rig::with(&[
            ("_table.toml", settings),
            ("Jan 2026.csv", "id,v\n1,jan\n"),
            ("Feb 2026.csv", "id,v\n1,feb\n"),
        ]);
        rig.assert_ready(&[]);
        rig.upload("Jan 2026.csv", "id,v\n1,corrected\n");
        rig.assert_attention(&["older_by_name"]);
        rig.click("by-name");
        rig.assert_ready(&[]);
        let last = rig
            .query("t")
            .into_iter()
            .skip(1)
            .max_by_key(|row| row.rsplit('|').next().map(str::to_owned));
        assert!(last.unwrap().starts_with("1|feb"));
    }
}

#[test]
fn snapshot_unlike_the_last_needs_attention_until_a_whole_one_comes() {
    let whole: String = (0..40).map(|row| format!("K{row},x\n")).collect();
    let whole = format!("id,v\n{whole}");
    for (name, text) in [("b.csv", "id,v\nK1,x\nK2,x\n"), ("a.csv", "message\nForbidden\n")] {
        let rig = Rig::with(&[REPLACE, ("a.csv", &whole), (name, text)]);
        rig.sweep();
        rig.assert_attention(&["unlike_snapshot"]);
        rig.upload("c.csv", &whole);
        rig.assert_ready(&[]);
    }
}

#[test]
fn lost_settings_and_a_lost_table_are_alerted() {
    let rig = Rig::with(&[REPLACE, ("a.csv", "id\n1\n")]);
    rig.delete("_table.toml");
    rig.delete("a.csv");
    let subjects = Vec::from_iter(rig.world.alerts.take().into_iter().map(|alert| alert.subject));
    assert_eq!(subjects, ["Settings removed: parking/t/", "Table removed: parking/t/"]);
}

#[test]
fn version_changes_with_the_rows_alone() {
    for text in ["id\n1\n", "id\n\n1\n"] {
        let rig = Rig::with(&[("a.csv", text)]);
        let first = parameter(&rig, "version");
        rig.upload("_notes.txt", "x");
        assert_eq!(
            [parameter(&rig, "version"), parameter(&rig, "status")],
            [first.as_str(), "attention"]
        );
        rig.upload("a.csv", text.replace('1', "2"));
        assert_ne!(parameter(&rig, "version"), first);
    }
}

#[test]
fn sweep_counts_old_uploads_that_no_event_announced() {
    let rig = Rig::with(&[("a.csv", "id\n1\n")]);
    rig.put("b.csv", "id\n2\n");
    rig.wait(7200);
    rig.handle(&sqs_batch(&[sweep_event()]));
    assert_eq!(rig.handle(&sqs_batch(&rig.world.sent.take())).metrics.unannounced, 1);
}
