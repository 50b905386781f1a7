//! All that one copy depends on. Its digest is the copy's fingerprint, so a copy is written again
//! exactly when a part of it changes.

use std::ptr;
use std::rc::Rc;

use foldhash::HashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use super::copy_format::{CopyColumn, CopyFormat};
use crate::digest::{digest, to_json};
use crate::input::{HeaderId, ReadPlan, RecordPlace, RowPlan, SCANNER_VERSION, Settled};
use crate::model::Source;
use crate::types::{DecimalMark, Profile};

const COLUMNS_REMEMBERED: usize = 50_000;

#[derive(Serialize)]
struct CopySpec<'a> {
    /// Names the version of the upload.
    etag: &'a str,
    reading: WayOfReading<'a>,
    /// What the scan settled, such as the lines that are dropped.
    settled: &'a Settled,
    header_line: u64,
    records: Option<&'a RecordPlace>,
    /// A hash of the columns that come from the file's own cells.
    own_columns: u128,
    added_columns: &'a [CopyColumn],
}

/// How a file's bytes become rows. A mirror starts a new generation when this changes.
#[derive(Serialize)]
pub(crate) struct WayOfReading<'a> {
    scanner_version: u32,
    rows: &'a RowPlan,
    /// Workbooks and records write their numbers with this mark.
    has_decimal_commas: bool,
}

impl<'a> WayOfReading<'a> {
    pub(crate) fn of(plan: &'a ReadPlan) -> Self {
        let has_decimal_commas = plan.typing.has_decimal_commas();
        Self { scanner_version: SCANNER_VERSION, rows: &plan.rows, has_decimal_commas }
    }
}

/// Gives the fingerprints of one table's copies. Thousands of files share their names and profiles,
/// which are then one value in memory, so what follows from those is remembered by their addresses.
pub(crate) struct Fingerprinter<'a> {
    format: &'a CopyFormat,
    by_header: HashMap<(HeaderId, *const Rc<Profile>, DecimalMark), u128>,
    by_column: HashMap<(usize, *const String, Option<*const Profile>, DecimalMark), u128>,
}

impl<'a> Fingerprinter<'a> {
    pub(crate) fn new(format: &'a CopyFormat) -> Self {
        Self { format, by_header: HashMap::default(), by_column: HashMap::default() }
    }

    pub(crate) fn fingerprint(
        &mut self,
        source: &'a Source,
        added_columns: &[CopyColumn],
    ) -> String {
        let scan = &source.scan;
        let spec = CopySpec {
            etag: &source.file.object.etag,
            reading: WayOfReading::of(&source.plan),
            settled: &scan.settled,
            header_line: scan.header_line,
            records: scan.records.as_deref(),
            own_columns: self.hash_of_own_columns(source),
            added_columns,
        };
        digest(&spec, 16)
    }

    fn hash_of_own_columns(&mut self, source: &Source) -> u128 {
        let key = (source.scan.header.id(), source.scan.profiles.as_ptr(), source.mark());
        if let Some(&hash) = self.by_header.get(&key) {
            return hash;
        }
        let places = 0..source.column_names().len();
        let hashes = Vec::from_iter(places.map(|at| self.hash_of_column(source, at).to_le_bytes()));
        let hash = xxh3_128(hashes.as_flattened());
        self.by_header.insert(key, hash);
        hash
    }

    fn hash_of_column(&mut self, source: &Source, at: usize) -> u128 {
        if self.by_column.len() == COLUMNS_REMEMBERED {
            self.by_column.clear();
        }
        let name = ptr::from_ref(&source.column_names()[at]);
        let profile = source.scan.profiles.get(at).map(Rc::as_ptr);
        *self
            .by_column
            .entry((at, name, profile, source.mark()))
            .or_insert_with(|| xxh3_128(to_json(&self.format.own_column(source, at)).as_bytes()))
    }
}
