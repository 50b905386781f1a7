//! Is a file readable, and what does it hold? Nothing here knows about other files or about AWS.

mod archive;
pub(crate) mod checks;
mod comparison;
mod csv;
mod delimiter;
mod figures;
mod first_bytes;
mod formats;
mod header;
mod judge;
mod layout;
mod limits;
mod mask_guard;
mod names;
mod options;
mod privacy;
mod reader;
mod records;
pub(crate) mod rejections;
pub(crate) mod remarks;
mod row;
mod sketch;
mod spool;
mod spooled;
mod stored_problems;
mod table;
mod traces;
mod unpack;
mod verdict;
mod workbook;

pub(crate) use delimiter::Delimiter;
pub(crate) use formats::{Format, OptIns, is_of_unknown_type};
pub(crate) use header::{Header, HeaderEvidence};
pub(crate) use judge::Judge;
pub(crate) use limits::{MAX_COLUMNS, MAX_FILE_BYTES, SAMPLE_BYTES};
#[cfg(test)]
pub(crate) use options::SCANNER_VERSION;
pub(crate) use options::{HeaderRow, Quote, ReadOptions, Sheets, Totals, UpsertColumns};
pub(crate) use privacy::Privacy;
pub(crate) use reader::{Layout, Reader};
pub(crate) use records::{RecordPlace, usual_places, with_every_list};
pub(crate) use row::Row;
pub(crate) use sketch::Sketch;
pub(crate) use spool::{Piece, Role, Unpacked};
#[cfg(test)]
pub(crate) use stored_problems::kinds_of_reading;
pub(crate) use unpack::unpack;
pub(crate) use verdict::{Part, PartVerdict, Rejection, Scan, Settled, Verdict};

#[cfg(fuzzing)]
pub(crate) use self::csv::reference::check_reading;
pub(crate) use comparison::{Comparer, Comparison, Focus, ROWS_COMPARED, Side};
pub(crate) use figures::{Amounts, Content, Figures};
pub(crate) use names::Names;
