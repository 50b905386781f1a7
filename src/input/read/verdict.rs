//! What a scan finds out. The cache stores these.

use std::num::NonZeroU64;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::stored_problems;
use crate::input::cells::rejections::{LOCKED, TOO_SLOW};
use crate::input::cells::{Delimiter, Figures, HeaderEvidence, KeyHashes, SharedHeader};
use crate::input::checks::{OverlapSigns, Sketch};
use crate::input::formats::Part;
use crate::input::layout::Across;
use crate::input::plan::RecordPlace;
use crate::problem::{Effect, Kind, Problem};
use crate::types::Profile;

/// What only a whole reading of a file can show. Each later reading starts from it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settled {
    /// Whether `\"` is a quote.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) escapes: bool,
    /// Whether its commas are plainly decimal, although no setting says so.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_decimal_commas: bool,
    /// The header's line, where it is not the one that the start of the file suggests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) header_line: Option<u64>,
    /// The line on which the next table starts, once other tables have been looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) end_line: Option<u64>,
    /// The lines of totals and footnotes that are left out, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) dropped_lines: Vec<u64>,
    /// How many columns the file has of its own, once it is read with the settings that reshape it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) own_columns: Option<usize>,
    /// Set once it is known which columns `unpivot` turns into rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) across: Option<Across>,
    /// What the file was told of the other files' header.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) usual_header: Vec<String>,
    /// What a file of records was told of the other files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub usual_places: Vec<RecordPlace>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scan {
    /// Most files of a folder share one, so the cache stores it apart.
    #[serde(skip)]
    pub header: SharedHeader,
    pub delimiter: Delimiter,
    pub settled: Settled,
    /// Set for JSON, XML, Parquet and Avro.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub records: Option<Rc<RecordPlace>>,
    /// 0 when there is none.
    pub header_line: u64,
    /// How many lines above that the headings start, where they take several rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upper_lines: Option<NonZeroU64>,
    /// Used as the verdict is made, and not afterwards.
    #[serde(skip)]
    pub header_evidence: HeaderEvidence,
    /// A later line that looks more like a header than the one taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub likelier_header: Option<u64>,
    /// Whether another `encoding` would change its text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub depends_on_encoding: bool,
    /// Whether its figures were left out, because it may have to wait for `_columns.csv`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_withheld: bool,
    pub rows: u64,
    pub sketch: Sketch,
    pub overlap_signs: OverlapSigns,
    pub figures: Figures,
    /// Of its text. Unlike an ETag, it is the same wherever the file is kept.
    pub digest: String,
    /// The gravest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "stored_problems")]
    pub problems: Vec<Problem>,
    /// The first lines above the header, and the first rows that were dropped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<(u64, String)>,
    /// The label of each detail above the header, and a hash of its value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<(String, u32)>,
    /// One for each key that must be unique across files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<KeyHashes>,
    /// One for each column, when a typed table is wanted. The cache stores these apart too.
    #[serde(skip)]
    pub profiles: Rc<[Rc<Profile>]>,
}

impl Scan {
    /// As much as copying takes, for a file that is known to need no repair.
    pub(crate) fn of_plain_text(header: SharedHeader, delimiter: Delimiter, rows: u64) -> Self {
        Self { header, delimiter, rows, header_line: 1, ..Self::default() }
    }

    /// Whether Athena would get other rows from the upload than were read here.
    pub(crate) fn needs_rewriting(&self) -> bool {
        self.problems.iter().any(|problem| problem.effect == Effect::Repair)
            || self.settled.end_line.is_some_and(|end| end < u64::MAX)
    }

    /// How many columns of amounts it has, whether or not its folder has room for their sums.
    pub(crate) fn summed_columns(&self) -> usize {
        if let Some(trimmed) = self.figures.trimmed {
            return trimmed.summed_columns;
        }
        let contents =
            self.figures.amounts.iter().map(|amounts| self.header.content(amounts.column));
        contents.filter(|content| content.is_number_or_date()).count()
    }

    pub(crate) fn has(&self, kind: &Kind) -> bool {
        self.problems.iter().any(|problem| problem.is(kind))
    }

    /// The delimiter and the header's line, which records do not have.
    pub(crate) fn sniffed(&self) -> Option<(Delimiter, u64)> {
        let first_line =
            self.header_line.saturating_sub(self.upper_lines.map_or(0, NonZeroU64::get));
        self.records.is_none().then_some((self.delimiter, first_line))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rejection {
    /// The first few.
    #[serde(with = "stored_problems")]
    pub problems: Vec<Problem>,
    /// The delimiter and the header's line, if the scan got that far.
    pub sniffed: Option<(Delimiter, u64)>,
    /// Of its text, unless that is too long to read just for this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
}

impl From<Problem> for Rejection {
    fn from(problem: Problem) -> Self {
        Self { problems: vec![problem], sniffed: None, digest: None }
    }
}

pub(crate) type Verdict = Result<Scan, Rejection>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PartVerdict {
    pub part: Part,
    pub verdict: Verdict,
}

impl PartVerdict {
    pub(crate) fn digest(&self) -> Option<&String> {
        self.verdict
            .as_ref()
            .map_or_else(|rejection| rejection.digest.as_ref(), |scan| Some(&scan.digest))
    }

    pub(crate) fn keys(&self) -> &[KeyHashes] {
        self.verdict.as_ref().map_or(&[], |scan| &scan.keys)
    }

    /// Whether the upload could not be fetched, whatever it holds.
    pub(crate) fn is_out_of_reach(&self) -> bool {
        let mut problems =
            self.verdict.as_ref().err().into_iter().flat_map(|rejection| &rejection.problems);
        problems.any(|problem| problem.is(&LOCKED) || problem.is(&TOO_SLOW))
    }
}
