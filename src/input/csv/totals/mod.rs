//! Rows that add up other rows.
//!
//! A total is labelled as one, or leaves empty a cell that the rows it covers fill; and one of its
//! numbers is their sum. Reading every number is slow, so the first reading only gathers [`Clues`],
//! and a second keeps a [`Ledger`] if they call for it.

mod clues;
mod label;
mod ledger;
mod tally;

pub(super) use clues::Clues;
pub(super) use label::may_have_a_label;
pub(super) use ledger::{FoundTotals, Ledger};
