//! Checks the arithmetic. Ordinary rows are summed as they pass, so only possible totals take
//! memory.

use super::label::{Label, label};
use super::tally::{ColumnTally, Tally};
use crate::input::row::{Row, is_filled};
use crate::types::{NumberForm, Value};

/// The columns of all the entries together, at 16 bytes each.
const MAX_CELLS: usize = 400_000;
/// How far back a total's rows may start, in earlier totals and gaps. The top of the file is always
/// tried.
const MAX_STARTS: usize = 300;

#[derive(Default)]
pub(super) struct FoundTotals {
    pub lines: Vec<u64>,
    /// Rows labelled only as totals, which are not.
    pub unproven_lines: Vec<u64>,
    /// Where there stopped being room for labelled rows.
    pub unchecked_from: Option<u64>,
}

/// A number, and the last place that it was written to.
#[derive(Clone, Copy)]
struct Amount {
    value: f64,
    unit: f64,
}

impl Amount {
    /// `None` for a percentage too, since shares of different things do not add up.
    fn of(value: &Value) -> Option<Self> {
        let number = value.number().filter(|number| !number.has(NumberForm::PERCENTAGE))?;
        Some(Self { value: number.to_f64(), unit: 0.1_f64.powi(number.scale.into()) })
    }
}

enum Entry {
    Rows(Tally),
    /// A blank row or one with no numbers, after which a group may start.
    Break,
    Candidate(Box<Candidate>),
}

struct Candidate {
    line: u64,
    label: Option<Label>,
    tally: Tally,
    /// Its numbers that are not zero, by column.
    amounts: Vec<(usize, Amount)>,
    /// The telling columns that it leaves empty.
    gaps: Vec<usize>,
    proof: Proof,
}

#[derive(PartialEq)]
enum Proof {
    None,
    /// It is labelled, and repeats the one row of its group. That counts only in a file with other
    /// totals.
    OneRow,
    /// It adds up. For a row with no label, these are its gaps that the rows it covers all fill.
    Sum(Vec<usize>),
}

pub(super) struct Ledger {
    telling: Vec<bool>,
    /// The last place that each column's numbers are rounded to.
    units: Vec<f64>,
    entries: Vec<Entry>,
    rows: u64,
    labelled_rows: u64,
    unchecked_from: Option<u64>,
}

impl Ledger {
    pub(super) fn new(telling: Vec<bool>) -> Self {
        Self {
            units: vec![1.0; telling.len()],
            telling,
            entries: Vec::new(),
            rows: 0,
            labelled_rows: 0,
            unchecked_from: None,
        }
    }

    fn cells(&self) -> usize {
        self.entries.len() * self.telling.len().max(4)
    }

    pub(super) fn note_break(&mut self) {
        if self.cells() < MAX_CELLS / 2 && !matches!(self.entries.last(), Some(Entry::Break)) {
            self.entries.push(Entry::Break);
        }
    }

    pub(super) fn add(&mut self, row: &Row, values: &[Value]) {
        let mut tally = Tally { rows: 1, ..Tally::new(self.telling.len()) };
        let (mut amounts, mut gaps, mut has_numbers) = (Vec::new(), Vec::new(), false);
        for (at, column) in tally.columns.iter_mut().enumerate() {
            let cell = row.get(at).unwrap_or_default();
            if !is_filled(cell) {
                column.gaps = 1;
                gaps.extend(self.telling[at].then_some(at));
            } else if let Some(amount) = values.get(at).and_then(Amount::of) {
                has_numbers = true;
                self.units[at] = self.units[at].min(amount.unit);
                (column.sum, column.terms) = (amount.value, u32::from(amount.value != 0.0));
                amounts.extend((amount.value != 0.0).then_some((at, amount)));
            }
        }
        let (line, label) = (row.line, label(row));
        if !has_numbers && label != Some(Label::Alone) {
            return self.note_break();
        }
        self.rows += 1;
        self.labelled_rows += u64::from(label == Some(Label::Among));
        // Half the room is kept for labelled rows.
        let has_room = self.cells() < if label.is_some() { MAX_CELLS } else { MAX_CELLS / 2 };
        if has_room && (label.is_some() || !gaps.is_empty()) {
            let candidate = Candidate { line, label, tally, amounts, gaps, proof: Proof::None };
            return self.entries.push(Entry::Candidate(Box::new(candidate)));
        }
        self.unchecked_from = self.unchecked_from.or(label.map(|_| line));
        match self.entries.last_mut() {
            Some(Entry::Rows(run)) => run.add(&tally),
            _ => self.entries.push(Entry::Rows(tally)),
        }
    }

    /// A word that most rows have, as in a meter called `Total gas`, sets none of them apart.
    fn ignore_common_labels(&mut self) {
        if self.labelled_rows * 3 <= self.rows * 2 {
            return;
        }
        for entry in &mut self.entries {
            if let Entry::Candidate(row) = entry {
                row.label = row.label.filter(|&label| label == Label::Alone);
            }
        }
        self.unchecked_from = None;
    }

    pub(super) fn finish(mut self) -> FoundTotals {
        self.ignore_common_labels();
        // Down for totals under their rows, up for those over them, and down for a grand total
        // under those.
        prove(self.entries.iter_mut(), &self.units);
        prove(self.entries.iter_mut().rev(), &self.units);
        prove(self.entries.iter_mut(), &self.units);

        let (mut all, mut proven) = (Tally::new(self.units.len()), Tally::new(self.units.len()));
        let mut candidates = Vec::new();
        for entry in &self.entries {
            match entry {
                Entry::Rows(run) => all.add(run),
                Entry::Break => {}
                Entry::Candidate(candidate) => {
                    all.add(&candidate.tally);
                    candidates.push(candidate);
                }
            }
        }
        candidates
            .iter()
            .filter(|row| row.proof != Proof::None)
            .for_each(|row| proven.add(&row.tally));
        let has_labelled_sums =
            candidates.iter().any(|row| row.label.is_some() && matches!(row.proof, Proof::Sum(_)));
        let mut found =
            FoundTotals { unchecked_from: self.unchecked_from, ..FoundTotals::default() };
        for row in candidates {
            let is_total = match &row.proof {
                Proof::None => false,
                Proof::OneRow => has_labelled_sums,
                // Where most gaps in a column are ordinary, one that comes with a sum is chance.
                Proof::Sum(gaps) => {
                    row.label.is_some()
                        || gaps.iter().any(|&at| proven.columns[at].gaps > all.columns[at].gaps / 2)
                }
            };
            if is_total {
                found.lines.push(row.line);
            } else if row.label == Some(Label::Alone) {
                found.unproven_lines.push(row.line);
            }
        }
        found
    }
}

/// Holds each candidate against the rows that come before it in `entries`, leaving other totals out
/// of the sums.
fn prove<'a>(entries: impl Iterator<Item = &'a mut Entry>, units: &[f64]) {
    let mut running = Tally::new(units.len());
    // What `running` was at each place where a group could start.
    let mut starts = vec![running.clone()];
    for entry in entries {
        let mut is_a_start = true;
        match entry {
            Entry::Break => {}
            Entry::Rows(run) => {
                running.add(run);
                is_a_start = false;
            }
            Entry::Candidate(row) => {
                if !matches!(row.proof, Proof::Sum(_)) {
                    row.seek_proof(&running, &starts, units);
                }
                if row.proof == Proof::None && row.label != Some(Label::Alone) {
                    running.add(&row.tally);
                    is_a_start = row.label.is_some();
                }
            }
        }
        if is_a_start && starts.last().is_some_and(|start| start.rows < running.rows) {
            starts.push(running.clone());
        }
    }
}

impl Candidate {
    fn seek_proof(&mut self, running: &Tally, starts: &[Tally], units: &[f64]) {
        // Among dozens of numbers, one or two will add up by chance.
        let by_chance = if self.label == Some(Label::Alone) { 0 } else { self.amounts.len() / 10 };
        for start in starts.iter().rev().take(MAX_STARTS).chain(starts.first()) {
            let rows = running.rows - start.rows;
            let mut columns =
                self.amounts.iter().map(|&(at, amount)| (at, amount, running.since(start, at)));
            if rows == 1 && self.label.is_some() && !self.amounts.is_empty() {
                if columns.all(|(_, amount, covered)| (amount.value - covered.sum).abs() < 1e-4) {
                    self.proof = Proof::OneRow;
                }
            } else if rows > 1
                && columns
                    .filter(|&(at, amount, covered)| self.is_sum(at, amount, covered, units[at]))
                    .nth(by_chance)
                    .is_some()
            {
                let gaps: Vec<usize> = self
                    .gaps
                    .iter()
                    .copied()
                    .filter(|&at| running.since(start, at).gaps == 0)
                    .collect();
                if self.label.is_some() || !gaps.is_empty() {
                    self.proof = Proof::Sum(gaps);
                    return;
                }
            }
        }
    }

    fn is_sum(&self, column: usize, amount: Amount, covered: ColumnTally, unit: f64) -> bool {
        let is_labelled = self.label.is_some();
        let counts_the_rows = covered.terms == 2
            && unit == 1.0
            && (amount.value == 3.0 || (column == 0 && !is_labelled));
        if counts_the_rows || covered.terms < if is_labelled { 1 } else { 2 } {
            return false;
        }
        // Each number may have been rounded, but their errors mostly cancel. Small numbers must be
        // exact, or any would do.
        let terms = f64::from(covered.terms);
        let rounding = (amount.unit + unit * terms.min(2.0 * terms.sqrt())) / 2.0;
        let share = if self.label == Some(Label::Alone) { 0.011 } else { 0.001 };
        let size = amount.value.abs();
        (amount.value - covered.sum).abs() <= rounding.min(size * share) + size * 1e-12
    }
}
