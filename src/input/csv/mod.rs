//! Delimited text. A sheet is turned into it, so these checks apply to workbooks too.

mod cells;
mod check;
mod decoration;
mod dialect;
mod disguise;
mod footnotes;
mod header;
mod judge;
mod reader;
#[cfg(any(test, fuzzing))]
pub(crate) mod reference;
mod repeats;
mod row_shapes;
mod sniff;
mod stacked;
#[cfg(test)]
mod tests;
mod tokens;
mod totals;

pub(crate) use dialect::DialectHints;
pub(super) use dialect::SheetColumns;
pub(crate) use judge::Judge;
pub(crate) use reader::Reader;
pub(crate) use tokens::Row;
pub(super) use tokens::{Span, is_filled};
