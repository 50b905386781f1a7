//! Rows that add up other rows.
//!
//! A total is labelled as one, or leaves empty a cell that the rows it covers fill; and one of its
//! numbers is their sum. The first reading only gathers clues, and a second keeps a ledger if
//! they call for it.

mod check;
mod clues;
mod label;
mod ledger;
mod tally;

pub(super) use check::CHECK;
pub(in crate::input) use check::KINDS;
