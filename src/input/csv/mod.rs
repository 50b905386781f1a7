//! Delimited text: from its bytes to rows of cells.

mod dialect;
mod disguise;
mod marks;
mod reader;
#[cfg(any(test, fuzzing))]
pub(crate) mod reference;
mod sniff;
#[cfg(test)]
mod tests;
mod tokens;

pub(crate) use reader::TextReader;
pub(super) use tokens::split_line;
