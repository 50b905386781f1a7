//! A folder worked out with no bucket and no loop, for the tests of the pure layers.

use std::collections::BTreeMap;

use crate::desired::{DesiredFolder, Findings, desired_folder, privacy, to_read};
use crate::input::{Judge, Part, PartVerdict};
use crate::model::{FolderSnapshot, Table};
use crate::naming::{Department, Object};
use crate::settings::{self, FileText, Settings, SettingsTexts};

/// Each file's path and text, oldest first.
pub(crate) type Files<'a> = &'a [(&'a str, &'a str)];

pub(crate) struct WorkedOut {
    pub snapshot: FolderSnapshot,
    pub settings: Settings,
    pub desired: DesiredFolder,
}

/// `tables` are already in the catalog.
pub(crate) fn work_out(files: Files, tables: Vec<Table>) -> WorkedOut {
    let snapshot = snapshot_of(files, tables);
    let [table, columns] = ["_table.toml", "_columns.csv"].map(|path| text_of(files, path));
    let mut settings =
        settings::parse(&SettingsTexts { table, columns, ..SettingsTexts::default() });
    settings.read.privacy = privacy(&snapshot, &settings);

    let mut scanned = Vec::new();
    for (object, format) in to_read(&snapshot, &settings, &BTreeMap::new()) {
        let text = files[object.modified as usize].1.as_bytes();
        let verdict = Judge::read_all(&settings.read, format.body(), text, |_| {});
        scanned.push((object.key.as_str(), [PartVerdict { part: Part::default(), verdict }]));
    }
    let findings = Findings {
        verdicts: scanned.iter().map(|(key, verdicts)| (*key, &verdicts[..])).collect(),
        last_results: &BTreeMap::new(),
        markers_seen: &Default::default(),
        loads: &Default::default(),
        refused: &BTreeMap::new(),
        samples: &Default::default(),
        tallies: &Default::default(),
        comparisons: &Default::default(),
        now: 0,
    };
    let desired = desired_folder(&snapshot, &settings, &findings);
    WorkedOut { snapshot, settings, desired }
}

pub(crate) fn desired_with(files: Files, tables: Vec<Table>) -> DesiredFolder {
    work_out(files, tables).desired
}

pub(crate) fn desired(files: Files) -> DesiredFolder {
    desired_with(files, Vec::new())
}

pub(crate) fn tables_of(files: Files) -> Vec<Table> {
    desired(files).tables.into_iter().map(|table| table.definition).collect()
}

fn text_of(files: Files, path: &str) -> Option<FileText> {
    files.iter().find(|(file, _)| *file == path).map(|(_, text)| Ok((*text).to_owned()))
}

fn snapshot_of(files: Files, tables: Vec<Table>) -> FolderSnapshot {
    let folder = Department::new("parking").unwrap().folder("t").unwrap();
    let objects = (0..).zip(files).map(|(modified, (path, text))| Object {
        key: folder.key(path),
        etag: modified.to_string(),
        size: text.len() as u64,
        modified,
        archived: false,
    });
    FolderSnapshot {
        bucket: "s3://b/".into(),
        objects: objects.collect(),
        folder,
        mirror: Vec::new(),
        tables,
        above: Default::default(),
        partitions: Default::default(),
    }
}
