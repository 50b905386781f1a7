//! A run of rows that comes twice in one file, as where a block was pasted in again.

use std::collections::BTreeMap;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::interface::{Check, CheckContext, DataRow, FileSummary, FinalShape, Outcome, RowCheck};
use super::seen_hashes::SeenHashes;
use crate::problem::{At, kinds};
use crate::types::{Value, names_a_code};

pub(super) const CHECK: Check = Check { kinds: KINDS, start };

kinds! {
    REPEATED_ROWS: Doubt(Safe),
        "From {line} on, a run of rows comes for a second time, so a sum would count them twice.",
        "Delete one of the two copies, and upload the file again.";
}

const FEWEST_ROWS: usize = 5;
/// The lines of one invoice or one day may well come twice.
const FEWEST_OCCASIONS: usize = 3;
/// A larger file keeps a sample that goes by each row's hash, so both copies of a row are in it or
/// neither is.
const ROWS_KEPT: usize = 900_000;

#[derive(Default)]
struct RepeatedRows {
    are_references: Vec<bool>,
    hashes: SeenHashes,
    /// A row is kept if its hash has none of these bits.
    unsampled: u64,
    run: Option<Run>,
    found: Option<At>,
}

/// Rows that so far repeat those that start some way before them.
struct Run {
    start: At,
    distance: usize,
    rows: HashSet<u64>,
    /// The different values of each column of dates, times or references.
    occasions: BTreeMap<usize, HashSet<u64>>,
}

fn start<'a>(context: &CheckContext<'a, '_>) -> Option<Box<dyn RowCheck + 'a>> {
    let names = context.header.names.iter();
    let are_references = names.map(|name| names_a_code(name) && !name.ends_with("code")).collect();
    Some(Box::new(RepeatedRows { are_references, ..RepeatedRows::default() }))
}

impl RowCheck for RepeatedRows {
    fn row(&mut self, data: &DataRow) {
        let hash = xxh3_64(data.row.raw.as_bytes());
        if hash & self.unsampled == 0 && self.found.is_none() {
            self.add(hash, data);
        }
    }

    fn finish(self: Box<Self>, _: &FinalShape, _: &mut FileSummary) -> Outcome {
        Outcome::of(self.found.map(|at| REPEATED_ROWS.at(at)))
    }
}

impl RepeatedRows {
    #[inline(never)]
    fn add(&mut self, hash: u64, data: &DataRow) {
        let place = self.hashes.in_order().len();
        let first = self.hashes.push(hash);
        self.run.take_if(|run| self.hashes.in_order()[place - run.distance] != hash);
        if self.run.is_none()
            && let Some(first) = first
        {
            self.run = Some(Run {
                start: data.at,
                distance: place - first,
                rows: HashSet::default(),
                occasions: BTreeMap::new(),
            });
        }
        if let Some(run) = &mut self.run {
            run.add(hash, data, &self.are_references);
            self.found = run.is_convincing().then_some(run.start);
        }
        if place + 1 == ROWS_KEPT {
            self.thin_out();
        }
    }

    fn thin_out(&mut self) {
        self.unsampled = self.unsampled << 2 | 3;
        let kept = self.hashes.in_order().iter().filter(|hash| *hash & self.unsampled == 0);
        // One row that fills the file would otherwise fill the sample too.
        self.hashes = kept.copied().take(ROWS_KEPT / 2).collect();
        self.run = None;
    }
}

impl Run {
    fn add(&mut self, hash: u64, data: &DataRow, are_references: &[bool]) {
        self.rows.insert(hash);
        for (at, (cell, value)) in data.row.cells().zip(data.values).enumerate() {
            let is_a_reference = are_references.get(at) == Some(&true) && !value.is_nothing();
            if is_a_reference || matches!(value, Value::Moment(_) | Value::Time(_)) {
                self.occasions.entry(at).or_default().insert(xxh3_64(cell.as_bytes()));
            }
        }
    }

    fn is_convincing(&self) -> bool {
        self.rows.len() >= FEWEST_ROWS
            && self.occasions.values().any(|distinct| distinct.len() >= FEWEST_OCCASIONS)
    }
}
