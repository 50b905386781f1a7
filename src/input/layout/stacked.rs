//! Finds tables that are stacked in one file, and chooses among them.

use super::header::{CellKind, ColumnKinds, Contrast, SampleRow, is_heading_word};
use crate::input::cells::{Header, Row};
use crate::types::Value;

/// A bank's summary has no more rows than this.
const MAX_SUMMARY_ROWS: u64 = 8;
const MAX_TABLES: usize = 1_000;

/// Where one table is in its file.
#[derive(Clone, Default)]
pub(in crate::input) struct TableSpan {
    /// That of its title, if it has one.
    first_line: u64,
    header_line: u64,
    last_line: u64,
    rows: u64,
    first_heading: String,
    first_row: Vec<Option<CellKind>>,
    /// Whether it has values, or headings worded as such. Otherwise it may be a block of notes.
    is_convincing: bool,
    /// Its width, if only being narrow sets it apart from the table above.
    only_narrower: Option<usize>,
    headings: Vec<String>,
    /// How many of its first rows have a date and a reference, as records do and a summary does not.
    records: u64,
    /// Whether it is records with no header.
    is_of_strays: bool,
}

impl TableSpan {
    fn new(first_line: u64, header: &SampleRow) -> Self {
        let is_convincing = Contrast::of(header, &[]).named;
        let (header_line, first_heading) = (header.line, header.first().to_lowercase());
        let headings = header.filled_cells().map(str::to_lowercase).collect();
        Self { first_line, header_line, first_heading, is_convincing, headings, ..Self::default() }
    }

    fn add<'a>(&mut self, line: u64, cells: impl Iterator<Item = &'a str>) {
        if self.rows < MAX_SUMMARY_ROWS {
            self.look_at(&Vec::from_iter(cells.map(str::trim)));
        }
        self.rows += 1;
        self.last_line = line;
    }

    #[cold]
    fn look_at(&mut self, cells: &[&str]) {
        self.records += u64::from(is_a_record(cells));
        if self.rows == 0 {
            self.first_row = cells.iter().map(|cell| CellKind::of(cell)).collect();
            self.is_convincing |=
                self.first_row.iter().flatten().any(|&kind| kind != CellKind::Words);
        }
    }

    /// The table, if there is one, among the rows above the header.
    pub(in crate::input) fn among(above: &[SampleRow]) -> Option<Self> {
        let mut rows = above.iter().filter(|row| row.filled > 1 && !row.is_labelled());
        let header = rows.next()?;
        if header.has_values() && !header.has_numbered_headings() {
            return Self::without_a_header(above);
        }
        let mut table = Self::new(header.line, header);
        rows.for_each(|row| table.add(row.line, row.cells.iter().map(String::as_str)));
        // Two columns are more often details of the export, each with its label.
        let is_a_table = match header.filled {
            2 => table.rows >= 2 && Contrast::of(header, &above[1..]).says_header(),
            _ => table.rows >= 2 || (table.rows == 1 && table.is_convincing),
        };
        is_a_table.then_some(table)
    }

    /// Records that have strayed above the header, with no headings of their own.
    fn without_a_header(above: &[SampleRow]) -> Option<Self> {
        let first = above.iter().find(|row| {
            let has_an_amount = row
                .filled_cells()
                .any(|cell| Value::of(cell).number().is_some_and(|number| number.scale > 0));
            !row.is_labelled() && has_an_amount && is_a_record(&Vec::from_iter(row.filled_cells()))
        })?;
        Some(Self { is_of_strays: true, ..Self::new(first.line, first) })
    }

    /// Whether this only sums up or introduces `main`.
    fn is_summary_of(&self, main: &Self) -> bool {
        let is_small = self.rows <= MAX_SUMMARY_ROWS && self.rows * 2 <= main.rows;
        let is_unlike =
            self.first_heading != main.first_heading && self.first_row != main.first_row;
        // One such row may be a bank's account and period, unless it shares a heading with `main`.
        let shares_a_heading = self.headings.iter().any(|heading| main.headings.contains(heading));
        let has_records =
            self.is_of_strays || self.records >= 2 || (self.records == 1 && shares_a_heading);
        self.header_line < main.header_line && is_small && is_unlike && !has_records
    }
}

/// The table to read.
pub(in crate::input) struct TableChoice {
    /// `None` if it is the one that was being read.
    pub header_line: Option<u64>,
    pub end_line: u64,
    /// The header of a table whose rows are lost by this choice.
    pub lost_line: Option<u64>,
}

pub(in crate::input) struct Stack {
    above: Option<TableSpan>,
    /// The one being read, and then those under it.
    tables: Vec<TableSpan>,
    /// Where the present run of blank rows and titles began.
    break_line: Option<u64>,
}

impl Stack {
    pub(in crate::input) fn new(above: Option<TableSpan>, header: &Row) -> Self {
        let first = TableSpan::new(header.line, &SampleRow::new(header, 0, false));
        Self { above, tables: vec![TableSpan { is_convincing: true, ..first }], break_line: None }
    }

    pub(in crate::input) fn note_blank(&mut self, line: u64) {
        self.break_line.get_or_insert(line);
    }

    /// Whether `row` is still in the table that is being read.
    #[inline]
    pub(in crate::input) fn add(
        &mut self,
        row: &Row,
        extent: usize,
        header: &Header,
        kinds: &ColumnKinds,
    ) -> bool {
        if extent == 1 && header.names.len() > 1 {
            self.note_blank(row.line);
        } else if let Some(first_line) = self.break_line.take()
            && self.tables.len() < MAX_TABLES
            && let Some(table) = self.another_table(first_line, row, header, kinds)
        {
            self.tables.push(table);
        } else if let Some(table) = self.tables.last_mut() {
            table.add(row.line, row.cells());
            if table.only_narrower.is_some_and(|width| extent > width) {
                table.is_convincing = false;
            }
        }
        self.tables.len() == 1
    }

    #[cold]
    fn another_table(
        &self,
        first_line: u64,
        row: &Row,
        header: &Header,
        kinds: &ColumnKinds,
    ) -> Option<TableSpan> {
        if let Some(candidate) = heads_another_table(row, header, kinds) {
            return Some(TableSpan::new(first_line, &candidate));
        }
        let candidate = SampleRow::new(row, 0, true);
        let is_under_a_summary =
            matches!(&self.tables[..], [only] if (1..=MAX_SUMMARY_ROWS).contains(&only.rows));
        let is_narrower = candidate.filled >= 2
            && candidate.filled == candidate.extent()
            && candidate.extent() + 2 <= header.names.len();
        let is_words = !candidate.has_values() && !candidate.is_labelled();
        (is_under_a_summary && is_narrower && is_words).then(|| TableSpan {
            only_narrower: Some(candidate.extent()),
            ..TableSpan::new(first_line, &candidate)
        })
    }

    /// `None` if the file had no other table, and so was read as it should be.
    pub(in crate::input) fn choose(self, may_move: bool) -> Option<TableChoice> {
        let read_line = self.tables.first()?.header_line;
        let was_cut_short = self.tables.len() > 1;
        let real = self.tables.into_iter().filter(|table| {
            table.header_line == read_line || (table.rows > 0 && table.is_convincing)
        });
        let tables: Vec<TableSpan> = self.above.into_iter().chain(real).collect();
        let candidates = tables
            .iter()
            .enumerate()
            .filter(|(_, table)| may_move || table.header_line == read_line);
        let (at, main) = candidates.rev().max_by_key(|(_, table)| table.rows)?;
        let lost = tables
            .iter()
            .find(|table| table.header_line != main.header_line && !table.is_summary_of(main));
        let choice = TableChoice {
            header_line: Some(main.header_line).filter(|&line| line != read_line),
            end_line: match tables.get(at + 1) {
                Some(_) if main.header_line < read_line => main.last_line + 1,
                Some(next) => next.first_line,
                None => u64::MAX,
            },
            lost_line: lost.map(|table| table.header_line),
        };
        (was_cut_short || lost.is_some()).then_some(choice)
    }
}

/// For a row after a gap. One word among numbers, such as `waived`, is not enough.
#[cold]
fn heads_another_table(row: &Row, header: &Header, kinds: &ColumnKinds) -> Option<SampleRow> {
    let candidate = SampleRow::new(row, 0, true);
    if candidate.filled < 2
        || candidate.is_labelled()
        || (candidate.has_values() && !candidate.has_numbered_headings())
    {
        return None;
    }
    let starts_alike = header
        .headings
        .iter()
        .next()
        .is_some_and(|heading| heading.trim().eq_ignore_ascii_case(candidate.first()));
    let misfits = kinds.misfits(row.cells());
    let is_wider = candidate.extent() > header.names.len() && !candidate.reads_as_prose;
    let is_worded_so = Contrast::of(&candidate, &[]).named
        || (misfits > 0 && candidate.filled_cells().any(is_heading_word));
    let is_unlike = misfits >= 2 && !candidate.has_repeats();
    (starts_alike || is_wider || is_worded_so || is_unlike).then_some(candidate)
}

/// Whether a row has a day, and beside it a reference such as `I17` or `20417`.
fn is_a_record(cells: &[&str]) -> bool {
    let is_dated = cells.iter().any(|cell| matches!(Value::of(cell), Value::Moment(_)));
    let mut references = cells.iter().filter(|cell| match CellKind::of(cell) {
        Some(CellKind::Code) => true,
        Some(CellKind::Number) => {
            cell.len() >= 4 && cell.bytes().all(|byte| byte.is_ascii_digit()) && cells.len() > 2
        }
        _ => false,
    });
    is_dated && references.next().is_some()
}
