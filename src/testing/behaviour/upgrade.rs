//! What an earlier release stored must open whole. Each `tests/fixtures/format-N.json` is the
//! bucket, catalog and queue of the in-memory world as that release left them: commit f392977 for
//! format 1, and ab789cc for format 2. Never regenerate one.

use std::collections::BTreeMap;

use base64::Engine;
use serde::Deserialize;

use crate::model::{Partition, Table};
use crate::naming::Object;
use crate::testing::memory::Stored;
use crate::testing::rig::DATABASE;
use crate::testing::{Rig, sqs_batch};

#[derive(Deserialize)]
struct Release {
    #[serde(skip)]
    format: u8,
    now: i64,
    changes: u64,
    objects: Vec<ReleasedObject>,
    tables: Vec<Table>,
    #[serde(default)]
    partitions: BTreeMap<String, Vec<Partition>>,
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

fn released(format: u8) -> (Rig, Release) {
    let json = std::fs::read(format!("tests/fixtures/format-{format}.json")).unwrap();
    let (rig, release): (Rig, Release) = (Rig::new(), serde_json::from_slice(&json).unwrap());
    rig.world.now.set(release.now);
    rig.world.changes.set(release.changes);
    rig.world
        .objects
        .replace(release.objects.iter().map(|o| (o.key.clone(), o.stored())).collect());
    let tables = release.tables.iter().map(|t| ((DATABASE.to_owned(), t.name.clone()), t.clone()));
    rig.world.tables.replace(tables.collect());
    rig.world.partitions.replace(release.partitions.clone());
    (rig, Release { format, ..release })
}

#[track_caller]
fn assert_same_tables(rig: &Rig, release: &Release) {
    let names = release.tables.iter().map(|table| table.name.clone());
    assert_eq!(rig.names(), Vec::from_iter(names.filter(|name| !name.starts_with('_'))));
    for (name, rows) in &release.rows {
        assert_eq!(rig.query(name), *rows, "{name}");
    }
    // Columns carry their types and their masks.
    for table in &release.tables {
        let mut columns = rig.table(&table.name).columns;
        if release.format == 1 {
            // Format 1 knew fewer forms, so a column that it left as text may have gained a type.
            let was_text =
                columns.iter_mut().zip(&table.columns).filter(|(_, old)| old.kind == "string");
            was_text.for_each(|(column, old)| column.kind.clone_from(&old.kind));
        }
        assert_eq!(columns, table.columns);
    }
    assert_eq!(rig.query("masked"), ["id|plate", "1|***"]);
    assert_eq!(rig.query("broken").len(), 2, "the upload made after the mistake still waits");
}

#[track_caller]
fn assert_settled(rig: &Rig) {
    rig.world.calls.take();
    rig.sweep();
    assert_eq!(Vec::from_iter(rig.world.calls.take().into_iter().filter(|call| call.writes())), []);
}

#[test]
fn takeover_of_format_1_keeps_rows_masks_and_types() {
    let (rig, release) = released(1);
    rig.sweep();
    assert_same_tables(&rig, &release);
    assert_settled(&rig);

    let kinds =
        Vec::from_iter(rig.table("typed__typed").columns.into_iter().map(|column| column.kind));
    assert_eq!(kinds[4..7], ["decimal(38,2)", "bigint", "date"]);
    let page = rig.text("/parking/typed/_NEEDS_ATTENTION.html").unwrap();
    assert!(
        page.contains("2 values do not fit the type of shift") && page.contains("decimal commas")
    );
    let subjects = Vec::from_iter(rig.world.alerts.take().into_iter().map(|alert| alert.subject));
    assert_eq!(subjects, ["Needs attention: parking/typed/"]);
}

#[test]
fn takeover_of_format_2_keeps_rows_masks_types_and_statuses() {
    let (rig, release) = released(2);
    let statuses = table_statuses(&rig);
    rig.sweep();
    assert_same_tables(&rig, &release);
    assert_eq!(table_statuses(&rig), statuses);
    assert_eq!(rig.world.alerts.take().len(), 0, "each problem has been told already");
    assert_settled(&rig);
}

/// The folder, table, status and counts of each row of `_upload_tables`.
fn table_statuses(rig: &Rig) -> Vec<Vec<String>> {
    let rows = rig.world.status_rows(&rig.table("_upload_tables"));
    rows.into_iter().map(|row| row[..6].to_vec()).collect()
}

#[test]
fn tables_that_format_2_left_waiting_go_on() {
    let (rig, _) = released(2);
    rig.sweep();
    rig.upload("/parking/waiting/_SUCCESS", "");
    assert_eq!(rig.query("waiting"), ["id|fee", "1|40", "2|5"]);
    rig.upload("/parking/feed/2026-01-03/_SUCCESS", "");
    assert_eq!(rig.query("feed").len(), 5);
    rig.upload("/parking/broken/_table.toml", "typed = true");
    assert_eq!(rig.query("broken"), ["id|fee", "1|4", "2|5"]);
}

#[test]
fn takeover_of_format_1_needs_no_cache() {
    let (rig, release) = released(1);
    let caches = rig.keys("").into_iter().filter(|key| key.ends_with("_cache.json"));
    caches.for_each(|key| rig.world.erase(&key));
    rig.sweep();
    assert_same_tables(&rig, &release);
}

#[test]
fn message_queued_by_an_earlier_format_is_worked_on() {
    for format in [1, 2] {
        let (rig, release) = released(format);
        rig.put("/parking/mirror/d.csv", "id;path\n4;z\n");
        assert!(rig.handle(&sqs_batch(&[release.message])).handed_back.is_empty());
        assert_eq!(rig.query("mirror").last().unwrap(), "4|z");
    }
}
