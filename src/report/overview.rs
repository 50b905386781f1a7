//! A whole department at a glance: its page, and the rows of `_upload_tables`.

use askama::Template;
use chrono::DateTime;
use serde::Serialize;

use super::TableStatus;
use super::status_tables::{line, timestamp};
use crate::digest::digest;
use crate::naming::{Department, counted, grouped};

/// Past this many, the folders that are ready are folded away.
const READY_SHOWN: usize = 50;

#[derive(Template, Serialize)]
#[template(path = "overview.html", config = "src/report/askama.toml")]
pub(crate) struct Overview {
    department: String,
    database: String,
    summary: String,
    problems: Vec<Entry>,
    ready: Vec<Entry>,
    is_folded: bool,
}

#[derive(Serialize)]
struct Entry {
    folder: String,
    table: String,
    rows: String,
    last_upload: String,
    problem: String,
}

impl Overview {
    pub(crate) fn new(department: &Department, statuses: &[TableStatus]) -> Self {
        let mut sorted: Vec<&TableStatus> = statuses.iter().collect();
        sorted.sort_by_cached_key(|status| status.folder.as_ref().map(|name| name.to_lowercase()));
        let (ready, problems): (Vec<_>, Vec<_>) =
            sorted.into_iter().map(Entry::new).partition(|entry| entry.problem.is_empty());
        Self {
            department: department.prefix(),
            database: department.database(),
            summary: summary(statuses),
            is_folded: ready.len() > READY_SHOWN,
            problems,
            ready,
        }
    }

    pub(crate) fn fingerprint(&self) -> String {
        digest(&(include_str!("overview.html"), include_str!("page.css"), self), 16)
    }
}

impl Entry {
    fn new(status: &TableStatus) -> Self {
        let moment = status.last_upload.and_then(|seconds| DateTime::from_timestamp(seconds, 0));
        Self {
            folder: status.folder.clone().unwrap_or_else(|| "(in no folder)".to_owned()),
            table: status.table_name.clone().unwrap_or_else(|| "no table".to_owned()),
            rows: grouped(status.row_count),
            last_upload: moment
                .map(|moment| moment.format("%-d %b %Y, %H:%M").to_string())
                .unwrap_or_default(),
            problem: status.problem.clone().unwrap_or_default(),
        }
    }
}

/// Counts folders. The statuses of one folder are together.
pub(crate) fn summary(statuses: &[TableStatus]) -> String {
    let folders =
        statuses.chunk_by(|a, b| a.folder == b.folder).filter(|own| own[0].folder.is_some());
    let broken =
        folders.clone().filter(|own| own.iter().any(|status| status.problem.is_some())).count();
    let loose: usize = statuses
        .iter()
        .filter(|status| status.folder.is_none())
        .map(|status| status.files_left_out)
        .sum();
    tally(folders.count(), broken, loose)
}

pub(crate) fn tally(folders: usize, broken: usize, loose_files: usize) -> String {
    let (all, verb) =
        (counted(folders as u64, "folder"), if broken == 1 { "needs" } else { "need" });
    let sentence = format!(
        "{all}: {} ready, {} {verb} attention.",
        grouped((folders - broken) as u64),
        grouped(broken as u64)
    );
    match loose_files {
        0 => sentence,
        count => format!(
            "{sentence} Outside any folder: {} to put right.",
            counted(count as u64, "file")
        ),
    }
}

pub(crate) fn table_rows(statuses: &[TableStatus]) -> String {
    let rows = statuses.iter().filter(|status| status.folder.is_some()).map(|status| {
        line([
            status.folder.clone(),
            status.table_name.clone(),
            Some(status.word().to_owned()),
            Some(status.file_count.to_string()),
            Some(status.row_count.to_string()),
            Some(status.files_left_out.to_string()),
            status.last_upload.and_then(timestamp),
            status.problem.clone(),
        ])
    });
    rows.collect()
}
