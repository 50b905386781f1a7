//! The status page. However large the folder, it shows a bounded number of each thing.

use std::cmp::Reverse;

use askama::Template;
use chrono::DateTime;
use serde::Serialize;

use crate::desired::{DesiredFolder, DesiredTable};
use crate::digest::digest;
use crate::model::{FileReport, Notice, Status};
use crate::naming::{
    ATTENTION_PAGE, Department, MIRROR_FOLDER, Object, READY_PAGE, TableFolder, counted, shorten,
};
use crate::output::{Projection, TYPED, identifier};

pub(crate) const SAMPLE_ROWS: usize = 5;
pub(crate) const SAMPLED_TABLES: usize = 5;
const DETAILED_TABLES: usize = 10;
const FILES_OF_EACH_SORT: usize = 40;
const COLUMNS_LISTED: usize = 200;
const COLUMNS_SAMPLED: usize = 30;
const CELL_BYTES: usize = 80;

#[derive(Template, Serialize, Default)]
#[template(path = "page.html", config = "src/report/askama.toml")]
pub(crate) struct Page {
    attention: bool,
    folder: String,
    summary: String,
    mistakes: Vec<String>,
    notices: Vec<String>,
    problems: FileList,
    tables: Vec<TableSection>,
    more_tables: Vec<String>,
    files: FileList,
}

#[derive(Serialize, Default)]
struct FileList {
    shown: Vec<FileEntry>,
    /// Says how many more there are.
    rest: Option<String>,
}

#[derive(Serialize)]
struct FileEntry {
    name: String,
    status: Status,
    facts: String,
    messages: Vec<String>,
    skipped: Vec<(u64, String)>,
}

#[derive(Serialize)]
struct TableSection {
    name: String,
    database: String,
    size: String,
    query: String,
    header_from: Option<String>,
    copied: bool,
    views: Vec<String>,
    has_types: bool,
    columns: Vec<ColumnEntry>,
    more_columns: usize,
    /// Stands for the sample in the fingerprint, so that no file is read until the page has to be
    /// written.
    sample_source: Option<String>,
    #[serde(skip)]
    sample: Vec<Vec<String>>,
}

#[derive(Serialize)]
struct ColumnEntry {
    heading: String,
    name: String,
    kind: String,
    remark: String,
}

impl Page {
    /// `None` for a folder with no uploads.
    pub(crate) fn of_folder(folder: &TableFolder, desired: &DesiredFolder) -> Option<Self> {
        let hides_text = desired.has_masks;
        let mut files: Vec<&FileReport> = desired.files.iter().collect();
        files.sort_by_key(|file| Reverse(file.file.object.modified));
        let (problems, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| file.needs_attention());
        let (noted, plain): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|f| f.status.gives_rows() && f.has_messages());
        let (mistakes, notices): (Vec<_>, Vec<_>) =
            desired.notices.iter().partition(|notice| notice.needs_attention());
        let in_tables = desired.files.iter().filter(|file| file.status.gives_rows()).count() as u64;
        let summary = match (desired.tables.len(), desired.files.len() as u64) {
            (_, 0) => return None,
            (0, _) => {
                "There is no table yet, because none of the files here could be used.".to_owned()
            }
            (_, all) => format!("Athena reads {in_tables} of the {} here.", counted(all, "file")),
        };
        let database = folder.department().database();
        Some(Self {
            attention: desired.needs_attention(),
            folder: folder.prefix(),
            summary,
            mistakes: sentences(&mistakes),
            notices: sentences(&notices),
            problems: FileList::new(&[problems], hides_text),
            tables: desired
                .tables
                .iter()
                .take(DETAILED_TABLES)
                .map(|table| TableSection::new(table, &database))
                .collect(),
            more_tables: desired
                .tables
                .iter()
                .skip(DETAILED_TABLES)
                .map(|table| table.definition.name.clone())
                .collect(),
            files: FileList::new(&[noted, plain], hides_text),
        })
    }

    /// For files that are in no table folder. `None` if there are none.
    pub(crate) fn of_department(
        department: &Department,
        loose: &[(&str, &Object)],
    ) -> Option<Self> {
        let entries = loose.iter().map(|&(name, object)| FileEntry {
            name: name.to_owned(),
            status: Status::Rejected,
            facts: uploaded(object),
            messages: vec![Self::loose_file_reason(department, name)],
            skipped: Vec::new(),
        });
        let shown: Vec<FileEntry> = entries.take(FILES_OF_EACH_SORT).collect();
        (!loose.is_empty()).then(|| Self {
            attention: true,
            folder: department.prefix(),
            summary: "Some files are not in a table folder, so no table has them.".to_owned(),
            problems: FileList { rest: rest(loose.len() - shown.len()), shown },
            ..Self::default()
        })
    }

    pub(crate) fn loose_file_reason(department: &Department, name: &str) -> String {
        let cause = if name.contains('/') {
            &format!("The name {MIRROR_FOLDER} is reserved")
        } else {
            "It is not in a table folder"
        };
        format!(
            "{cause}. Make a folder in {} named after the table, and move the file into it.",
            department.prefix()
        )
    }

    pub(crate) fn name(&self) -> &'static str {
        if self.attention { ATTENTION_PAGE } else { READY_PAGE }
    }

    pub(crate) fn fingerprint(&self) -> String {
        digest(&(include_str!("page.html"), self), 16)
    }

    pub(crate) fn set_sample(&mut self, table: usize, rows: Vec<Vec<String>>) {
        if let Some(section) = self.tables.get_mut(table) {
            let width = section.columns.len().min(COLUMNS_SAMPLED);
            section.sample = rows.iter().map(|row| sampled_cells(row, width)).collect();
        }
    }

    pub(crate) fn html(&self) -> String {
        self.to_string()
    }
}

fn sentences(notices: &[&Notice]) -> Vec<String> {
    notices.iter().take(40).map(ToString::to_string).collect()
}

fn sampled_cells(row: &[String], width: usize) -> Vec<String> {
    (0..width)
        .map(|at| row.get(at).map_or(String::new(), |cell| shorten(cell, CELL_BYTES)))
        .collect()
}

fn query(database: &str, table: &str) -> String {
    format!("SELECT * FROM {}.{} LIMIT 10;", identifier(database), identifier(table))
}

fn uploaded(object: &Object) -> String {
    let moment = DateTime::from_timestamp(object.modified, 0).unwrap_or_default();
    format!("uploaded {}", moment.format("%-d %b %Y, %H:%M UTC"))
}

fn rest(count: usize) -> Option<String> {
    (count > 0).then(|| format!("And {} not listed here.", counted(count as u64, "more file")))
}

impl FileList {
    fn new(sorts: &[Vec<&FileReport>], hides_text: bool) -> Self {
        let shown: Vec<FileEntry> = sorts
            .iter()
            .flat_map(|sort| sort.iter().take(FILES_OF_EACH_SORT))
            .map(|f| FileEntry::new(f, hides_text))
            .collect();
        Self { rest: rest(sorts.iter().map(Vec::len).sum::<usize>() - shown.len()), shown }
    }
}

impl FileEntry {
    fn new(file: &FileReport, hides_text: bool) -> Self {
        let rows = if file.status.gives_rows() {
            counted(file.rows, "row")
        } else {
            "not in the table".to_owned()
        };
        let skipped = file.scan.iter().flat_map(|scan| &scan.skipped).map(|(line, text)| {
            // A skipped line could be a row of personal data.
            (
                *line,
                if hides_text {
                    "(not shown, because the table has masked columns)".to_owned()
                } else {
                    text.clone()
                },
            )
        });
        Self {
            name: file.name.clone(),
            status: file.status,
            facts: format!("{rows}, {}", uploaded(&file.file.object)),
            messages: file.messages().into_iter().take(20).collect(),
            skipped: skipped.collect(),
        }
    }
}

impl TableSection {
    fn has_remarks(&self) -> bool {
        self.columns.iter().any(|column| !column.remark.is_empty())
    }

    fn new(table: &DesiredTable, database: &str) -> Self {
        let name = &table.definition.name;
        let typed = table.views.iter().find(|view| view.name.ends_with(TYPED));
        let columns =
            table.columns.iter().take(COLUMNS_LISTED).enumerate().map(|(at, column)| ColumnEntry {
                heading: shorten(column.heading.as_deref().unwrap_or_default(), 120),
                name: column.name.clone(),
                kind: typed
                    .and_then(|view| view.columns.get(at))
                    .map(|column| column.kind.clone())
                    .unwrap_or_default(),
                remark: match (column.mask.is_on(), &column.description) {
                    (true, _) => "Personal data: shown as ***".to_owned(),
                    (false, description) => {
                        shorten(description.as_deref().unwrap_or_default(), 255)
                    }
                },
            });
        Self {
            name: name.clone(),
            database: database.to_owned(),
            size: format!(
                "{} from {}",
                counted(table.counts.rows, "row"),
                counted(table.counts.files as u64, "file")
            ),
            query: query(database, name),
            header_from: table.sources().first().map(|oldest| oldest.file.name()),
            copied: !table.reads_the_folder(),
            views: table.views.iter().map(|view| query(database, &view.name)).collect(),
            has_types: typed.is_some(),
            columns: columns.collect(),
            more_columns: table.columns.len().saturating_sub(COLUMNS_LISTED),
            sample_source: table.sample().map(|(schema, source)| {
                digest(
                    &(
                        &source.file.object.etag,
                        &source.file.part,
                        &source.scan,
                        Projection::new(schema, source),
                    ),
                    16,
                )
            }),
            sample: Vec::new(),
        }
    }
}
