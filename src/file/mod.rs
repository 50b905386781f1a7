//! Is a file readable, and what does it hold? Nothing here knows about other files or about AWS.

mod cell;
mod check;
mod header;
mod kind;
mod marks;
mod options;
mod problem;
mod reader;
mod remark;
mod rewrite;
mod sniff;
#[cfg(test)]
mod tests;
mod tokens;
pub(crate) mod types;
mod unpack;
mod verdict;
mod workbook;

pub(crate) use kind::{Format, Kind, stem};
#[cfg(test)]
pub(crate) use options::SCANNER_VERSION;
pub(crate) use options::{Delimiter, ReadOptions, Sheets, Typing};
pub(crate) use problem::{Problem, listed};
pub(crate) use reader::{Reader, Reading};
pub(crate) use remark::{Remark, RemarkKind, Weight};
pub(crate) use rewrite::write_line;
pub(crate) use tokens::Row;
pub(crate) use unpack::{Piece, Unpacked, unpack};
pub(crate) use verdict::{Header, Part, Refusal, Scan, Scanned, Verdict};

/// S3 cannot copy a larger object in one request.
pub(crate) const MAX_FILE_BYTES: u64 = 5 << 30;
pub(crate) const MAX_COLUMNS: usize = 1_500;
pub(crate) const SAMPLE_BYTES: usize = 64 << 10;
const MAX_ROW_BYTES: usize = 8 << 20;
const MAX_HEADER_OFFSET: usize = 1 << 20;
const MAX_MEMBERS: usize = 1_000;
/// The workbook library holds these in memory.
const MAX_SHARED_TEXT_BYTES: u64 = 128 << 20;
