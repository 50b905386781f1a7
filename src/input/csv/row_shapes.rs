//! Whether the rows have the header's shape. A lost or added separator, a stray quote and a broken
//! line all show here.

use super::header::ColumnKinds;
use super::tokens::{Row, split_line};
use crate::input::{Delimiter, Header, Remark, RemarkKind};

/// Holding a row against its columns is slow, and a file with this many short rows that fit has
/// shown its habit.
const SHORT_ROWS_EXAMINED: u64 = 5_000;
/// With this many rows, a last column that none of them reaches is not just unused.
const ROWS_THAT_SHOW_THE_WIDTH: u64 = 8;

/// Some rows: where the first is, and how many there are.
#[derive(Clone, Copy, Default)]
struct Found {
    line: u64,
    count: u64,
}

impl Found {
    #[inline]
    fn add(&mut self, line: u64) {
        self.line = if self.count == 0 { line } else { self.line };
        self.count += 1;
    }

    fn remark(self, kind: RemarkKind) -> Option<Remark> {
        (self.count > 0).then_some(Remark { kind, line: self.line, count: self.count })
    }
}

#[derive(Default)]
pub(super) struct RowShapes {
    rows: u64,
    short: Found,
    short_misfits: Found,
    most_cells: usize,
    widest: Found,
}

impl RowShapes {
    /// `width` is the number of columns.
    #[inline]
    pub(super) fn add(&mut self, row: &Row, width: usize, kinds: &ColumnKinds) {
        self.rows += 1;
        if row.len() < width {
            self.short.add(row.line);
            if self.short.count <= SHORT_ROWS_EXAMINED && kinds.misfits(row.cells()) > 0 {
                self.short_misfits.add(row.line);
            }
        }
        if row.len() > self.most_cells {
            (self.most_cells, self.widest) = (row.len(), Found::default());
        }
        if row.len() == self.most_cells {
            self.widest.add(row.line);
        }
    }

    /// `header_len` counts the empty cells at the end of the header too.
    pub(super) fn remarks(
        &self,
        header: &Header,
        header_line: u64,
        header_len: usize,
        has_masks: bool,
    ) -> impl Iterator<Item = Remark> {
        let Self { rows, short, short_misfits, most_cells, widest } = *self;
        let has_a_gap = header.headings.iter().any(|heading| heading.trim().is_empty());
        let is_never_filled = short.count == rows && rows > 0 && header_line > 0;
        let is_rare = short.count * 2 < rows && (short.count <= 2 || short.count * 10 <= rows);
        let about_short_rows = match () {
            () if is_never_filled && (has_a_gap || rows >= ROWS_THAT_SHOW_THE_WIDTH) => {
                Some(Remark { kind: RemarkKind::HeaderTooWide, line: header_line, count: 1 })
            }
            () if is_rare => short.remark(RemarkKind::ShortRow),
            () => short_misfits
                .remark(RemarkKind::ShortRow)
                .or(short.remark(RemarkKind::OptionalCells)),
        };
        // Excel pads rows with empty cells in blocks, so only a few wide rows are suspect.
        let are_few = widest.count < rows && widest.count <= (rows / 10).max(1);
        let could_shift_a_mask = has_masks && (widest.count < rows || rows == 1);
        let stand_out = most_cells > header_len && (are_few || could_shift_a_mask);
        about_short_rows.into_iter().chain(widest.remark(RemarkKind::WideRow).filter(|_| stand_out))
    }
}

/// Two stray quotes make valid CSV, but then the lines inside the "value" are like rows.
pub(super) fn seems_to_swallow_rows(
    row: &Row,
    width: usize,
    delimiter: Delimiter,
    kinds: &ColumnKinds,
) -> bool {
    let mut rest = Some(row.raw);
    let lines = std::iter::from_fn(|| {
        let text = rest?;
        let split = split_line(text);
        rest = split.map(|(_, after)| after);
        Some(split.map_or(text, |(line, _)| line))
    });
    let lines: Vec<Vec<&str>> = lines
        .filter(|line| !line.is_empty())
        .take(100)
        .map(|line| {
            line.split(delimiter.as_str())
                .take(width + 1)
                .map(|cell| cell.trim_matches('"'))
                .collect()
        })
        .collect();
    let mut later = lines.iter().skip(1).filter(|cells| cells.len() == width);
    // A sentence has a space after each comma, and an export does not.
    let all_have_the_shape = lines.len() > 1
        && lines.iter().all(|cells| {
            cells.len() == width && !cells.iter().skip(1).any(|cell| cell.starts_with(' '))
        });
    let one_has_the_values = later.any(|cells| {
        // The last cell holds the stray quote, and may be unlike its column.
        let leading = cells.iter().copied().take(width.saturating_sub(1).max(1));
        kinds.fitting_values(leading.clone()) > 0
            && kinds.misfits(leading) == 0
            && lines[0].len() == width
    });
    one_has_the_values
        || (all_have_the_shape
            && (width >= 3 || (width == 2 && lines.len() > 2) || delimiter != Delimiter::COMMA))
}

/// `1, "Lee, Ann"` or `1"Lee, Ann"`, where what comes before the quote keeps it from opening a
/// value. An inch mark has a space or nothing after it.
pub(super) fn splits_a_quoted_value(row: &Row) -> bool {
    let mut round_one_quote = row
        .cells()
        .filter_map(|cell| cell.split_once('"').filter(|(_, after)| !after.contains('"')));
    round_one_quote.any(|(_, after)| after.starts_with(|c: char| !c.is_whitespace()))
        && round_one_quote.any(|(_, after)| after.trim().is_empty())
}
