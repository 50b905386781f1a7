//! What is looked for in the rows of every file, whatever its format. A new check is one file here,
//! and one line in `list.rs`.

mod excel_errors;
pub(crate) mod garbled_text;
mod group_labels;
mod half_converted_dates;
mod interface;
mod list;
mod masked_fields;
mod masked_heading;
mod overlap_signs;
mod personal_values;
mod repeated_rows;
mod row_sample;
mod row_shapes;
mod ruined_numbers;
mod rules;
mod seen_hashes;
mod sketch;
pub(crate) mod stray_quotes;
mod summary;
mod table_beside;
pub(crate) mod totals;
mod unlisted_columns;
mod unused_rows;
mod upserts;

pub(crate) use garbled_text::{GARBLED_TEXT, SAVED_AS_UTF_8};
pub(super) use interface::{
    Check, CheckContext, DataRow, FileSummary, FinalShape, Outcome, RowCheck,
};
pub(super) use list::{OF_TEXT, OF_VALUES, check_kinds};
pub(crate) use overlap_signs::FEWEST_THINGS;
pub(super) use overlap_signs::OverlapSigns;
pub(crate) use rules::{RULE_BROKEN, TOO_MANY_UNIQUE_VALUES};
pub(crate) use sketch::Sketch;
pub(super) use sketch::hash_value;
