//! Writes a sheet's cells as CSV text, one line for each row number.

use crate::input::csv::{SheetColumns, is_filled};
use crate::input::limits::MAX_ROW_BYTES;
use crate::input::{FileError, MAX_COLUMNS, Remark, RemarkKind};

const EXCEL_ROWS: u32 = 1 << 20;

#[derive(Default)]
pub(super) struct SheetText {
    pub text: String,
    /// The last cell written.
    at: Option<(u32, u32)>,
    pub columns: Option<SheetColumns>,
    pub has_data: bool,
    pub remarks: Vec<Remark>,
    /// The kinds already counted for the current row.
    counted: Vec<(RemarkKind, u64)>,
}

impl SheetText {
    pub(super) fn remark(&mut self, kind: RemarkKind, line: u64) {
        self.counted.retain(|&(_, counted)| counted == line);
        if !self.counted.contains(&(kind, line)) {
            self.counted.push((kind, line));
            Remark::add(&mut self.remarks, kind, line);
        }
    }

    pub(super) fn put(&mut self, (row, column): (u32, u32), value: &str) -> Result<(), FileError> {
        let line = u64::from(row) + 1;
        if value.is_empty() {
            return Ok(());
        }
        if column as usize >= MAX_COLUMNS {
            return Err(FileError::TooManyColumns { line });
        }

        if value.len() > MAX_ROW_BYTES {
            return Err(FileError::WorkbookTooBig);
        }
        if self.at.is_some_and(|at| at >= (row, column)) || row >= EXCEL_ROWS {
            return Err(FileError::WorkbookDamaged);
        }
        let (last_row, last_column) = self.at.replace((row, column)).unwrap_or_default();
        self.text.extend((last_row..row).map(|_| '\n'));
        self.text.extend((if row == last_row { last_column } else { 0 }..column).map(|_| ','));
        let (first, end) = (column as usize, column as usize + 1);
        let used = self.columns.get_or_insert(SheetColumns { first, end });
        *used = SheetColumns { first: used.first.min(first), end: used.end.max(end) };
        self.has_data |= is_filled(value);
        if value.contains(['\r', '\n']) {
            self.remark(RemarkKind::LineBreak, line);
        }
        if value.contains([',', '"', '\r', '\n']) {
            let value = value.replace("\r\n", " ").replace(['\r', '\n'], " ").replace('"', "\"\"");
            self.text.extend(["\"", &value, "\""]);
        } else {
            self.text.push_str(value);
        }
        Ok(())
    }
}
