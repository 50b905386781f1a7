use futures::executor::block_on;

use crate::service_error::ServiceError;
use crate::testing::memory::Treatment;
use crate::testing::rig::sqs_deliveries;
use crate::testing::{Rig, notification, sqs_batch};

const FILE: (&str, &str) = ("a.csv", "id,v\n1,a\n");

pub(super) fn denied(name: &str) -> ServiceError {
    ServiceError::Denied {
        action: "s3:ListBucket",
        resource: name.to_owned(),
        detail: "AccessDenied".to_owned(),
    }
}

#[test]
fn failed_look_is_never_taken_for_empty_or_missing() {
    for (verb, part) in
        [("list", "parking/t/"), ("list", "athena-copies"), ("tables", "t"), ("read", "_cache")]
    {
        let rig = Rig::with(&[FILE]);
        rig.fail(verb, part, denied);
        let (reply, calls) = rig.nudge();
        assert_eq!((reply.handed_back.len(), reply.metrics.faults), (1, 1));
        assert!(!calls.iter().any(|call| call.verb == "delete"));
        assert_eq!(rig.query("t"), ["id|v", "1|a"]);
    }
}

#[test]
fn only_the_messages_of_the_failed_folder_go_back() {
    let rig = Rig::new();
    rig.put("/parking/bad/a.csv", FILE.1);
    rig.put(FILE.0, FILE.1);
    rig.fail("list", "parking/bad/", denied);
    let [bad, good] = ["parking/bad/a.csv", "parking/t/a.csv"].map(|key| notification(key, true));
    let reply = rig.handle(&sqs_batch(&[bad.clone(), "not JSON".to_owned(), good, bad.clone()]));
    assert_eq!(Vec::from_iter(reply.handed_back), ["0", "3"]);
    assert_eq!((rig.names(), reply.failure), (vec!["t".to_owned()], None));

    let direct = rig.handle(&serde_json::from_str(&bad).unwrap());
    assert!(direct.failure.unwrap().contains("allow s3:ListBucket on parking/bad/"));
}

#[test]
fn file_that_changes_as_it_is_read_starts_another_pass() {
    let rig = Rig::new();
    let mut overwritten = false;
    rig.meddle(move |world, call| {
        if call.verb == "read" && !std::mem::replace(&mut overwritten, true) {
            world.put(&call.name, "id,v\n2,b\n".into(), "");
        }
        Treatment::default()
    });
    rig.put(FILE.0, FILE.1);
    assert!(rig.nudge().0.handed_back.is_empty());
    assert_eq!(rig.query("t"), ["id|v", "2|b"]);
}

#[test]
fn archived_file_is_reported() {
    let listed = Rig::with(&[FILE, ("cold.csv", "id,v\n2,b\n")]);
    listed.world.objects.borrow_mut().get_mut("parking/t/cold.csv").unwrap().object.archived = true;
    listed.sweep();
    let found_out = Rig::with(&[FILE]);
    found_out.fail("read", "cold", |key| ServiceError::Archived { key: key.to_owned() });
    found_out.upload("cold.csv", "id,v\n2,b\n");
    for rig in [listed, found_out] {
        rig.assert_attention(&["archived"]).says(&["cold.csv"]);
        assert_eq!(rig.query("t"), ["id|v", "1|a"]);
        assert!(!rig.nudge().1.iter().any(|call| call.writes()));
    }
}

#[test]
fn table_that_the_catalog_refuses_is_shown_and_not_retried() {
    let rig = Rig::new();
    rig.fail("create", "t", |name| ServiceError::Refused {
        action: "create",
        resource: name.into(),
        detail: "too odd".into(),
    });
    rig.upload(FILE.0, FILE.1);
    rig.assert_attention(&["table_refused"]).says(&["The catalog refused the table (too odd)"]);
}

#[test]
fn big_folder_saves_its_progress_and_goes_on() {
    let rig = Rig::new();
    (0..100).for_each(|file| rig.put(&format!("{file}.csv"), format!("id\n\n{file}\n")));
    rig.world.events.take();
    rig.meddle(|world, _| {
        world.now.update(|now| now + 2);
        Treatment::default()
    });
    let (reply, calls) = rig.nudge();
    assert!(reply.handed_back.is_empty() && rig.names().is_empty() && calls.len() < 50);
    assert!(rig.world.sent.borrow()[0].contains("\"hop\":1"));
    rig.deliver();
    assert_eq!(rig.query("t").len(), 101);
}

#[test]
fn folder_that_never_settles_is_passed_on_up_to_the_hop_limit() {
    let rig = Rig::with(&[FILE]);
    rig.meddle(|world, call| {
        if call.name == "parking/t/" {
            world.put("parking/t/a.csv", "id\n".to_owned().into(), "");
            world.erase("parking/t/_TABLE_READY.html");
        }
        Treatment::default()
    });
    let mut reply = rig.nudge().0;
    let mut hops = 0;
    while let bodies @ [_] = &about_folders(&rig)[..] {
        reply = rig.handle(&sqs_batch(bodies));
        hops += 1;
        assert!(reply.handed_back.is_empty());
    }
    assert_eq!((hops, reply.metrics.faults), (100, 1));
}

#[test]
fn stuck_folder_holds_no_other_up_and_is_sent_on_at_the_deadline() {
    let mut rig = Rig::new();
    rig.put("/parking/stuck/a.csv", FILE.1);
    rig.put(FILE.0, FILE.1);
    rig.meddle(|_, call| Treatment {
        delay: if call.name.contains("stuck") { u32::MAX - 1 } else { 0 },
        ..Treatment::default()
    });
    let event =
        sqs_batch(&["parking/stuck/a.csv", "parking/t/a.csv"].map(|key| notification(key, true)));
    let run = |rig: &Rig| {
        let cutoff = async {
            for _ in 0..500 {
                tokio::task::yield_now().await;
            }
        };
        block_on(rig.worker.handle(&event, i64::MAX, cutoff))
    };
    assert!(run(&rig).handed_back.is_empty());
    assert_eq!(rig.names(), ["t"]);
    assert!(matches!(&about_folders(&rig)[..], [body] if body.contains("parking/stuck/")));

    rig.worker.queue = None;
    assert_eq!(Vec::from_iter(run(&rig).handed_back), ["0"]);
}

#[test]
fn file_past_a_limit_is_refused_without_being_read() {
    let rig = Rig::new();
    rig.put("huge.csv", FILE.1);
    rig.world.objects.borrow_mut().get_mut("parking/t/huge.csv").unwrap().object.size =
        (5 << 30) + 1;
    assert!(!rig.nudge().1.iter().any(|call| call.verb == "read"));
    rig.assert_attention(&["too_big"]);

    rig.put("_table.toml", "#".repeat(65 << 10));
    assert!(!rig.nudge().1.iter().any(|call| call.name.ends_with("_table.toml")));
    rig.assert_attention(&["settings_mistake"]).says(&["limit of 64 KiB"]);
}

#[test]
fn files_past_the_folder_limit_are_refused() {
    let rig = Rig::new();
    (0..=20_000).for_each(|file| rig.put(&format!("{file}.csv"), "id\n1\n"));
    assert!(!rig.nudge().1.iter().any(|call| call.name.ends_with("/20000.csv")));
    assert_eq!(rig.table("t").parameters["upload_catalog.files"], "20000");
    rig.assert_attention(&["too_many_files"]).says(&["20000.csv"]);
}

#[test]
fn table_that_cannot_be_updated_is_kept_as_it_is() {
    for text in [FILE.1, "id,v\n\n1,a\n"] {
        let rig = Rig::with(&[("a.csv", text)]);
        let before = rig.table("t");
        rig.fail("update", "t", |name| ServiceError::Refused {
            action: "update",
            resource: name.into(),
            detail: "odd".into(),
        });
        rig.upload("b.csv", FILE.1);
        assert!(rig.table("t") == before && rig.query("t").len() > 1);
        rig.assert_attention(&["change_refused"])
            .says(&["The catalog refused a change to the table (odd)"]);
    }
}

#[test]
fn folder_waiting_for_a_name_gets_it_although_the_run_that_freed_it_failed() {
    let rig = Rig::with(&[FILE, ("/parking/T/b.csv", "id\n2\n")]);
    rig.put("_table.toml", "split = 'file'");
    rig.world.events.take();
    rig.fail("write", "_cache", denied);
    assert_eq!(rig.nudge().0.handed_back.len(), 1);
    assert_eq!(rig.names(), ["t__a"]);

    rig.mend();
    rig.handle(&sqs_deliveries([(&notification("parking/t/_table.toml", true), 2)].into_iter()));
    rig.deliver();
    assert_eq!(rig.query("t"), ["id", "2"]);
}

#[test]
fn folder_that_keeps_meeting_conflicts_waits_before_its_next_turn() {
    let rig = Rig::new();
    rig.put("a.csv", "id\n1\n");
    rig.fail("create", "t", |name| ServiceError::changed(name));
    assert_eq!(rig.nudge().1.pop().unwrap().name, "after 5 s");
}

#[test]
fn database_that_lake_formation_will_not_show_is_created() {
    let rig = Rig::new();
    let mut exists = false;
    rig.meddle(move |_, call| {
        exists |= call.verb == "create database";
        let fault = (call.verb == "tables" && !exists)
            .then(|| ServiceError::DatabaseHidden { database: String::new() });
        Treatment { fault, ..Treatment::default() }
    });
    rig.upload("a.csv", "id\n1\n");
    assert_eq!(rig.query("t"), ["id", "1"]);
}

#[test]
fn panic_in_one_folder_spares_the_rest_of_its_batch() {
    let rig = Rig::new();
    rig.put("a.csv", "id\n1\n");
    rig.meddle(|_, call| {
        assert!(!call.name.contains("cursed"));
        Treatment::default()
    });
    let bodies = ["parking/cursed/a.csv", "parking/t/a.csv"].map(|key| notification(key, true));
    assert_eq!(Vec::from_iter(rig.handle(&sqs_batch(&bodies)).handed_back), ["0"]);
    assert_eq!(rig.query("t"), ["id", "1"]);
}

/// The messages that the function has sent itself, less those that ask for an overview.
fn about_folders(rig: &Rig) -> Vec<String> {
    rig.world.sent.take().into_iter().filter(|body| !body.contains("_OVERVIEW")).collect()
}
