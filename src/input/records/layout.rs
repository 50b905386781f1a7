//! What the spool holds for a file of records: a line for each, with `CELL_END` after each cell.
//! No value has either line end in it, so nothing is quoted.

use super::RecordPlace;
use crate::types::OwnType;

pub(super) const CELL_END: u8 = b'\r';
pub(super) const ROW_END: u8 = b'\n';

/// Known only once the whole file has been read.
#[derive(Debug)]
pub(crate) struct RecordLayout {
    pub(super) columns: Vec<RecordColumn>,
    pub(super) place: RecordPlace,
}

#[derive(Debug)]
pub(super) struct RecordColumn {
    /// The keys that lead to it.
    pub path: Vec<String>,
    /// Its position in a line, which may stop short of it.
    pub cell: usize,
    pub own_type: Option<OwnType>,
}
