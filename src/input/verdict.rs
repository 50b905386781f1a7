//! What a scan finds out. The cache stores these.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Delimiter, FileError, RecordPlace, Remark, RemarkKind, Sketch, Weight};
use crate::naming::column_name;
use crate::types::Profile;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Header {
    /// As typed.
    pub headings: Vec<String>,
    /// Normalised, distinct and renamed.
    pub names: Vec<String>,
    /// What `rename` calls the columns with no heading that this file leaves unused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unused: Vec<String>,
    /// For records: the normalised headings under which a masked field could be, each with that
    /// field.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub personal: BTreeMap<String, String>,
}

impl Header {
    /// Whether `columns` are these names, and then only columns with no heading, which a file may
    /// leave unused.
    pub(crate) fn fits(&self, columns: &[impl AsRef<str>]) -> bool {
        let mut columns = columns.iter().map(AsRef::as_ref).enumerate();
        self.names.iter().all(|name| columns.next().is_some_and(|(_, column)| column == name))
            && columns.all(|(at, column)| {
                column == column_name("", at) || self.unused.iter().any(|name| name == column)
            })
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

/// How sure it is, from the file alone, that its header is no row of data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum HeaderEvidence {
    /// Some heading is a number, a date, a code or an email address.
    HasValues,
    #[default]
    AllWords,
    BeyondDoubt,
}

/// What only a whole reading of a file can show. Each later reading starts from it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settled {
    /// Whether `\"` is a quote.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) escapes: bool,
    /// The header's line, where it is not the one that the start of the file suggests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) header_line: Option<u64>,
    /// The line on which the next table starts, once other tables have been looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) end_line: Option<u64>,
    /// The lines of totals and footnotes that are left out, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) dropped_lines: Vec<u64>,
    /// What a file of records was told of the other files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub usual_places: Vec<RecordPlace>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scan {
    /// Most files of a folder share one, so the cache stores it apart.
    #[serde(skip)]
    pub header: Rc<Header>,
    pub delimiter: Delimiter,
    pub settled: Settled,
    /// Set for JSON, XML, Parquet and Avro.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub records: Option<Rc<RecordPlace>>,
    /// 0 when there is none.
    pub header_line: u64,
    /// Used as the verdict is made, and not afterwards.
    #[serde(skip)]
    pub header_evidence: HeaderEvidence,
    /// A later line that looks more like a header than the one taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub likelier_header: Option<u64>,
    /// Whether another `encoding` would change its text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub depends_on_encoding: bool,
    pub rows: u64,
    pub sketch: Sketch,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
    /// The first lines above the header, and the first rows that were dropped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<(u64, String)>,
    /// One for each column, when a typed view is wanted. The cache stores these apart too.
    #[serde(skip)]
    pub profiles: Rc<[Rc<Profile>]>,
}

impl Scan {
    /// Whether Athena would get other rows from the upload than were read here.
    pub(crate) fn needs_rewriting(&self) -> bool {
        self.has(Weight::Repair) || self.settled.end_line.is_some_and(|end| end < u64::MAX)
    }

    pub(crate) fn has_remark(&self, kind: RemarkKind) -> bool {
        self.remarks.iter().any(|remark| remark.kind == kind)
    }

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
    /// As in a [`Scan`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub likelier_header: Option<u64>,
}

impl From<FileError> for Rejection {
    fn from(problem: FileError) -> Self {
        Self { problems: vec![problem], sniffed: None, likelier_header: None }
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
    #[serde(default, skip_serializing_if = "SheetsLeftOut::is_empty")]
    pub sheets_left_out: SheetsLeftOut,
}

/// The other sheets of the workbook that a sheet was read from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SheetsLeftOut {
    pub all: Vec<String>,
    /// Those that have the same header as the one read, or more data.
    pub missed: Vec<String>,
    /// Whether any has the same header.
    pub are_alike: bool,
}

impl SheetsLeftOut {
    fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}

impl PartVerdict {
    /// Notes another sheet of this one's workbook, if the uploader is likely to miss it.
    pub(crate) fn compare_with(&mut self, sheet: &Part, verdict: &Verdict) {
        let (Ok(read), Ok(other)) = (&self.verdict, verdict) else { return };
        let [read_cells, other_cells] =
            [read, other].map(|scan| scan.rows * scan.header.names.len() as u64);
        let has_the_header = other.rows > 0
            && other.header.names.iter().collect::<BTreeSet<_>>()
                == read.header.names.iter().collect();
        if has_the_header || other_cells > read_cells {
            self.sheets_left_out.missed.extend(sheet.sheet.clone());
            self.sheets_left_out.are_alike |= has_the_header;
        }
    }

    pub(crate) fn whole(verdict: Verdict) -> Self {
        Self { part: Part::default(), verdict, sheets_left_out: SheetsLeftOut::default() }
    }
}
