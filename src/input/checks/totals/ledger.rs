//! A file's rows, as far as their arithmetic goes. Once the room for single rows is used up, ordinary
//! rows are only summed, so memory stays the same for any size of file.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::amount::{PLACES, amount_of};
use super::label::Label;
use super::signs::Signs;
use crate::input::cells::Row;
use crate::types::{NumberForm, Value};

/// Every row is kept up to this many cells, at 16 bytes each: at first, and on a closer look.
const CELLS_KEPT: usize = 200_000;
const CELLS_KEPT_ON_A_CLOSER_LOOK: usize = 3_000_000;
/// Past that, there is room for this many cells of rows that stand out.
const SPARE_CELLS: usize = 200_000;
const LONGEST_LABEL: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Empty,
    /// With the marks that could mean something else in its column.
    Amount(i64, NumberForm),
    /// Any other value, by a hash of its text.
    Other(u64, Label),
}

impl Cell {
    #[inline]
    pub(super) fn amount(self) -> i64 {
        if let Self::Amount(amount, _) = self { amount } else { 0 }
    }
}

/// One row, or a run of ordinary rows with their amounts summed.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// That of a run is the line of its last row.
    pub line: u64,
    pub rows: u64,
    is_a_run: bool,
    pub is_dated: bool,
    /// A blank row, or something else that is no data, comes just before it.
    pub follows_a_break: bool,
}

#[derive(Clone, Default)]
pub(super) struct Column {
    /// Rows that leave it empty.
    pub gaps: u64,
    pub has_shares: bool,
    /// The most places that any of its numbers has.
    places: i16,
    forms: NumberForm,
    /// Of the rows that were only summed: the largest amount, and its line.
    pub largest: (i64, u64),
    /// The sum of the run that is still open.
    pending: i64,
}

impl Column {
    /// The last place that its numbers are written to.
    pub(super) fn unit(&self) -> i64 {
        10_i64.pow((i16::from(PLACES) - self.places.clamp(0, PLACES.into())) as u32)
    }
}

pub(super) struct Ledger {
    pub columns: Vec<Column>,
    pub entries: Vec<Entry>,
    /// Those of each entry in turn.
    cells: Vec<Cell>,
    /// The short texts among them, by their hashes, so that a row in doubt can be named.
    texts: HashMap<u64, Box<str>>,
    pub rows: u64,
    pending_rows: u64,
    last_pending_line: u64,
    follows_a_break: bool,
    pub dated_rows: u64,
    room: usize,
    signs: Signs,
    /// The first row that may be a total, and that there was no room for.
    pub unchecked_from: Option<u64>,
}

impl Ledger {
    pub(super) fn new(width: usize, is_a_closer_look: bool) -> Self {
        Self {
            columns: vec![Column::default(); width.max(1)],
            entries: Vec::new(),
            cells: Vec::new(),
            texts: HashMap::default(),
            rows: 0,
            pending_rows: 0,
            last_pending_line: 0,
            follows_a_break: false,
            unchecked_from: None,
            dated_rows: 0,
            room: if is_a_closer_look { CELLS_KEPT_ON_A_CLOSER_LOOK } else { CELLS_KEPT },
            signs: Signs::default(),
        }
    }

    pub(super) fn row(&self, entry: usize) -> &[Cell] {
        &self.cells[entry * self.columns.len()..][..self.columns.len()]
    }

    pub(super) fn note_break(&mut self) {
        self.follows_a_break = true;
    }

    /// `may_have_a_label` is false if the text round the row has no word for a total.
    #[inline]
    pub(super) fn add(&mut self, row: &Row, values: &[Value], may_have_a_label: bool) {
        self.rows += 1;
        let is_dated = values.iter().any(|value| matches!(value, Value::Moment(_)));
        self.dated_rows += u64::from(is_dated);
        let mut gaps = self
            .columns
            .iter()
            .enumerate()
            .filter(|&(at, _)| matches!(values.get(at), None | Some(Value::Empty)));
        let has_a_gap = gaps.clone().any(|(_, column)| column.gaps * 2 < self.rows);
        let has_a_rare_gap = has_a_gap && gaps.any(|(_, column)| column.gaps * 100 < self.rows);
        let adds_up = self.signs.add(row, values, has_a_gap);
        if self.cells.len() < self.room {
            return self.keep(row, values, is_dated);
        }
        let has_a_label =
            may_have_a_label && row.cells().any(|cell| Label::of(cell) >= Label::Clear);
        let lacks_a_date = !is_dated && self.dated_rows * 10 >= self.rows * 9;
        let is_suspect = has_a_label || adds_up;
        let spare = if is_suspect { SPARE_CELLS } else { SPARE_CELLS / 2 };
        if (is_suspect || lacks_a_date || has_a_rare_gap) && self.cells.len() < self.room + spare {
            self.close_run();
            return self.keep(row, values, is_dated);
        }
        if is_suspect {
            self.unchecked_from.get_or_insert(row.line);
        }
        self.pending_rows += 1;
        self.last_pending_line = row.line;
        for (column, value) in self.columns.iter_mut().zip(values) {
            match value {
                Value::Empty => column.gaps += 1,
                Value::Number(number) => {
                    let amount = amount_of(number).unwrap_or(0);
                    column.pending = column.pending.wrapping_add(amount);
                    if amount.unsigned_abs() > column.largest.0.unsigned_abs() {
                        column.largest = (amount, row.line);
                    }
                }
                _ => {}
            }
        }
    }

    #[inline(never)]
    fn keep(&mut self, row: &Row, values: &[Value], is_dated: bool) {
        let follows_a_break = std::mem::take(&mut self.follows_a_break);
        self.entries.push(Entry {
            line: row.line,
            rows: 1,
            is_a_run: false,
            is_dated,
            follows_a_break,
        });
        for (at, column) in self.columns.iter_mut().enumerate() {
            let text = row.get(at).unwrap_or_default();
            self.cells.push(match values.get(at).unwrap_or(&Value::Empty) {
                Value::Empty | Value::Missing => {
                    column.gaps += 1;
                    Cell::Empty
                }
                Value::Number(number) if let Some(amount) = amount_of(number) => {
                    column.places = column.places.max(number.scale);
                    column.forms |= number.form;
                    Cell::Amount(amount, number.form & NumberForm::UNCLEAR)
                }
                value => {
                    column.has_shares |=
                        matches!(value, Value::Number(share) if share.has(NumberForm::PERCENTAGE));
                    let hash = xxh3_64(text.trim().as_bytes());
                    if *value == Value::Text && text.len() <= LONGEST_LABEL && is_worded(text) {
                        self.texts.entry(hash).or_insert_with(|| text.trim().into());
                    }
                    Cell::Other(hash, Label::of(text))
                }
            });
        }
    }

    fn close_run(&mut self) {
        let rows = std::mem::take(&mut self.pending_rows);
        if rows > 0 {
            self.entries.push(Entry {
                line: self.last_pending_line,
                rows,
                is_a_run: true,
                is_dated: true,
                follows_a_break: false,
            });
            let sums = self.columns.iter_mut().map(|column| std::mem::take(&mut column.pending));
            self.cells.extend(sums.map(|sum| Cell::Amount(sum, NumberForm::empty())));
        }
    }

    /// Ends the file. Beside `1.234.567`, `1.234` is over a thousand.
    pub(super) fn close(&mut self) {
        self.close_run();
        if let Some(run) = self.entries.iter().find(|entry| entry.is_a_run)
            && self.signs.has_a_half()
        {
            self.unchecked_from.get_or_insert(run.line.saturating_sub(run.rows));
        }
        for (cell, column) in self.cells.iter_mut().zip(self.columns.iter().cycle()) {
            if let (Cell::Amount(amount, marks), true) =
                (cell, column.forms.contains(NumberForm::OTHER_MARK))
            {
                *amount = match *marks {
                    NumberForm::UNCLEAR_POINT => amount.saturating_mul(1_000),
                    NumberForm::UNCLEAR_COMMA => *amount / 1_000,
                    _ => *amount,
                };
            }
        }
    }

    /// False for what can only be codes, such as `007`.
    pub(super) fn may_be_amounts(&self, column: usize) -> bool {
        !self.columns[column].forms.intersects(NumberForm::LEADING_ZERO | NumberForm::LIKE_AN_ID)
    }

    /// Whether the entry stands for rows that were only summed.
    pub(super) fn is_a_run(&self, entry: usize) -> bool {
        self.entries[entry].is_a_run
    }

    pub(super) fn label(&self, entry: usize) -> Label {
        let labels = self
            .row(entry)
            .iter()
            .map(|cell| if let Cell::Other(_, label) = cell { *label } else { Label::None });
        labels.fold(Label::None, |best, label| if label > best { label } else { best })
    }

    /// The entry of the row on `line`, unless that was only summed.
    pub(super) fn entry_on(&self, line: u64) -> Option<usize> {
        let at = self.entries.partition_point(|entry| entry.line < line);
        (self.entries.get(at)?.line == line && !self.is_a_run(at)).then_some(at)
    }

    /// The words in each cell of the entry that has any, with its column and how much it is like a label.
    pub(super) fn words(&self, entry: usize) -> impl Iterator<Item = (usize, &str, Label)> {
        self.row(entry).iter().enumerate().filter_map(|(at, cell)| match cell {
            Cell::Other(hash, label) => Some((at, &**self.texts.get(hash)?, *label)),
            _ => None,
        })
    }

    pub(super) fn sum(&self, column: usize, entries: impl Iterator<Item = usize>) -> i64 {
        entries.fold(0, |sum, entry| sum.wrapping_add(self.row(entry)[column].amount()))
    }
}

/// What a column is to the arithmetic.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A sum here is evidence.
    Amount,
    /// Numbers that could as well be years or references. Only a clear label makes their sum count.
    Number,
    /// Dates, references and names, which tell one record from another.
    Identity,
}

/// Whether a text is words, rather than a reference such as `R1042`.
fn is_worded(text: &str) -> bool {
    text.contains(' ') || !text.contains(|letter: char| letter.is_ascii_digit())
}
