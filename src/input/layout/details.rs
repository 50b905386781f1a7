//! The labelled details above a header, such as `School: Oak Primary`.

use crate::input::cells::{Row, is_filled};
use crate::naming::{column_id, shorten};

const LONGEST_LABEL: usize = 60;
const LONGEST_VALUE: usize = 1_000;

#[derive(Clone)]
pub(in crate::input) struct Detail {
    /// As a column would be known.
    pub label: String,
    pub value: String,
}

/// A value follows its label's colon, or is in the next filled cell.
pub(in crate::input) fn details_in(row: &Row) -> Vec<Detail> {
    let mut cells = row.cells().filter(|cell| is_filled(cell)).map(str::trim).take(20).peekable();
    let mut details = Vec::new();
    while let Some(cell) = cells.next() {
        let (label, value) = match cell.split_once(':').map(|(label, value)| (label, value.trim()))
        {
            Some((label, value)) if !value.is_empty() => (label, Some(value)),
            split => {
                (split.map_or(cell, |(label, _)| label), cells.next_if(|next| !next.ends_with(':')))
            }
        };
        if let Some(value) = value
            && label.len() <= LONGEST_LABEL
            && label.contains(char::is_alphabetic)
        {
            details
                .push(Detail { label: column_id(label, 0), value: shorten(value, LONGEST_VALUE) });
        }
    }
    details
}
