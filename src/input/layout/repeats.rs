//! Finds the header again among the rows, as where two exports were joined.

use std::collections::HashSet;

use crate::input::cells::{Header, Row};
use crate::types::Value;

pub(in crate::input) enum Repeat {
    Exact,
    /// Most of the headings, but reworded or in another order.
    Altered,
}

#[derive(Default)]
pub(in crate::input) struct HeaderRepeats {
    headings: Vec<String>,
    lowercase: HashSet<String>,
    /// The [`bit`] of each heading, which rules out nearly every row by its first cell.
    bits: [u64; 4],
}

#[inline]
fn bit(cell: &str) -> (usize, u64) {
    let bytes = cell.trim_ascii().as_bytes();
    let [first, last] =
        [bytes.first(), bytes.last()].map(|byte| usize::from(byte.map_or(0, |byte| byte | 0x20)));
    let hash = first * 31 + last * 7 + bytes.len() * 67;
    (hash / 64 % 4, 1 << (hash % 64))
}

impl HeaderRepeats {
    pub(in crate::input) fn new(headings: &[String]) -> Self {
        let mut repeats = Self {
            headings: headings.iter().map(|heading| heading.trim().to_owned()).collect(),
            ..Self::default()
        };
        for heading in headings.iter().filter(|heading| !heading.trim().is_empty()) {
            let (word, bit) = bit(heading);
            repeats.bits[word] |= bit;
            repeats.lowercase.insert(heading.trim().to_lowercase());
        }
        repeats
    }

    /// `first` is the row's first filled cell.
    #[inline]
    pub(in crate::input) fn find(&self, row: &Row, first: &str) -> Option<Repeat> {
        let (word, bit) = bit(first);
        if self.bits[word] & bit == 0 { None } else { self.compare(row, first) }
    }

    #[inline(never)]
    fn compare(&self, row: &Row, first: &str) -> Option<Repeat> {
        if !self.headings.iter().any(|heading| heading.eq_ignore_ascii_case(first.trim())) {
            return None;
        }
        let cells = row.cells().map(str::trim).chain(std::iter::repeat(""));
        if row.extent() <= self.headings.len()
            && cells.zip(&self.headings).all(|(cell, heading)| cell.replace('\n', " ") == *heading)
        {
            return Some(Repeat::Exact);
        }
        let in_this_row: HashSet<String> =
            row.cells().map(|cell| cell.trim().to_lowercase()).collect();
        // Years and other numbers head columns, but fill them too.
        let shared = in_this_row
            .intersection(&self.lowercase)
            .filter(|heading| Value::of(heading).number().is_none())
            .count();
        (shared >= 2 && shared * 2 >= self.lowercase.len()).then_some(Repeat::Altered)
    }
}

/// Whether the first few headings come again further right, as where a list goes on in a second block.
pub(in crate::input) fn is_side_by_side(header: &Header) -> bool {
    let filled = header.headings.iter().map(|heading| heading.trim().to_lowercase());
    let headings: Vec<String> = filled.filter(|heading| !heading.is_empty()).collect();
    let second = headings.iter().skip(1).position(|heading| Some(heading) == headings.first());
    second.is_some_and(|at| at >= 1 && headings[at + 1..].starts_with(&headings[..=at]))
}
