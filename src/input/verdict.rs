//! What a scan finds out. The cache stores these, so they hold no data cells.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Delimiter, FileError, Remark, Weight};
use crate::naming::column_name;
use crate::types::Profile;

#[derive(Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Header {
    /// As typed.
    pub headings: Vec<String>,
    /// Normalised, distinct and renamed.
    pub names: Vec<String>,
}

impl Header {
    /// Whether `columns` are these names, and then only columns with no heading, which a file may
    /// leave unused.
    pub(crate) fn fits(&self, columns: &[impl AsRef<str>]) -> bool {
        let mut columns = columns.iter().map(AsRef::as_ref).enumerate();
        self.names.iter().all(|name| columns.next().is_some_and(|(_, column)| column == name))
            && columns.all(|(at, column)| column == column_name("", at))
    }

    /// The name of each heading that occurs once, whatever its case and padding.
    pub(crate) fn names_by_heading(&self) -> BTreeMap<String, &String> {
        let mut names = BTreeMap::new();
        for (heading, name) in self.headings.iter().zip(&self.names) {
            names
                .entry(heading.trim().to_lowercase())
                .and_modify(|only| *only = None)
                .or_insert(Some(name));
        }
        names
            .into_iter()
            .filter(|(heading, _)| !heading.is_empty())
            .filter_map(|(h, name)| Some((h, name?)))
            .collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scan {
    /// Most files of a folder share one, so the cache stores it apart.
    #[serde(skip)]
    pub header: Rc<Header>,
    pub delimiter: Delimiter,
    /// Whether `\"` is a quote.
    pub escapes: bool,
    /// 0 when there is none.
    pub header_line: u64,
    pub rows: u64,
    /// A hash of the bytes, to spot the same file uploaded twice.
    pub content: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
    /// The first lines above the header.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<(u64, String)>,
    /// One for each column, when a typed view is wanted.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub profiles: Rc<[Profile]>,
}

impl Scan {
    pub(crate) fn has(&self, weight: Weight) -> bool {
        self.remarks.iter().any(|remark| remark.weight() == weight)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rejection {
    /// The first few.
    pub problems: Vec<FileError>,
    /// The delimiter and the header's line, if the scan got that far.
    pub sniffed: Option<(Delimiter, u64)>,
}

impl From<FileError> for Rejection {
    fn from(problem: FileError) -> Self {
        Self { problems: vec![problem], sniffed: None }
    }
}

pub(crate) type Verdict = Result<Scan, Rejection>;

/// Which rows of an upload are meant. Both fields are `None` for a plain file.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Part {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PartVerdict {
    pub part: Part,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sheets_left_out: Vec<String>,
}

impl PartVerdict {
    pub(crate) fn whole(verdict: Verdict) -> Self {
        Self { part: Part::default(), verdict, sheets_left_out: Vec::new() }
    }
}
