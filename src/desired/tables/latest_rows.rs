//! Under upserts, the receipt is that of the view of the latest rows.

use std::rc::Rc;

use super::location::copies;
use super::views::latest;
use crate::desired::shared::{DescribedColumn, Warnings};
use crate::digest::digest;
use crate::model::problems::doubts::{KEY_REPEATED, KEY_RESPELT, KEYLESS_AGAIN};
use crate::model::{Receipt, Source};
use crate::output::{CopyFormat, KeyFault, Latest, LatestOfFile};
use crate::problem::At;
use crate::settings::Settings;

/// Every upload is read again for the tally whenever one changes, so a large table goes without.
const MOST_FILES: usize = 200;
const MOST_BYTES: u64 = 128 << 20;
/// Each key holds its amounts in memory, and takes the room of three more.
const MOST_AMOUNTS: u64 = 2_000_000;

/// A table whose latest rows are to be tallied.
pub(crate) struct WantedTally {
    /// Names the result in the cache.
    pub id: String,
    pub format: Rc<CopyFormat>,
    pub view: Latest,
    /// Oldest first.
    pub sources: Vec<Rc<Source>>,
    /// The identities of the summed columns.
    pub summed: Vec<String>,
}

impl WantedTally {
    /// `None` if the table has no view of its latest rows, or is too large.
    pub(super) fn of(
        format: &Rc<CopyFormat>,
        sources: &[Rc<Source>],
        columns: &[DescribedColumn],
        rows: u64,
        settings: &Settings,
    ) -> Option<Self> {
        let view = latest(settings.combine.upsert()?, format, settings.read.typing.mark())?;
        let columns = format.schema.columns.iter().zip(columns);
        let summed = Vec::from_iter(
            columns.filter(|(_, shown)| shown.is_summed()).map(|(column, _)| column.name.clone()),
        );
        let bytes: u64 = sources.iter().map(|source| source.file.object.size).sum();
        if sources.len() > MOST_FILES
            || bytes > MOST_BYTES
            || rows * (summed.len() as u64 + 3) > MOST_AMOUNTS
        {
            return None;
        }
        let copies =
            Vec::from_iter(copies(format, sources).into_iter().map(|copy| copy.fingerprint));
        let id = digest(&(copies, &view.key, &view.deleted_when, &summed), 20);
        Some(Self { id, format: format.clone(), view, sources: sources.to_vec(), summed })
    }

    /// What `tally` has found wrong with the files' keys.
    pub(super) fn doubts(&self, tally: &[LatestOfFile]) -> Warnings {
        let mut warnings = Warnings::new();
        for (at, (file, source)) in tally.iter().zip(&self.sources).enumerate() {
            let place = if source.has_keys() { At::Record } else { At::Line };
            for (fault, &line) in &file.faults {
                let kind = match fault {
                    KeyFault::Repeated => &KEY_REPEATED,
                    KeyFault::Respelt => &KEY_RESPELT,
                    KeyFault::KeylessAgain => &KEYLESS_AGAIN,
                };
                warnings.push((at, kind.at(place(line))));
            }
        }
        warnings
    }

    /// Puts each file's part of the view in place of its whole figures.
    pub(super) fn narrow(&self, receipts: &mut [Receipt], tally: &[LatestOfFile]) {
        let columns = &self.format.schema.columns;
        let names = Vec::from_iter(
            columns
                .iter()
                .filter(|column| self.summed.contains(&column.name))
                .map(|column| &column.catalog_name),
        );
        for (receipt, file) in receipts.iter_mut().zip(tally) {
            receipt.rows = file.rows;
            for (name, sum) in &mut receipt.sums {
                let place = names.iter().position(|summed| summed.as_ref() == name.as_str());
                *sum = place.and_then(|at| file.sums.get(at)).copied().unwrap_or_default();
            }
        }
    }
}
