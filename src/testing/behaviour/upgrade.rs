//! What an earlier release stored must open whole. `tests/fixtures/format-1.json` is the bucket,
//! catalog and queue of the in-memory world as commit f392977 left them. Never regenerate it.

use std::collections::BTreeMap;

use base64::Engine;
use serde::Deserialize;

use crate::model::Table;
use crate::naming::Object;
use crate::testing::memory::Stored;
use crate::testing::rig::DATABASE;
use crate::testing::{Rig, sqs_batch};

#[derive(Deserialize)]
struct Release {
    now: i64,
    changes: u64,
    objects: Vec<ReleasedObject>,
    tables: Vec<Table>,
    /// What a query of each table returned.
    rows: BTreeMap<String, Vec<String>>,
    /// One that the function had sent itself about `parking/mirror/`.
    message: String,
}

#[derive(Deserialize)]
struct ReleasedObject {
    key: String,
    etag: String,
    modified: i64,
    fingerprint: String,
    text: Option<String>,
    base64: Option<String>,
}

impl ReleasedObject {
    fn stored(&self) -> Stored {
        let bytes = match &self.base64 {
            Some(encoded) => base64::engine::general_purpose::STANDARD.decode(encoded).unwrap(),
            None => self.text.clone().unwrap().into_bytes(),
        };
        let (key, etag, size) = (self.key.clone(), self.etag.clone(), bytes.len() as u64);
        let object = Object { key, etag, size, modified: self.modified, archived: false };
        Stored { object, bytes: bytes.into(), fingerprint: self.fingerprint.clone() }
    }
}

fn released() -> (Rig, Release) {
    let json = std::fs::read("tests/fixtures/format-1.json").unwrap();
    let (rig, release): (Rig, Release) = (Rig::new(), serde_json::from_slice(&json).unwrap());
    rig.world.now.set(release.now);
    rig.world.changes.set(release.changes);
    rig.world
        .objects
        .replace(release.objects.iter().map(|o| (o.key.clone(), o.stored())).collect());
    let tables = release.tables.iter().map(|t| ((DATABASE.to_owned(), t.name.clone()), t.clone()));
    rig.world.tables.replace(tables.collect());
    (rig, release)
}

#[track_caller]
fn assert_same_tables(rig: &Rig, release: &Release) {
    assert_eq!(rig.names(), Vec::from_iter(release.tables.iter().map(|table| table.name.clone())));
    for (name, rows) in &release.rows {
        assert_eq!(rig.query(name), *rows, "{name}");
    }
    // Columns carry their types and their masks.
    for table in &release.tables {
        assert_eq!(rig.table(&table.name).columns, table.columns);
    }
    assert_eq!(rig.query("masked"), ["id|plate", "1|***"]);
    assert_eq!(rig.query("broken").len(), 2, "the upload made after the mistake still waits");
}

#[test]
fn takeover_of_format_1_keeps_rows_masks_and_types() {
    let (rig, release) = released();
    rig.sweep();
    assert_same_tables(&rig, &release);
    rig.world.calls.take();
    rig.sweep();
    assert_eq!(Vec::from_iter(rig.world.calls.take().into_iter().filter(|call| call.writes())), []);

    let page = rig.text("/parking/typed/_NEEDS_ATTENTION.html").unwrap();
    assert!(
        page.contains("2 values do not fit the type of shift") && page.contains("decimal commas")
    );
    let subjects = Vec::from_iter(rig.world.alerts.take().into_iter().map(|alert| alert.subject));
    assert_eq!(subjects, ["Needs attention: parking/typed/"]);
}

#[test]
fn view_of_format_1_detects_new_forms_from_the_next_change_of_settings() {
    for sweeps_first in [true, false] {
        let (rig, _) = released();
        if sweeps_first {
            rig.sweep();
        }
        rig.upload("/parking/typed/_table.toml", "typed = true\n# again");
        let kinds: Vec<String> =
            rig.table("typed__typed").columns.into_iter().map(|column| column.kind).collect();
        assert_eq!(kinds[4..7], ["decimal(38,2)", "bigint", "date"]);
    }
}

#[test]
fn takeover_of_format_1_needs_no_cache() {
    let (rig, release) = released();
    rig.keys("")
        .iter()
        .filter(|key| key.ends_with("_cache.json"))
        .for_each(|key| rig.world.erase(key));
    rig.sweep();
    assert_same_tables(&rig, &release);
}

#[test]
fn message_queued_by_format_1_is_worked_on() {
    let (rig, release) = released();
    rig.put("/parking/mirror/d.csv", "id;path\n4;z\n");
    assert!(rig.handle(&sqs_batch(&[release.message])).handed_back.is_empty());
    assert_eq!(rig.query("mirror").last().unwrap(), "4|z");
}
