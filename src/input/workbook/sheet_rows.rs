//! Collects a sheet's cells into rows for the spool.

use crate::input::limits::{MAX_COLUMNS, MAX_ROW_BYTES};
use crate::input::rejections::{TOO_MANY_COLUMNS, WORKBOOK_DAMAGED, WORKBOOK_TOO_BIG};
use crate::input::row::is_filled;
use crate::input::spooled::{RowEncoder, SheetColumns};
use crate::problem::{At, Kind, Problem, Problems};
use crate::types::Known;

const EXCEL_ROWS: u32 = 1 << 20;

#[derive(Default)]
pub(super) struct SheetRows {
    pub encoder: RowEncoder,
    /// The row and column of the last cell written.
    last: Option<(u32, u32)>,
    pub columns: Option<SheetColumns>,
    pub has_data: bool,
    pub problems: Problems,
    /// The kinds already counted for the current row.
    counted: Vec<(&'static Kind, u32)>,
}

impl SheetRows {
    /// `row` counts from 0, as the library does.
    pub(super) fn note(&mut self, kind: &'static Kind, row: u32) {
        self.counted.retain(|&(_, counted)| counted == row);
        if !self.counted.contains(&(kind, row)) {
            self.counted.push((kind, row));
            self.problems.note(kind, At::Line(u64::from(row) + 1));
        }
    }

    /// Cells must come in reading order.
    pub(super) fn put(
        &mut self,
        (row, column): (u32, u32),
        text: &str,
        known: Known,
    ) -> Result<(), Problem> {
        if text.is_empty() {
            return Ok(());
        }
        if column as usize >= MAX_COLUMNS {
            return Err(TOO_MANY_COLUMNS.on_line(u64::from(row) + 1));
        }
        if self.last.is_some_and(|last| last >= (row, column)) || row >= EXCEL_ROWS {
            return Err(WORKBOOK_DAMAGED.problem());
        }
        if self.last.is_some_and(|(last_row, _)| last_row < row) {
            self.end_row();
        }
        if self.encoder.text.len() + text.len() > MAX_ROW_BYTES {
            return Err(WORKBOOK_TOO_BIG.problem());
        }
        self.last = Some((row, column));
        let column = column as usize;
        let used = self.columns.get_or_insert(SheetColumns { first: column, end: column });
        *used = SheetColumns { first: used.first.min(column), end: used.end.max(column + 1) };
        self.has_data |= is_filled(text);
        self.encoder.text.push_str(text);
        self.encoder.end_cell(column, known);
        Ok(())
    }

    /// The last row needs this too.
    pub(super) fn end_row(&mut self) {
        if let Some((row, _)) = self.last {
            self.encoder.end_row(u64::from(row) + 1);
        }
    }
}
