//! The rows of sheets and records, which wait in the spool until their columns are known.

mod encoding;
mod reader;

pub(super) use encoding::RowEncoder;
pub(crate) use reader::{SheetColumns, SheetLayout, SpooledReader};
