//! Is a file readable, and what does it hold? Nothing here knows about other files or about AWS.

mod archive;
mod csv;
mod delimiter;
mod error;
mod formats;
mod limits;
mod marks;
mod options;
mod privacy;
mod records;
mod remark;
mod row_reader;
mod sketch;
mod spool;
mod unpack;
mod verdict;
mod workbook;

pub(crate) use delimiter::Delimiter;
pub(crate) use error::FileError;
pub(crate) use formats::{Format, OptIns};
pub(crate) use limits::{MAX_COLUMNS, MAX_FILE_BYTES, SAMPLE_BYTES};
#[cfg(test)]
pub(crate) use options::SCANNER_VERSION;
pub(crate) use options::{HeaderRow, Quote, ReadOptions, Sheets, Totals};
pub(crate) use privacy::Privacy;
pub(crate) use records::{RecordPlace, RecordScanner, usual_places};
pub(crate) use remark::{Remark, RemarkKind, Weight};
pub(crate) use row_reader::RowReader;
pub(crate) use sketch::Sketch;
pub(crate) use spool::{Layout, Piece, Role, Unpacked};
pub(crate) use unpack::unpack;
pub(crate) use verdict::{
    Header, HeaderEvidence, Part, PartVerdict, Rejection, Scan, Settled, SheetsLeftOut, Verdict,
};

pub(crate) use self::csv::{DialectHints, Judge, Row};

#[cfg(fuzzing)]
pub(crate) use self::csv::reference::check_reading;
