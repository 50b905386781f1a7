//! Signs that a file may have totals, cheap enough to gather from every row.

use super::label::{is_other_word_for_total, label};
use crate::input::row::Row;
use crate::types::Value;

/// Above this, a few gaps are not reason enough to read a file twice.
const LARGE_FILE_ROWS: u64 = 100_000;

#[derive(Default)]
pub(super) struct Clues {
    rows: u64,
    has_label: bool,
    /// Whether the text round the current row has no word for a total.
    pub rules_out_labels: bool,
    /// The empty cells of each column.
    gaps: Vec<u64>,
    /// The rows that are at least half empty.
    hollow_rows: u64,
}

impl Clues {
    pub(super) fn new(width: usize) -> Self {
        Self { gaps: vec![0; width], ..Self::default() }
    }

    #[inline]
    pub(super) fn add(&mut self, row: &Row, first: &str, values: &[Value]) {
        self.rows += 1;
        if !self.has_label && (!self.rules_out_labels || is_other_word_for_total(first)) {
            self.has_label = label(row).is_some();
        }
        let mut filled = values.len().min(self.gaps.len());
        for (gaps, _) in
            self.gaps.iter_mut().zip(values).filter(|(_, value)| matches!(value, Value::Empty))
        {
            *gaps += 1;
            filled -= 1;
        }
        self.gaps.iter_mut().skip(row.len()).for_each(|gaps| *gaps += 1);
        self.hollow_rows += u64::from(filled * 2 <= self.gaps.len());
    }

    /// If the arithmetic is worth checking: for each column, whether it is filled often enough for
    /// a gap to tell.
    pub(super) fn telling_columns(&self) -> Option<Vec<bool>> {
        let telling: Vec<bool> = self
            .gaps
            .iter()
            .map(|&gaps| gaps > 0 && gaps + 2 <= self.rows && gaps * 3 <= self.rows * 2)
            .collect();
        let is_likely = self.rows <= LARGE_FILE_ROWS
            || self.gaps.contains(&1)
            || (1..=self.rows / 3).contains(&self.hollow_rows);
        (self.has_label || (is_likely && telling.contains(&true))).then_some(telling)
    }
}
