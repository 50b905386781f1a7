//! Reads the spool's lines back as rows.

use std::rc::Rc;

use memchr::memrchr;

use super::RecordLayout;
use super::layout::{CELL_END, ROW_END};
use crate::input::Row;
use crate::input::csv::Span;
use crate::input::marks::Marks;

pub(crate) struct RecordReader {
    layout: Rc<RecordLayout>,
    /// The start of a line whose end is still to come.
    pending: Vec<u8>,
    pub rows: u64,
}

impl RecordReader {
    pub(crate) fn new(layout: Rc<RecordLayout>) -> Self {
        Self { layout, pending: Vec::new(), rows: 0 }
    }

    /// Gives each row that is now whole to `each`.
    pub(crate) fn feed(&mut self, bytes: &[u8], each: &mut impl FnMut(&Row)) {
        let Some(last_end) = memrchr(ROW_END, bytes) else {
            return self.pending.extend_from_slice(bytes);
        };
        self.pending.extend_from_slice(&bytes[..=last_end]);
        // Only strings were written there. This check is much the quicker of the two on offer.
        let text = encoding_rs::UTF_8.decode_without_bom_handling(&self.pending).0;
        let (mut cells, mut spans) = (Vec::new(), Vec::new());
        let (mut row_start, mut cell_start) = (0, 0);
        let mut ends = Marks::new(text.as_bytes(), [CELL_END, ROW_END, CELL_END, ROW_END]);
        while let Some(end) = ends.next() {
            if text.as_bytes()[end] == CELL_END {
                cells.push(Span::in_text(cell_start, end));
            } else {
                let columns = self.layout.columns.iter();
                spans.extend(
                    columns.map(|column| cells.get(column.cell).copied().unwrap_or_default()),
                );
                self.rows += 1;
                each(&Row::of_record(self.rows, &text, row_start..end, &spans));
                cells.clear();
                spans.clear();
                row_start = end + 1;
            }
            cell_start = end + 1;
        }
        self.pending.clear();
        self.pending.extend_from_slice(&bytes[last_end + 1..]);
    }
}
