//! What has been loaded into a folder, and when. Its JSON is a stored format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{FilePart, Status};
use crate::digest::digest;
use crate::input::Scan;
use crate::types::Sum;

/// An upload of this many rows or more is not expected to lose three in four of them.
const STEADY_ROWS: u64 = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LoadLog {
    /// By path, the uploads that the folder had when it was last seen.
    pub uploads: BTreeMap<String, KnownUpload>,
    /// Oldest first.
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct KnownUpload {
    pub version: String,
    /// That of the last version which was read and raised no doubt.
    pub extent: Extent,
    /// Whether that was an earlier version than this.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_in_doubt: bool,
}

/// How much an upload holds, in all its members and sheets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "(u64, usize)", into = "(u64, usize)")]
pub(crate) struct Extent {
    pub rows: u64,
    pub summed_columns: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Change {
    pub file: String,
    pub kind: ChangeKind,
    /// Seconds since 1970.
    pub at: i64,
    /// `None` for a removal.
    pub outcome: Option<LoadOutcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChangeKind {
    Added,
    Replaced,
    Removed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LoadOutcome {
    pub status: Status,
    pub rows: u64,
    /// By the column's name in the catalog.
    pub sums: Vec<(String, Sum)>,
}

impl KnownUpload {
    /// Differs for each time that the file is uploaded, even with the same contents.
    pub(crate) fn version_of(file: &FilePart) -> String {
        digest(&(&file.object.etag, file.object.modified), 8)
    }
}

impl Extent {
    pub(crate) fn of<'a>(scans: impl Iterator<Item = &'a Scan>) -> Self {
        scans.fold(Self::default(), |all, scan| Self {
            rows: all.rows + scan.rows,
            summed_columns: all.summed_columns.max(scan.summed_columns()),
        })
    }
}

impl From<(u64, usize)> for Extent {
    fn from((rows, summed_columns): (u64, usize)) -> Self {
        Self { rows, summed_columns }
    }
}

impl From<Extent> for (u64, usize) {
    fn from(extent: Extent) -> Self {
        (extent.rows, extent.summed_columns)
    }
}

impl ChangeKind {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Replaced => "replaced",
            Self::Removed => "removed",
        }
    }
}

pub(crate) fn has_lost_most_rows(rows: u64, before: u64) -> bool {
    before >= STEADY_ROWS && rows * 4 < before
}
