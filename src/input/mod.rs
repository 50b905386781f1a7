//! Is a file readable, and what does it hold? Nothing here knows about other files or about AWS.
//!
//! Each folder may use only those under it:
//!
//! - `read/` runs the three below over one file, and gives the verdict.
//! - `checks/` turns rows into findings.
//! - `layout/` turns cells into a header and rows.
//! - `formats/` turns bytes into cells.
//! - `plan/` says how a file is to be read.
//! - `cells/` has the rows, headers, limits and problems that they all share.

pub(crate) mod cells;
pub(crate) mod checks;
mod formats;
mod layout;
mod plan;
mod read;

pub(crate) use cells::most_sums_a_file;
pub(crate) use cells::{
    Amounts, Content, Delimiter, Figures, Header, HeaderId, KeyHashes, MAX_COLUMNS, MAX_FILE_BYTES,
    MAX_UNIQUE_VALUES, Names, Row, SAMPLE_BYTES, SharedHeader,
};
pub(crate) use checks::{
    FEWEST_THINGS, RULE_BROKEN, SAVED_AS_UTF_8, Sketch, TOO_MANY_UNIQUE_VALUES,
};
pub(crate) use formats::{Part, unpack};
pub(crate) use formats::{Role, Unpacked, UnpackedPart};
pub(crate) use plan::{
    ColumnRules, Format, HeaderRow, OptIns, Privacy, Quote, ReadPlan, RecordPlace, RowPlan, Rules,
    SCANNER_VERSION, Sheets, Totals, Unpivot, UpsertColumns, is_of_unknown_type, usual_places,
    with_every_list,
};
#[cfg(test)]
pub(crate) use read::kinds_of_reading;
#[cfg(fuzzing)]
pub(crate) use read::reference::check_reading;
pub(crate) use read::{
    Comparer, Comparison, Focus, Judge, PartVerdict, ROWS_COMPARED, Reader, Rejection, SameThings,
    Scan, Settled, Side, Verdict, choose_sheet,
};
