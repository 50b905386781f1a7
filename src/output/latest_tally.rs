//! Works out what the view of the latest rows holds, as its SQL would, so that the receipt can count
//! each key once.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::copy_format::CopyFormat;
use super::projection::Projection;
use super::views::Latest;
use crate::input::Row;
use crate::model::{FileColumn, Origin, Source};
use crate::types::{DecimalMark, Sum, Value};

/// What one file gives the view. The cache stores these.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LatestOfFile {
    pub rows: u64,
    /// One for each summed column.
    pub sums: Vec<Sum>,
    /// The first line of each kind that shows a key to be unsound.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub faults: BTreeMap<KeyFault, u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum KeyFault {
    /// It comes twice in one file, and nothing says which row is the later.
    Repeated,
    /// It differs from another only in case or spaces.
    Respelt,
    /// A row with no key is in an earlier file too.
    KeylessAgain,
}

/// Is given every row of every file, the oldest first.
pub(crate) struct LatestTally<'a> {
    format: &'a CopyFormat,
    /// Places in the table.
    key: Vec<usize>,
    order: Option<usize>,
    deleted_when: Vec<(usize, &'a [String])>,
    summed: &'a [String],
    by_key: HashMap<u128, Version>,
    /// By a hash that ignores case and spaces, a hash of the first spelling of each key.
    spellings: HashMap<u64, u64>,
    /// By its hash, the first file with each row that has no key.
    keyless: HashMap<u64, usize>,
    files: Vec<LatestOfFile>,
}

/// The latest row that a key has had so far.
struct Version {
    file: usize,
    order: Box<str>,
    /// `None` for a deletion.
    amounts: Option<Box<[Sum]>>,
}

/// How the rows of the present file are read.
pub(crate) struct TalliedFile {
    projection: Projection,
    /// The place in the file of each summed column.
    places: Vec<Option<usize>>,
    mark: DecimalMark,
}

impl<'a> LatestTally<'a> {
    /// `summed` are the identities of the columns to add up.
    pub(crate) fn new(format: &'a CopyFormat, view: &'a Latest, summed: &'a [String]) -> Self {
        let place_of = |name: &str| {
            format.schema.columns.iter().position(|column| *column.catalog_name == *name)
        };
        Self {
            format,
            key: view.key.iter().filter_map(|name| place_of(name)).collect(),
            order: place_of(FileColumn::Order.name()),
            deleted_when: view
                .deleted_when
                .iter()
                .filter_map(|(name, values)| Some((place_of(name)?, &values[..])))
                .collect(),
            summed,
            by_key: HashMap::default(),
            spellings: HashMap::default(),
            keyless: HashMap::default(),
            files: Vec::new(),
        }
    }

    pub(crate) fn start_file(&mut self, source: &Source) -> TalliedFile {
        self.files.push(LatestOfFile {
            sums: vec![Sum::default(); self.summed.len()],
            ..LatestOfFile::default()
        });
        TalliedFile {
            projection: Projection::new(self.format, source),
            places: self.summed.iter().map(|name| source.place_of(name)).collect(),
            mark: source.mark(),
        }
    }

    pub(crate) fn add(&mut self, file: &mut TalliedFile, row: &Row) {
        let cells = file.projection.shown(row, self.format.schema.columns.len());
        let is_a_deletion = !self.deleted_when.is_empty()
            && self.deleted_when.iter().all(|(at, values)| {
                values
                    .iter()
                    .any(|value| value.trim().to_lowercase() == cells[*at].trim().to_lowercase())
            });
        let version = Version {
            file: self.files.len() - 1,
            order: self.order.map(|at| cells[at].as_str().into()).unwrap_or_default(),
            amounts: (!is_a_deletion).then(|| file.amounts(row)),
        };
        let key = Vec::from_iter(self.key.iter().map(|&at| cells[at].as_str()));
        // Rows with no key are not versions of one another.
        if key.iter().all(|part| part.is_empty()) {
            let own_cells = cells
                .iter()
                .zip(&self.format.schema.columns)
                .filter(|(_, column)| column.origin == Origin::File);
            let hash = xxh3_64(
                Vec::from_iter(own_cells.map(|(cell, _)| cell.as_str())).join("\0").as_bytes(),
            );
            if *self.keyless.entry(hash).or_insert(version.file) != version.file {
                self.note(KeyFault::KeylessAgain, row);
            }
            return count(&mut self.files, &version);
        }
        let key = key.join("\0");
        let hash = xxh3_128(key.as_bytes());
        let folded = xxh3_64(key.to_lowercase().replace(char::is_whitespace, "").as_bytes());
        if *self.spellings.entry(folded).or_insert(hash as u64) != hash as u64 {
            self.note(KeyFault::Respelt, row);
        }
        let earlier = self.by_key.get(&hash);
        let is_later = earlier.is_none_or(|earlier| earlier.order <= version.order);
        // A deletion and the row that it undoes may well share a file.
        let is_a_twin = earlier.is_some_and(|earlier| {
            earlier.file == version.file && earlier.amounts.is_some() && !is_a_deletion
        });
        if is_a_twin && self.format.latest_by.is_none() {
            self.note(KeyFault::Repeated, row);
        }
        if is_later {
            self.by_key.insert(hash, version);
        }
    }

    fn note(&mut self, fault: KeyFault, row: &Row) {
        if let Some(file) = self.files.last_mut() {
            file.faults.entry(fault).or_insert(row.line);
        }
    }

    /// One for each file.
    pub(crate) fn finish(mut self) -> Vec<LatestOfFile> {
        self.by_key.values().for_each(|version| count(&mut self.files, version));
        self.files
    }
}

impl TalliedFile {
    fn amounts(&self, row: &Row) -> Box<[Sum]> {
        let values = self
            .places
            .iter()
            .map(|&place| Some(Value::read(row.get(place?)?, row.known(place?), self.mark)));
        values
            .map(|value| {
                value.and_then(|value| value.number().copied()).map(Sum::of).unwrap_or_default()
            })
            .collect()
    }
}

fn count(files: &mut [LatestOfFile], version: &Version) {
    let Some(amounts) = &version.amounts else { return };
    let file = &mut files[version.file];
    file.rows += 1;
    file.sums.iter_mut().zip(amounts).for_each(|(sum, amount)| *sum = sum.plus(*amount));
}
