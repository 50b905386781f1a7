use serde_json::{Value, json};

use super::event::{Request, Scope, Trail, continuation, messages};
use crate::naming::Department;

fn asked(event: &Value) -> Vec<String> {
    let scope = Scope {
        bucket: "council-uploads".into(),
        departments: vec![Department::new("parking").unwrap()],
    };
    let said = |request| match request {
        Request::Reconcile(place, Trail { hop: 0, .. }) => place.to_string(),
        Request::Reconcile(place, Trail { hop, .. }) => format!("{place} at hop {hop}"),
        Request::CopyRemoved(folder, _) => format!("a copy of {}", folder.prefix()),
        Request::Sweep => "sweep".to_owned(),
        Request::SweepDepartment(department) => format!("sweep of {}", department.name()),
        Request::Skip { reason, .. } => reason.to_owned(),
    };
    messages(event, &scope).into_iter().flat_map(|(_, requests)| requests).map(said).collect()
}

fn payload(name: &str) -> String {
    std::fs::read_to_string(format!("events/{name}")).unwrap()
}

fn asked_by(text: &str) -> Vec<String> {
    asked(&serde_json::from_str(text).unwrap())
}

#[test]
fn every_payload_in_events_is_understood() {
    let names: Vec<_> =
        std::fs::read_dir("events").unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert!(names.len() > 10);
    for name in names.iter().map(|name| name.to_str().unwrap()) {
        let expected = match name {
            "sweep.json" => "sweep",
            "sqs-test-event.json" => "it is S3's test event",
            _ => "parking/Bay List (2026)/",
        };
        assert_eq!(asked_by(&payload(name)), [expected], "{name}");
    }
}

#[test]
fn eventbridge_key_that_could_be_encoded_names_both_folders() {
    let event = payload("eventbridge-created.json").replace("Bay List", "Bay+List");
    assert_eq!(asked_by(&event), ["parking/Bay+List (2026)/", "parking/Bay List (2026)/"]);
}

#[test]
fn other_buckets_and_departments_are_skipped() {
    let event = payload("sqs-sns-s3.json");
    assert_eq!(
        asked_by(&event.replace("council-uploads", "other")),
        ["the event is for another bucket"]
    );
    assert_eq!(
        asked_by(&event.replace("parking", "fleet")),
        ["the key is not under a department in DEPARTMENTS"]
    );
}

#[test]
fn nonsense_is_skipped() {
    for event in [
        json!(null),
        json!([1]),
        json!({"Records": [{}]}),
        json!({"Records": [{"messageId": "1", "body": "{"}]}),
    ] {
        assert_eq!(asked(&event), ["the message is not an event that this function knows"]);
    }
}

#[test]
fn message_to_itself_keeps_its_form() {
    let folder = Department::new("parking").unwrap().folder("a+b").unwrap();
    let body =
        continuation(&crate::naming::Place::Folder(folder), Trail { hop: 3, ..Trail::default() });
    assert_eq!(asked_by(&body), ["parking/a+b/ at hop 3"]);
    assert_eq!(
        asked(&json!({"upload_catalog": {"prefix": "parking/", "hop": 1}})),
        ["parking/ at hop 1"]
    );
}

#[test]
fn odd_fields_do_not_lose_a_message() {
    let body =
        json!({"upload_catalog": {"prefix": "parking/t/", "hop": "one", "heir": 3}}).to_string();
    let record = json!({"messageId": "1", "body": body, "attributes": 7, "messageAttributes": []});
    assert_eq!(asked(&json!({"Records": [record]})), ["parking/t/"]);
}

#[test]
fn expiry_of_our_own_old_versions_starts_no_work() {
    for (key, work) in [
        ("parking/t/_TABLE_READY.html", 0),
        ("parking/athena-copies/t/_cache.json", 0),
        ("parking/t/a.csv", 1),
    ] {
        let detail = json!({
            "bucket": {"name": "council-uploads"},
            "object": {"key": key},
            "reason": "Lifecycle Expiration",
            "deletion-type": "Permanently Deleted",
        });
        assert_eq!(
            asked(&json!({"detail-type": "Object Deleted", "detail": detail})).len(),
            work,
            "{key}"
        );
    }
}
