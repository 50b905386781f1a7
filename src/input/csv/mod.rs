//! Delimited text. Every other format is turned into it, so these checks apply to them all.

mod check;
mod dialect;
mod disguise;
mod header;
mod marks;
mod reader;
mod sniff;
#[cfg(test)]
mod tests;
mod tokens;

pub(crate) use dialect::DialectHints;
pub(super) use dialect::SheetColumns;
pub(crate) use reader::{ReadResult, Reader};
pub(crate) use tokens::Row;
pub(super) use tokens::is_filled;
