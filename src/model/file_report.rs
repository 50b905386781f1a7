//! What became of each file.

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{FilePart, Reason, Source, Warning};
use crate::digest::digest;
use crate::input::{Delimiter, FileError, Rejection, Scan, Weight};
use crate::naming::listed;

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

/// The last word on one upload, or one member or sheet of it.
#[derive(Clone, Debug)]
pub(crate) struct FileReport {
    pub file: FilePart,
    pub name: String,
    pub status: Status,
    /// The one that it is in, or was meant for.
    pub table: Option<String>,
    pub rows: u64,
    /// The delimiter and the header's line, which even a rejected file may have shown.
    pub sniffed: Option<(Delimiter, u64)>,
    pub likelier_header: Option<u64>,
    pub scan: Option<Rc<Scan>>,
    pub reasons: Vec<Reason>,
    pub warnings: Vec<Warning>,
    /// What would still be wrong once the settings had cured its first problems.
    pub further_problems: Vec<String>,
    pub notes: Vec<String>,
}

impl FileReport {
    /// For a file that is not read in this pass.
    pub(crate) fn new(file: FilePart, status: Status, rows: u64) -> Self {
        let (name, reasons, warnings, notes) = (file.name(), Vec::new(), Vec::new(), Vec::new());
        Self {
            file,
            name,
            status,
            table: None,
            rows,
            sniffed: None,
            scan: None,
            likelier_header: None,
            further_problems: Vec::new(),
            reasons,
            warnings,
            notes,
        }
    }

    pub(crate) fn in_table(source: &Source) -> Self {
        let Source { file, scan, sheets_left_out, .. } = source;
        let status = if scan.needs_rewriting() { Status::Repaired } else { Status::Accepted };
        let sniffed = scan.records.is_none().then_some((scan.delimiter, scan.header_line));
        let place = scan.records.iter().filter(|place| !place.path.is_empty());
        Self {
            sniffed,
            notes: place
                .map(|place| format!("The rows are taken from {}.", place.path.join(".")))
                .collect(),
            likelier_header: scan.likelier_header,
            scan: Some(scan.clone()),
            ..Self::new(file.clone(), status, scan.rows)
        }
        .with_sheets_left_out(&sheets_left_out.all)
    }

    pub(crate) fn unread(file: FilePart, reason: Reason) -> Self {
        Self::new(file, Status::Rejected, 0).because(vec![reason])
    }

    pub(crate) fn unreadable(file: FilePart, rejection: &Rejection) -> Self {
        let reasons = rejection.problems.iter().cloned().map(Reason::from).collect();
        Self {
            sniffed: rejection.sniffed,
            likelier_header: rejection.likelier_header,
            ..Self::new(file, Status::Rejected, 0)
        }
        .because(reasons)
    }

    /// For a file that can be read, but has no place in a table.
    pub(crate) fn left_out(source: &Source, reason: Reason) -> Self {
        Self::in_table(source).because(vec![reason])
    }

    pub(crate) fn because(self, reasons: Vec<Reason>) -> Self {
        let is_ignored = reasons.first().is_some_and(Reason::means_ignored);
        let status = if is_ignored { Status::Ignored } else { Status::Rejected };
        Self { status, rows: 0, reasons, ..self }
    }

    pub(crate) fn with_sheets_left_out(mut self, sheets: &[String]) -> Self {
        self.notes
            .extend((!sheets.is_empty()).then(|| format!("Sheets left out: {}.", listed(sheets))));
        self
    }

    pub(crate) fn needs_attention(&self) -> bool {
        if self.status.gives_rows() {
            !self.warnings.is_empty() || self.may_be_misread()
        } else {
            !self.reasons.iter().any(Reason::was_asked_for)
        }
    }

    pub(crate) fn is_unsafe_to_mask(&self) -> bool {
        matches!(
            self.reasons[..],
            [Reason::Unreadable(FileError::MasksCannotApply | FileError::UnclearColumns { .. })]
        )
    }

    pub(crate) fn may_be_misread(&self) -> bool {
        self.status.gives_rows() && self.scan.as_ref().is_some_and(|scan| scan.has(Weight::Doubt))
    }

    pub(crate) fn has_messages(&self) -> bool {
        !self.reasons.is_empty()
            || !self.warnings.is_empty()
            || !self.notes.is_empty()
            || self.scan.iter().any(|scan| !scan.remarks.is_empty())
    }

    /// Whole sentences, the gravest first, with no cell values.
    pub(crate) fn messages(&self) -> Vec<String> {
        [self.problems(), self.remarks()].concat()
    }

    /// The messages that make it need attention.
    pub(crate) fn problems(&self) -> Vec<String> {
        let reasons = self.reasons.iter().filter(|reason| !reason.was_asked_for());
        let mut problems: Vec<String> = reasons.map(ToString::to_string).collect();
        problems.extend(self.warnings.iter().map(ToString::to_string));
        problems.extend(self.of_reading(|weight| weight == Weight::Doubt));
        problems.extend(self.further_problems.iter().cloned());
        problems
    }

    /// The other messages.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let asked_for = self.reasons.iter().filter(|reason| reason.was_asked_for());
        let of_reading = self.of_reading(|weight| weight != Weight::Doubt);
        asked_for
            .map(ToString::to_string)
            .chain(of_reading)
            .chain(self.notes.iter().cloned())
            .collect()
    }

    fn of_reading(&self, is_wanted: fn(Weight) -> bool) -> impl Iterator<Item = String> {
        let remarks =
            self.scan.iter().filter(|_| self.status.gives_rows()).flat_map(|scan| &scan.remarks);
        remarks.filter(move |remark| is_wanted(remark.weight())).map(ToString::to_string)
    }

    /// Whether it gives no rows although nobody asked for that.
    pub(crate) fn is_left_out(&self) -> bool {
        !self.status.gives_rows() && self.needs_attention()
    }

    pub(crate) fn awaits_a_marker(&self) -> bool {
        self.reasons.iter().any(Reason::is_a_wait)
    }

    pub(crate) fn result(&self) -> LastResult {
        LastResult::new(&self.file, self.status, self.rows)
    }
}

/// As much of a report as later passes need: to tell what is news, and which files a table had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LastResult {
    version: String,
    pub status: Status,
    pub rows: u64,
}

impl LastResult {
    pub(crate) fn new(file: &FilePart, status: Status, rows: u64) -> Self {
        Self { version: version_of(file), status, rows }
    }

    /// False if the file has been overwritten since.
    pub(crate) fn is_about(&self, file: &FilePart) -> bool {
        self.version == version_of(file)
    }
}

fn version_of(file: &FilePart) -> String {
    digest(&file.object.etag, 8)
}
