//! What became of each file, and what else the uploader should know.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::mirror::copy_name;
use crate::digest::digest;
use crate::file::{Delimiter, Part, Problem, Scan, Weight, listed};
use crate::naming::Object;
use crate::settings::{Mistake, SettingsFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Accepted,
    Repaired,
    Rejected,
    Ignored,
}

impl Status {
    pub(crate) fn gives_rows(self) -> bool {
        matches!(self, Self::Accepted | Self::Repaired)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Accepted => "accepted",
            Self::Repaired => "repaired",
            Self::Rejected => "rejected",
            Self::Ignored => "ignored",
        })
    }
}

/// Why a file gives no rows.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Reason {
    #[error(transparent)]
    Unreadable(#[from] Problem),
    #[error(
        "The file is in a subfolder. Move it up into the table's folder, or to a folder of its own. To read \
         subfolders, put subfolders = true in _table.toml."
    )]
    Subfolder,
    #[error(
        "If this is meant to hold settings, rename it to exactly {0}. Notepad may have added .txt."
    )]
    MisnamedSettings(&'static str),
    #[error(
        "The folder is over the limit of 20,000 files. Join small files together, or delete old ones."
    )]
    TooManyFiles,
    #[error("The folder is at the limit of 200 tables. Move some files to another folder.")]
    TooManyTables,
    #[error(
        "With this file the table would pass the limit of 1,500 columns. Give it a folder of its own."
    )]
    TooManyColumns,
    #[error(
        "The name does not match name_pattern in _table.toml. Rename the file, or correct the pattern."
    )]
    NameMismatch,
    #[error(
        "No table name can be made from \"{0}\". It needs a letter from a to z or a digit, and the whole name must be \
         at most 255 characters. Rename it."
    )]
    NoTableName(String),
    #[error(
        "\"{own}\" and \"{other}\" would both make the table {table}, and \"{other}\" has it. Rename one of them."
    )]
    PartClash { own: String, other: String, table: String },
    #[error("The table name {table} is taken by {}. Move the files to a folder with another name.",
        .by.as_ref().map_or("a table that this service did not make".into(), |by| format!("the folder {by}")))]
    NameTaken { table: String, by: Option<String> },
    #[error("The catalog refused the table ({0}). Show this to the platform team.")]
    Refused(String),
    #[error("{0}")]
    HeaderMismatch(Difference),
    #[error(
        "The header seems to be missing, so the masked columns cannot be found. Add the headings, or set header_row \
         in _table.toml."
    )]
    MasksCannotApply,
    #[error(
        "The file has {found} columns, but _columns.csv lists {listed}, so it is not certain which to mask. Give every \
         column a named row there, in the file's order."
    )]
    ColumnsUnlisted { found: usize, listed: usize },
    #[error(
        "The heading that is {before} in the other files would be {now} in this one. Headings that differ only in \
         symbols, or have no letter from a to z, are told apart by their order. Put them in the same places as in the \
         other files, or reword them."
    )]
    HeadingsSwapped { before: String, now: String },
    #[error(
        "The file has no column {0}, which _table.toml gives as a key. Add it, or if it has another heading here, \
         set rename in _table.toml."
    )]
    NoKey(String),
    #[error(
        "This is a {own} file, but the table is made of {table} files. Save it as {table}, or give it a folder of its \
         own."
    )]
    ExtensionMismatch { own: &'static str, table: &'static str },
    #[error(
        "Its values are separated by a {own}, but the table's files use a {table}. Save it the same way as the others, \
         or put match_columns = \"by_name\" in _table.toml."
    )]
    DelimiterMismatch { own: Delimiter, table: Delimiter },
    #[error("Left out by {0} in _table.toml.")]
    NotChosen(&'static str),
    #[error("Replaced by a later file, as _table.toml says.")]
    Replaced,
    #[error("Waiting until the folder's problem is mended.")]
    Waiting,
}

impl Reason {
    fn was_asked_for(&self) -> bool {
        matches!(self, Self::NotChosen(_) | Self::Replaced)
    }

    fn status(&self) -> Status {
        match self {
            Self::Unreadable(problem) if problem.means_ignored() => Status::Ignored,
            Self::MisnamedSettings(_) | Self::NotChosen(_) | Self::Replaced | Self::Waiting => {
                Status::Ignored
            }
            _ => Status::Rejected,
        }
    }
}

/// How a file's header differs from the table's.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Difference {
    pub line: u64,
    /// `None` when the "headings" may be data, which must stay out of logs and alerts.
    pub added: Option<Vec<String>>,
    pub missing: Vec<String>,
    pub moved: Vec<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            0 => out.write_str("The columns do not match the table's.")?,
            line => write!(out, "The header on line {line} does not match the table's.")?,
        }
        match &self.added {
            None => out.write_str(" The header may be missing.")?,
            Some(added) if !added.is_empty() => write!(out, " Added: {}.", listed(added))?,
            Some(_) => {}
        }
        if self.added.iter().flatten().any(|name| name.starts_with("unnamed_")) {
            out.write_str(
                " An unnamed column has values but no heading; it may be a note beside the table.",
            )?;
        }
        if !self.missing.is_empty() {
            write!(out, " Missing: {}.", listed(&self.missing))?;
        }
        if !self.moved.is_empty() {
            write!(out, " Moved, so in another order: {}.", listed(&self.moved))?;
        }
        out.write_str(
            " Give it the same headings in the same order as the other files, or a folder of its own. To allow \
             differences, put match_columns = \"by_name\" in _table.toml.",
        )
    }
}

/// One upload, or one member or sheet of it.
#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    /// The path inside the folder, then the member and the sheet.
    pub name: String,
    /// Also the name of its copy.
    pub id: String,
    pub object: Object,
    pub status: Status,
    pub table: Option<String>,
    pub rows: u64,
    /// The delimiter and the header's line, which even a rejected file may have shown.
    pub sniffed: Option<(Delimiter, u64)>,
    pub scan: Option<Scan>,
    pub(super) reasons: Vec<Reason>,
    pub(super) notes: Vec<String>,
}

impl Outcome {
    pub(super) fn new(object: &Object, path: &str, part: &Part) -> Self {
        let member = part.member.as_ref().map(|member| format!("/{member}")).unwrap_or_default();
        let sheet =
            part.sheet.as_ref().map(|sheet| format!(" (sheet {sheet})")).unwrap_or_default();
        Self {
            name: format!("{path}{member}{sheet}"),
            id: copy_name(path, part),
            object: object.clone(),
            status: Status::Ignored,
            table: None,
            rows: 0,
            sniffed: None,
            scan: None,
            reasons: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub(super) fn left_out(mut self, reasons: impl IntoIterator<Item = Reason>) -> Self {
        self.reasons = reasons.into_iter().collect();
        self.status = self.reasons.first().map_or(Status::Rejected, Reason::status);
        self.rows = 0;
        self
    }

    pub(crate) fn needs_attention(&self) -> bool {
        if self.status.gives_rows() {
            self.scan.as_ref().is_some_and(|scan| scan.has(Weight::Doubt))
        } else {
            !self.reasons.iter().any(Reason::was_asked_for)
        }
    }

    pub(crate) fn has_messages(&self) -> bool {
        !self.reasons.is_empty()
            || !self.notes.is_empty()
            || self.scan.iter().any(|scan| !scan.remarks.is_empty())
    }

    /// Whole sentences, the gravest first, with no cell values.
    pub(crate) fn messages(&self) -> Vec<String> {
        let remarks =
            self.scan.iter().filter(|_| self.status.gives_rows()).flat_map(|scan| &scan.remarks);
        let reasons = self.reasons.iter().map(ToString::to_string);
        reasons.chain(remarks.map(ToString::to_string)).chain(self.notes.iter().cloned()).collect()
    }

    pub(crate) fn standing(&self) -> Standing {
        Standing { version: digest(&self.object.etag, 8), status: self.status, rows: self.rows }
    }
}

/// As much of an outcome as later passes need: to tell what is news, and which files a table had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub(super) version: String,
    pub(super) status: Status,
    pub(super) rows: u64,
}

/// Something about the folder as a whole.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Notice {
    #[error("{0}")]
    Mistake(Mistake),
    #[error("The catalog refused a change to the table ({0}). Show this to the platform team.")]
    Refused(String),
    #[error(
        "Until this is mended the table keeps the files that it had. New uploads wait, and deletions still apply."
    )]
    Held,
    #[error(
        "The view {0} could not be made, because its name is taken or too long, or the catalog refused it."
    )]
    ViewBlocked(String),
    #[error(
        "{table} has no column {column}, so the view of its latest rows could not be made. Check key in _table.toml."
    )]
    KeyMissing { table: String, column: String },
    #[error(
        "The dates in {0} could be day-first or month-first, so they stay text. To settle it, give the column the type \
         Date and a format such as dd/MM/yyyy in _columns.csv."
    )]
    EitherWay(String),
    #[error("_columns.csv, line {line}: no file has a column {name}, so that line has no effect.")]
    UnusedColumn { name: String, line: u64 },
    #[error("{0} stays masked until _columns.csv says N for it under PII Data.")]
    StillMasked(String),
}

impl Notice {
    pub(super) fn settings_file(&self) -> Option<SettingsFile> {
        if let Self::Mistake(mistake) = self { Some(mistake.file) } else { None }
    }

    pub(crate) fn needs_attention(&self) -> bool {
        matches!(
            self,
            Self::Mistake(_)
                | Self::Refused(_)
                | Self::Held
                | Self::ViewBlocked(_)
                | Self::KeyMissing { .. }
        )
    }
}
