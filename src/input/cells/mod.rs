//! Rows, headers, limits and kinds of problem, which every stage of reading shares. It uses no other
//! folder of `input/`.

mod delimiter;
mod figures;
mod header;
mod key_hashes;
mod limits;
mod names;
pub(crate) mod rejections;
pub(crate) mod remarks;
mod row;

pub(crate) use delimiter::Delimiter;
pub(crate) use figures::{Amounts, Content, Figures, most_sums_a_file};
pub(super) use figures::{Days, KeyLengths};
pub(super) use header::HeaderEvidence;
pub(crate) use header::{Header, HeaderId, SharedHeader};
pub(crate) use key_hashes::{KeyHashes, MAX_UNIQUE_VALUES};
pub(crate) use limits::{MAX_COLUMNS, MAX_FILE_BYTES, SAMPLE_BYTES};
pub(super) use limits::{
    MAX_HEADER_OFFSET, MAX_LOADED_CELLS, MAX_LOADED_TEXT_BYTES, MAX_MEMBERS, MAX_ROW_BYTES,
};
pub(crate) use names::Names;
pub(crate) use row::Row;
pub(super) use row::{Quirks, Spacing, Span, is_filled};
