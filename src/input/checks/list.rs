//! The one list of checks.

use super::interface::{Check, CheckContext, RowCheck};
use super::{
    column_profiles, garbled_text, masked_heading, personal, receipt, repeated_rows, row_sample,
    row_shapes, ruined_numbers, stray_quotes, totals,
};
use crate::problem::Kind;

static CHECKS: &[Check] = &[
    row_shapes::CHECK,
    stray_quotes::CHECK,
    ruined_numbers::CHECK,
    garbled_text::CHECK,
    personal::CHECK,
    masked_heading::CHECK,
    // Each of these goes by what those before it have found.
    receipt::CHECK,
    totals::CHECK,
    repeated_rows::CHECK,
    row_sample::CHECK,
    column_profiles::CHECK,
];

/// Those that have something to do in this file.
pub(in crate::input) fn start_checks<'a>(
    context: &CheckContext<'a, '_>,
) -> Vec<Box<dyn RowCheck + 'a>> {
    CHECKS.iter().filter_map(|check| (check.start)(context)).collect()
}

/// Every kind of problem that a check can find.
pub(in crate::input) fn check_kinds() -> impl Iterator<Item = &'static Kind> + Clone {
    CHECKS.iter().flat_map(|check| check.kinds).copied()
}
