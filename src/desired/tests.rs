//! Each stage's rules, with no bucket and no loop.

use std::collections::BTreeMap;

use super::{CopySource, DesiredFolder, Findings, Location, Rows, desired_folder, to_read};
use crate::input::{Judge, Layout, Part, PartVerdict};
use crate::model::{FolderSnapshot, Status, Table};
use crate::naming::{Department, Object};
use crate::settings::{self, FileText, SettingsTexts};

type Files<'a> = &'a [(&'a str, &'a str)];

fn text_of(files: Files, path: &str) -> Option<FileText> {
    files.iter().find(|(own, _)| *own == path).map(|(_, text)| Ok((*text).to_owned()))
}

/// `files` are oldest first, and `tables` are already in the catalog.
fn desired_with(files: Files, tables: Vec<Table>) -> DesiredFolder {
    let folder = Department::new("parking").unwrap().folder("t").unwrap();
    let objects = (0..).zip(files).map(|(modified, (path, text))| Object {
        key: folder.key(path),
        etag: modified.to_string(),
        size: text.len() as u64,
        modified,
        archived: false,
    });
    let objects = objects.collect();
    let snapshot = FolderSnapshot {
        bucket: "s3://b/".into(),
        folder,
        mirror: Vec::new(),
        tables,
        objects,
        above: Default::default(),
        partitions: Default::default(),
    };
    let [table, columns] = ["_table.toml", "_columns.csv"].map(|path| text_of(files, path));
    let mut settings =
        settings::parse(&SettingsTexts { table, columns, ..SettingsTexts::default() });
    settings.read.privacy = super::privacy(&snapshot, &settings);
    let mut scanned = Vec::new();
    for (object, format) in to_read(&snapshot, &settings, &Default::default()) {
        let text = files[object.modified as usize].1.as_bytes();
        let verdict = Judge::read_all(&settings.read, Layout::of(format), text, |_| {});
        scanned.push((object.key.as_str(), [PartVerdict { part: Part::default(), verdict }]));
    }
    let verdicts = scanned.iter().map(|(key, verdicts)| (*key, &verdicts[..])).collect();
    let findings =
        Findings { verdicts, last_results: &BTreeMap::new(), refused: &BTreeMap::new(), now: 0 };
    desired_folder(&snapshot, &settings, &findings)
}

fn desired(files: Files) -> DesiredFolder {
    desired_with(files, Vec::new())
}

fn tables_of(files: Files) -> Vec<Table> {
    desired(files).tables.into_iter().map(|table| table.definition).collect()
}

fn statuses(desired: &DesiredFolder) -> Vec<(&str, Status)> {
    desired.files.iter().map(|file| (file.name.as_str(), file.status)).collect()
}

const A: (&str, &str) = ("a.csv", "id,v\n1,a\n");
const OTHER: (&str, &str) = ("b.csv", "id,w\n2,b\n");

#[test]
fn every_upload_is_reported_once_whichever_stage_leaves_it_out() {
    let desired = desired(&[
        A,
        OTHER,
        ("c.csv", "id,\"v\n"),
        ("d.pdf", "x"),
        ("e/f.csv", A.1),
        (".DS_Store", "x"),
    ]);
    let expected = [
        ("a.csv", Status::Accepted),
        ("b.csv", Status::Rejected),
        ("c.csv", Status::Rejected),
        ("d.pdf", Status::Ignored),
        ("e/f.csv", Status::Rejected),
    ];
    assert_eq!(statuses(&desired), expected);
    assert_eq!(desired.tables[0].counts.rejected_files, 4);
}

#[test]
fn unreadable_file_keeps_its_group_and_names_its_table() {
    let split = ("_table.toml", "split = 'file'");
    let desired = desired_with(&[split, ("a.csv", "id,\"v\n")], tables_of(&[split, A, OTHER]));
    let [table] = &desired.tables[..] else { panic!("only t__a still has a file") };
    assert_eq!((table.definition.name.as_str(), table.counts.files), ("t__a", 0));
    assert_eq!(desired.files[0].table.as_deref(), Some("t__a"));
}

#[test]
fn stored_header_outranks_an_older_file() {
    assert_eq!(tables_of(&[OTHER, A])[0].column_names(), ["id", "w"]);
    let desired = desired_with(&[OTHER, A], tables_of(&[A]));
    assert_eq!(desired.tables[0].definition.column_names(), ["id", "v"]);
}

#[test]
fn stored_mask_outlives_the_columns_file() {
    let desired =
        desired_with(&[A], tables_of(&[("_columns.csv", "Header Name,PII Data\nv,Y\n"), A]));
    let masks: Vec<bool> =
        desired.tables[0].columns.iter().map(|column| column.mask.is_on()).collect();
    assert_eq!(masks, [false, true]);
    assert!(!desired.tables[0].reads_the_folder());
}

#[test]
fn only_a_file_that_needs_repair_is_rewritten() {
    assert!(desired(&[A]).tables[0].reads_the_folder());
    let desired = desired(&[A, ("b.csv", "id,v\n\n2,b\n")]);
    let Location::Mirror(_, copies) = &desired.tables[0].location else {
        panic!("a blank row needs a mirror")
    };
    let sources: Vec<_> = copies.iter().map(|copy| &copy.source).collect();
    assert!(matches!(sources[..], [CopySource::Verbatim(_), CopySource::Rewritten(..)]));
}

#[test]
fn frozen_table_takes_no_upload_made_after_the_mistake() {
    let desired = desired_with(&[A, ("_table.toml", "nonsense"), ("c.csv", A.1)], tables_of(&[A]));
    assert!(matches!(desired.tables[0].rows, Rows::Frozen) && desired.needs_attention());
    assert_eq!(statuses(&desired), [("a.csv", Status::Accepted), ("c.csv", Status::Ignored)]);
}
