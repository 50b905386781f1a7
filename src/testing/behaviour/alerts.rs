use futures::FutureExt;
use futures::executor::block_on;

use super::faults::denied;
use crate::reconcile::{Reconciler, RunLog};
use crate::testing::{Rig, notification, sqs_batch};

const GOOD: (&str, &str) = ("a.csv", "id,v\n1,secret\n");
const BAD: (&str, &str) = ("b.csv", "id,v\n1,secret,secret\n");

fn subjects(rig: &Rig) -> Vec<String> {
    rig.world.alerts.take().into_iter().map(|alert| alert.subject).collect()
}

#[test]
fn folder_that_starts_to_need_attention_alerts_once() {
    let rig = Rig::with(&[GOOD, BAD]);
    let [alert] = &rig.world.alerts.take()[..] else { panic!("one alert was due") };
    assert_eq!(
        (alert.department.as_str(), alert.subject.as_str()),
        ("parking", "Needs attention: parking/t/")
    );
    assert!(alert.text.contains("b.csv: Line 2 has 3 values") && !alert.text.contains("secret"));

    rig.delete("_NEEDS_ATTENTION.html");
    rig.delete("/parking/athena-copies/t/_cache.json");
    rig.sweep();
    rig.delete("b.csv");
    assert!(subjects(&rig).is_empty());
    rig.upload(BAD.0, BAD.1);
    assert_eq!(subjects(&rig).len(), 1);
}

#[test]
fn change_of_columns_alerts() {
    let rig = Rig::with(&[GOOD, ("a.csv", "id,zone\n1,N\n")]);
    let [alert] = &rig.world.alerts.take()[..] else { panic!("one alert was due") };
    assert!(
        alert.subject.starts_with("Columns changed")
            && alert.text.contains("Added: zone. Removed: v.")
    );
}

#[test]
fn missing_header_puts_no_cell_in_an_alert() {
    for name in ["a.csv", "b.csv"] {
        let rig = Rig::with(&[GOOD, (name, "1,secret\n2,secret\n")]);
        assert!(matches!(&rig.world.alerts.take()[..], [alert] if !alert.text.contains("secret")));
    }
}

#[test]
fn header_that_was_data_stays_out_of_later_alerts() {
    for name in ["a.csv", "b.csv"] {
        let rig = Rig::new();
        rig.put("a.csv", "1,secret\n2,secret\n");
        if name == "a.csv" {
            rig.deliver();
        }
        rig.upload(name, GOOD.1);
        let alerts = rig.world.alerts.take();
        assert!(!alerts.is_empty() && alerts.iter().all(|alert| !alert.text.contains("secret")));
    }
}

#[test]
fn alert_that_could_not_be_published_is_tried_again() {
    for path in [BAD.0, "/parking/loose.csv"] {
        let rig = Rig::new();
        rig.fail("publish", "", denied);
        rig.put(path, BAD.1);
        rig.wait(10);
        let event = notification(&rig.world.events.take()[0].0, true);
        let event = sqs_batch(&[event]);
        assert_eq!(rig.handle(&event).handed_back.len(), 1);
        assert!(
            rig.keys("").iter().any(|key| key.ends_with("_NEEDS_ATTENTION.html")),
            "the page does not wait"
        );
        rig.mend();
        rig.handle(&event);
        rig.sweep();
        assert_eq!(subjects(&rig).len(), 1);
    }
}

#[test]
fn racing_workers_publish_one_alert() {
    let rig = Rig::with(&[GOOD]);
    rig.put(BAD.0, BAD.1);
    let event = sqs_batch(&[notification("parking/t/b.csv", true)]);
    let workers = (0..4).map(|_| rig.worker.handle(&event, i64::MAX, std::future::pending()));
    futures::executor::block_on(futures::future::join_all(workers));
    rig.wait(600);
    rig.sweep();
    assert_eq!(subjects(&rig).len(), 1);
}

#[test]
fn each_outcome_is_counted_once() {
    let rig = Rig::new();
    rig.put(GOOD.0, GOOD.1);
    rig.put(BAD.0, BAD.1);
    rig.wait(6);
    let line = rig.nudge().0.metrics.line("f", 5).unwrap();
    assert_eq!(
        [&line["FilesAccepted"], &line["FilesRejected"], &line["SecondsToTable"][0]],
        [1, 1, 7]
    );
    assert_eq!(line["_aws"]["CloudWatchMetrics"][0]["Metrics"].as_array().unwrap().len(), 3);
    assert_eq!(rig.nudge().0.metrics.line("f", 5), None);
}

#[test]
fn alert_outlives_a_worker_that_dies_at_any_point() {
    for path in [BAD.0, "/parking/loose.csv"] {
        for polls in 0.. {
            let rig = Rig::new();
            rig.put(path, BAD.1);
            let event = sqs_batch(&[notification(&rig.world.events.take()[0].0, true)]);
            let mut running = Box::pin(rig.worker.handle(&event, i64::MAX, std::future::pending()));
            let finished = (0..polls).any(|_| (&mut running).now_or_never().is_some());
            drop(running);
            rig.wait(660);
            rig.handle(&event);
            assert!(!subjects(&rig).is_empty(), "{path}, killed after {polls} polls");
            if finished {
                break;
            }
        }
    }
}

#[test]
fn run_with_no_topic_leaves_an_alert_due() {
    let rig = Rig::new();
    rig.put("a.pdf", "x");
    rig.put("/parking/loose.csv", "id\n1\n");
    let silent = Reconciler::new(rig.world.clone(), rig.world.clone(), None);
    for place in block_on(silent.places(&rig.worker.scope.departments[0])).unwrap() {
        block_on(silent.reconcile(&place, Default::default(), &mut RunLog::default())).unwrap();
    }
    rig.deliver();
    assert_eq!(rig.world.alerts.borrow().len(), 2);
}

#[test]
fn each_new_problem_is_told_and_a_burst_is_one_message() {
    let rig = Rig::with(&[("january.csv", "id\n1\n"), ("march.csv", "x\n3\n")]);
    for month in ["april.csv", "may.csv", "june.csv"] {
        rig.put(month, "x\n4\n");
        rig.nudge();
    }
    rig.deliver();
    rig.upload("july.csv", "id\n7\n");
    rig.delete("april.csv");
    let alerts = rig.world.alerts.take();
    let months = alerts
        .iter()
        .map(|alert| ["march", "april", "may.", "june"].map(|month| alert.text.contains(month)));
    assert_eq!(Vec::from_iter(months), [[true, false, false, false], [false, true, true, true]]);
}
