//! A whole department at a glance: its page, and the rows of `_upload_tables`.

use askama::Template;
use chrono::DateTime;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::TableStatus;
use super::status_tables::{line, timestamp};
use crate::digest::digest;
use crate::naming::{ATTENTION_PAGE, Department, READY_PAGE, counted, grouped, listed};

/// Past this many, the folders that are ready are folded away.
const READY_SHOWN: usize = 50;
const CONSOLE: &str = "https://s3.console.aws.amazon.com/s3/buckets/";
/// What a link must escape in a folder's name.
const IN_A_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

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
    link: String,
    folder: String,
    table: String,
    rows: String,
    last_upload: String,
    problem: String,
}

impl Overview {
    /// `bucket` is `None` for a directory on disk.
    pub(crate) fn new(
        department: &Department,
        bucket: Option<&str>,
        statuses: &[TableStatus],
    ) -> Self {
        let mut sorted: Vec<&TableStatus> = statuses.iter().collect();
        sorted.sort_by_cached_key(|status| {
            status.folder.as_ref().map(|name| (name.to_lowercase(), name.clone()))
        });
        let folders = sorted.chunk_by(|a, b| a.folder == b.folder);
        let (ready, problems): (Vec<_>, Vec<_>) = folders
            .map(|tables| Entry::new(tables, department, bucket))
            .partition(|entry| entry.problem.is_empty());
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
    /// `tables` are the statuses of one folder, of which there is at least one.
    fn new(tables: &[&TableStatus], department: &Department, bucket: Option<&str>) -> Self {
        let folder = tables[0].folder.as_ref();
        let problem = tables.iter().find_map(|status| status.problem.clone());
        let names = Vec::from_iter(tables.iter().filter_map(|status| status.table_name.as_ref()));
        let last_upload = tables.iter().filter_map(|status| status.last_upload).max();
        let moment = last_upload.and_then(|seconds| DateTime::from_timestamp(seconds, 0));
        let path = folder
            .map(|name| format!("{}/", utf8_percent_encode(name, IN_A_LINK)))
            .unwrap_or_default();
        Self {
            link: match bucket {
                Some(bucket) => format!("{CONSOLE}{bucket}?prefix={}{path}", department.prefix()),
                None => format!(
                    "./{path}{}",
                    if problem.is_some() { ATTENTION_PAGE } else { READY_PAGE }
                ),
            },
            folder: folder.cloned().unwrap_or_else(|| "(in no folder)".to_owned()),
            table: if names.is_empty() { "no table".to_owned() } else { listed(&names) },
            rows: grouped(tables.iter().map(|status| status.row_count).sum()),
            last_upload: moment
                .map(|moment| moment.format("%-d %b %Y, %H:%M").to_string())
                .unwrap_or_default(),
            problem: problem.unwrap_or_default(),
        }
    }
}

/// Counts folders. The statuses of one folder are together.
pub(crate) fn summary(statuses: &[TableStatus]) -> String {
    let folders = statuses
        .chunk_by(|a, b| a.folder == b.folder)
        .filter(|of_a_folder| of_a_folder[0].folder.is_some());
    let broken = folders
        .clone()
        .filter(|of_a_folder| of_a_folder.iter().any(|status| status.problem.is_some()))
        .count();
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
