//! What would make a sum wrong although each file was read correctly.

mod key_zeros;
mod lateness;
mod list;
mod neighbours;
mod overlap;
mod overwrites;
mod pairing;
mod summaries;
mod sums;
mod units;

pub(super) use lateness::{marker_overdue, overdue};
pub(super) use list::doubts_across_files;
pub(super) use neighbours::odd_files;
pub(crate) use overlap::Pair;
pub(super) use overlap::overlaps;
pub(super) use overwrites::overwrites;
pub(crate) use pairing::WantedValues;
pub(super) use pairing::ask_about_headings;
pub(super) use summaries::summaries;
pub(super) use sums::{check_sums, note_on_missing_sums};
