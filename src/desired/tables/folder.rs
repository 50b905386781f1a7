//! The tables that a folder should have, and what its uploader should be told.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::latest_rows::WantedTally;
use super::location::Location;
use crate::desired::across_files::{Pair, WantedValues};
use crate::desired::shared::DescribedColumn;
use crate::model::problems::folder::MARKER_OVERDUE;
use crate::model::{Counts, FileReport, LastResult, LoadLog, Receipt, Source, Status, Table};
use crate::output::{CopyFormat, OutputSchema};
use crate::problem::{Effect, Problem};
use crate::settings::Settings;
use crate::types::{Sum, names_an_amount};

#[derive(Default)]
pub(crate) struct DesiredFolder {
    pub tables: Vec<DesiredTable>,
    /// In name order.
    pub files: Vec<FileReport>,
    /// Those of the folder as a whole.
    pub problems: Vec<Problem>,
    /// What the next pass is to know of each file, by its id.
    pub results: BTreeMap<String, LastResult>,
    pub wanted: WantedReadings,
    /// What has been loaded and when, up to and including this pass.
    pub loads: LoadLog,
    pub has_masks: bool,
    /// Whether a marker releases its files, which must then reach the table together.
    pub comes_in_batches: bool,
}

/// The further readings of files that a desired folder goes by, or would if they had been made.
#[derive(Default)]
pub(crate) struct WantedReadings {
    /// The files to compare row by row.
    pub pairs: Vec<Pair>,
    /// The columns whose first values show whether a heading was reworded.
    pub first_values: Vec<WantedValues>,
    /// The tables whose latest rows are to be counted.
    pub tallies: Vec<WantedTally>,
}

/// What the stages make of some of a folder's files.
#[derive(Default)]
pub(in crate::desired) struct Assembled {
    pub tables: Vec<DesiredTable>,
    pub files: Vec<FileReport>,
    pub problems: Vec<Problem>,
    pub results: BTreeMap<String, LastResult>,
    pub wanted: WantedReadings,
}

impl Assembled {
    pub(in crate::desired) fn append(&mut self, mut other: Self) {
        self.tables.append(&mut other.tables);
        self.files.append(&mut other.files);
        self.problems.append(&mut other.problems);
        self.results.append(&mut other.results);
        self.wanted.pairs.append(&mut other.wanted.pairs);
        self.wanted.first_values.append(&mut other.wanted.first_values);
        self.wanted.tallies.append(&mut other.wanted.tallies);
    }
}

pub(crate) struct DesiredTable {
    /// Complete but for its location, which depends on what the mirror holds.
    pub definition: Table,
    pub typed: Option<TypedTable>,
    pub history: Option<TypedTable>,
    pub views: Vec<Table>,
    pub columns: Vec<DescribedColumn>,
    pub counts: Counts,
    pub rows: Rows,
    pub location: Location,
    /// Whether it has upserts, and is too large for its receipt to count each key once.
    pub counts_every_version: bool,
}

pub(crate) struct TypedTable {
    pub definition: Table,
    pub location: Location,
    /// `None` while it is frozen.
    pub format: Option<Rc<CopyFormat>>,
}

pub(crate) enum Rows {
    /// Those of these files, oldest first.
    From { format: Rc<CopyFormat>, sources: Vec<Rc<Source>> },
    /// Whatever the table had before the settings got a mistake.
    Frozen,
}

impl DesiredTable {
    /// Oldest first. A frozen table has none.
    pub(crate) fn sources(&self) -> &[Rc<Source>] {
        match &self.rows {
            Rows::From { sources, .. } => sources,
            Rows::Frozen => &[],
        }
    }

    /// The tally that its receipt needs under upserts.
    pub(super) fn wanted_tally(&self, settings: &Settings) -> Option<WantedTally> {
        let Rows::From { format, sources } = &self.rows else { return None };
        let format = self.typed.as_ref().and_then(|typed| typed.format.as_ref()).unwrap_or(format);
        WantedTally::of(format, sources, &self.columns, self.counts.rows, settings)
    }

    /// A frozen table has none.
    pub(crate) fn schema(&self) -> Option<&OutputSchema> {
        match &self.rows {
            Rows::From { format, .. } => Some(&format.schema),
            Rows::Frozen => None,
        }
    }

    /// The newest source that has rows to show.
    pub(crate) fn sample(&self) -> Option<(&CopyFormat, &Source)> {
        let Rows::From { format, sources } = &self.rows else { return None };
        Some((format, sources.iter().rfind(|source| source.scan.rows > 0)?))
    }

    /// The table and then its typed table, each with where its rows are.
    pub(crate) fn with_typed(&self) -> impl Iterator<Item = (&Table, &Location)> {
        let typed = self.typed.iter().map(|typed| (&typed.definition, &typed.location));
        [(&self.definition, &self.location)].into_iter().chain(typed)
    }

    /// The same two, and then the history.
    pub(crate) fn with_rows(&self) -> impl Iterator<Item = (&Table, &Location)> {
        self.with_typed()
            .chain(self.history.iter().map(|history| (&history.definition, &history.location)))
    }

    pub(in crate::desired) fn with_typed_mut(
        &mut self,
    ) -> impl Iterator<Item = (&mut Table, &mut Location)> {
        let typed = self.typed.iter_mut().map(|typed| (&mut typed.definition, &mut typed.location));
        [(&mut self.definition, &mut self.location)].into_iter().chain(typed)
    }

    /// The tables and then the views.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Table> {
        self.with_typed().map(|(table, _)| table).chain(&self.views)
    }

    /// The entry that has the columns' types, if there is one.
    pub(crate) fn types(&self) -> Option<&Table> {
        self.entries().find(|entry| entry.has_types())
    }

    /// The place of each summed column with its sum in `total`, the likeliest to be money first.
    pub(crate) fn sums_by_rank(&self, total: &Receipt) -> Vec<(usize, Sum)> {
        let mut sums = Vec::from_iter(
            self.columns
                .iter()
                .enumerate()
                .filter_map(|(at, column)| Some((at, total.sum(&column.name)?))),
        );
        sums.sort_by_key(|&(at, sum)| {
            Reverse((names_an_amount(&self.columns[at].name), sum.number().scale > 0))
        });
        sums
    }

    /// The place of the column that is most likely to be the money, given the table's `total`.
    pub(crate) fn money(&self, total: &Receipt) -> Option<usize> {
        self.sums_by_rank(total).first().map(|(at, _)| *at)
    }

    pub(in crate::desired) fn set_counts(&mut self, counts: Counts) {
        self.counts = counts;
        self.with_typed_mut().for_each(|(table, _)| table.set_counts(counts));
    }

    pub(crate) fn reads_the_folder(&self) -> bool {
        matches!(self.location, Location::Folder)
    }
}

impl DesiredFolder {
    pub(crate) fn needs_attention(&self) -> bool {
        !self.files.is_empty()
            && ((self.tables.is_empty() && !self.files.iter().any(FileReport::awaits_a_marker))
                || self.files.iter().any(FileReport::needs_attention)
                || self.problems.iter().any(Problem::needs_attention))
    }

    /// The files that bear on `table`. One that is meant for none of the tables counts against all.
    pub(crate) fn files_of<'a>(
        &'a self,
        table: Option<&'a DesiredTable>,
    ) -> impl Iterator<Item = &'a FileReport> + Clone {
        let name = table.map(|table| &table.definition.name);
        self.files.iter().filter(move |file| {
            file.table.as_ref() == name
                || self
                    .tables
                    .iter()
                    .all(|other| Some(&other.definition.name) != file.table.as_ref())
        })
    }

    /// Each file in `table` with its receipt, by their first dates. `None` while the table holds rows
    /// that no file here accounts for.
    pub(crate) fn receipts(&self, table: &DesiredTable) -> Option<Vec<(&str, &Receipt)>> {
        let in_the_table =
            self.files.iter().filter(|file| file.table.as_ref() == Some(&table.definition.name));
        let mut receipts: Vec<_> = in_the_table
            .filter_map(|file| Some((file.name.as_str(), file.receipt.as_ref()?)))
            .collect();
        receipts.sort_by_key(|(_, receipt)| (receipt.days.is_none(), receipt.days));
        (receipts.len() == table.counts.files && !receipts.is_empty()).then_some(receipts)
    }

    pub(crate) fn is_ready(&self, table: &DesiredTable) -> bool {
        !self.problems.iter().any(Problem::needs_attention)
            && !self.files_of(Some(table)).any(FileReport::needs_attention)
    }

    /// Whether files wait for a marker, and nobody has been told yet.
    pub(crate) fn is_waiting_quietly(&self) -> bool {
        self.files.iter().any(FileReport::awaits_a_marker)
            && !self.problems.iter().any(|problem| problem.is(&MARKER_OVERDUE))
    }

    /// Whether a file in a table was probably misread.
    pub(crate) fn has_doubts(&self) -> bool {
        self.files.iter().any(FileReport::may_be_misread)
    }

    pub(crate) fn has_rejections(&self) -> bool {
        self.files.iter().any(|file| file.status == Status::Rejected)
            || self.problems.iter().any(|problem| problem.effect == Effect::Blocked)
    }

    /// Each problem, with its file if it has one. Those of the whole folder come first.
    pub(crate) fn all_problems(&self) -> impl Iterator<Item = (Option<&FileReport>, &Problem)> {
        let of_files = self
            .files
            .iter()
            .flat_map(|file| file.problems.iter().map(move |problem| (Some(file), problem)));
        self.problems.iter().map(|problem| (None, problem)).chain(of_files)
    }
}
