//! Decides what each row of a file is, and has the checks look at those that are data. Every format
//! comes through here.

use std::num::NonZeroU64;
use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64;

use super::inspection::Inspection;
use super::verdict::{Rejection, Scan, Settled, Verdict};
use crate::input::cells::rejections::{
    EMPTY_FILE, TOO_MANY_COLUMNS, TOO_MANY_VALUES, WIDER_THAN_OTHERS,
};
use crate::input::cells::remarks::{
    BLANK_ROW, DECORATION, DROPPED_ROW, FOOTNOTE, HEADER_LOOKS_LIKE_DATA, HEADER_LOOKS_LIKE_TITLE,
    HEADER_OF_SEVERAL_ROWS, LINE_BREAK, LINES_ABOVE_HEADER, NO_HEADER, OTHER_DELIMITER,
    REPEATED_HEADER, RESHAPED, SECOND_HEADER, SIDE_BY_SIDE,
};
use crate::input::cells::{
    Delimiter, Header, HeaderEvidence, MAX_COLUMNS, Row, SharedHeader, is_filled,
};
use crate::input::checks::{Check, CheckContext, FileSummary, OF_TEXT, OF_VALUES};
use crate::input::formats::RecordLayout;
use crate::input::layout::{
    Across, Footnotes, HeaderRepeats, Repeat, Reshaper, Stack, TableChoice, TableStart,
    is_decoration, is_heading_word, is_side_by_side,
};
use crate::input::plan::{HeaderRow, ReadPlan};
use crate::naming::{column_name, shorten};
use crate::problem::{At, Cure, Kind, Problem, Problems};

const ERRORS_KEPT: usize = 5;
const DROPPED_ROWS_SHOWN: usize = 10;
/// Longer than any name or comment that Glue takes.
const HEADING_BYTES_KEPT: usize = 512;

/// What one reading of a file goes by.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub plan: &'a ReadPlan,
    pub settled: &'a Settled,
    pub aim: Aim,
}

impl Pass<'_> {
    pub(super) fn usual_header(&self) -> &[String] {
        &self.settled.usual_header
    }

    /// Where the header is, as far as that is known beforehand.
    pub(super) fn header_row(&self) -> HeaderRow {
        self.settled.header_line.map_or(self.plan.rows.header_row, HeaderRow::Line)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Aim {
    Verdict,
    /// The file has its verdict, so no check is run.
    Rows,
}

/// What one reading of a file found.
pub(crate) struct ReadResult {
    pub verdict: Verdict,
    pub(super) leads: ReasonsToReread,
}

impl From<Problem> for ReadResult {
    fn from(problem: Problem) -> Self {
        Self { verdict: Err(problem.into()), leads: ReasonsToReread::default() }
    }
}

/// Reasons to read the file again.
#[derive(Default)]
pub(super) struct ReasonsToReread {
    /// It may parse better with backslashes as escapes.
    pub suspects_escapes: bool,
    pub has_escaped_quote: bool,
    pub table: Option<TableChoice>,
    pub lines_to_drop: Vec<u64>,
    pub has_decimal_commas: bool,
    pub needs_a_closer_look: bool,
    pub across: Option<Across>,
}

/// The table as the settings rearrange it. The checks of values then look at this one.
struct Reshaped<'a> {
    reshaper: Reshaper,
    header: Header,
    inspection: Inspection<'a>,
}

pub(super) struct Table<'a> {
    pass: Pass<'a>,
    start: TableStart,
    /// `None` for a sheet or for records.
    delimiter: Option<Delimiter>,
    records: Option<Rc<RecordLayout>>,
    header: Option<Header>,
    /// The cells that a row may fill.
    header_len: usize,
    /// The columns with a heading or a value so far.
    width: usize,
    dropped_rows: usize,
    repeats: HeaderRepeats,
    stack: Option<Stack>,
    footnotes: Footnotes,
    inspection: Inspection<'a>,
    reshaped: Option<Reshaped<'a>>,
    pub problems: Problems,
    errors: Vec<Problem>,
}

impl<'a> Table<'a> {
    /// For text or a sheet, whose rows are then given from `start` on.
    pub(super) fn new(pass: Pass<'a>, start: TableStart, delimiter: Option<Delimiter>) -> Self {
        Self {
            pass,
            start,
            delimiter,
            records: None,
            header: None,
            header_len: 0,
            width: 0,
            dropped_rows: 0,
            repeats: HeaderRepeats::default(),
            stack: None,
            footnotes: Footnotes::default(),
            inspection: Inspection::default(),
            reshaped: None,
            problems: Problems::default(),
            errors: Vec::new(),
        }
    }

    /// Records bring their own keys, so no row of theirs is a header, a title or a footnote.
    pub(super) fn of_records(pass: Pass<'a>, layout: Rc<RecordLayout>) -> Result<Self, Problem> {
        let paths = layout.columns.iter().map(|column| column.path.join("."));
        let headings: Vec<String> = paths.map(|path| shorten(&path, HEADING_BYTES_KEPT)).collect();
        let start = TableStart { evidence: HeaderEvidence::BeyondDoubt, ..TableStart::default() };
        let mut table = Self { records: Some(layout), ..Self::new(pass, start, None) };
        table.header_len = headings.len();
        table.width = headings.len();
        table.set_headings(headings)?;
        Ok(table)
    }

    fn header_line(&self) -> Option<u64> {
        let has_one = self.records.is_none() && !self.pass.plan.is_headerless();
        has_one.then_some(self.start.line)
    }

    fn place(&self, row: &Row) -> At {
        if self.records.is_some() { At::Record(row.line) } else { At::Line(row.line) }
    }

    /// Takes bytes that hold the text of the next rows.
    pub(super) fn look_ahead(&mut self, text: &[u8]) {
        self.inspection.look_ahead(text);
    }

    /// Gives `each` the rows that `row` puts in the table, and says whether it is data. An error ends the reading.
    #[inline]
    pub(super) fn admit(
        &mut self,
        row: &Row,
        each: &mut impl FnMut(&Row),
    ) -> Result<bool, Problem> {
        let is_data = match self.records {
            Some(_) => !self.is_dropped(row),
            None => self.is_laid_out_as_data(row, row.cells().find(|cell| is_filled(cell)))?,
        };
        if !is_data {
            return Ok(false);
        }
        let at = self.place(row);
        self.inspection.row(row, at, self.width);
        match &mut self.reshaped {
            Some(Reshaped { reshaper, inspection, .. }) => reshaper.apply(row, |row| {
                inspection.row(row, at, row.len());
                each(row);
            }),
            None => each(row),
        }
        Ok(true)
    }

    #[inline]
    fn is_laid_out_as_data(&mut self, row: &Row, first: Option<&str>) -> Result<bool, Problem> {
        if self.is_past_the_end(row) {
            return Ok(false);
        }
        let Some(first) = first else {
            self.footnotes.note_blank();
            self.stack.iter_mut().for_each(|stack| stack.note_blank(row.line));
            self.leave_gap(&BLANK_ROW, row);
            return Ok(false);
        };
        if self.header.is_none() {
            self.read_header(row)?;
            if !self.pass.plan.is_headerless() {
                return Ok(false);
            }
        }
        let extent = row.extent();
        if !self.is_data(row, first, extent) || (extent > self.width && !self.widen(row, extent)?) {
            return Ok(false);
        }
        let may_be_a_note = self.width > 1 && !self.pass.plan.rows.keeps_every_row;
        let is_numbered = may_be_a_note && self.width > 2 && self.footnotes.is_numbered_note(row);
        self.footnotes.add(row.line, first, may_be_a_note && extent == 1, is_numbered);
        Ok(true)
    }

    #[inline]
    fn is_past_the_end(&self, row: &Row) -> bool {
        self.pass.settled.end_line.is_some_and(|end| row.line >= end)
    }

    #[cold]
    fn leave_gap(&mut self, kind: &'static Kind, row: &Row) {
        self.problems.note(kind, At::Line(row.line));
        self.inspection.gap();
        self.reshaped.iter_mut().for_each(|reshaped| reshaped.inspection.gap());
    }

    #[inline]
    fn is_data(&mut self, row: &Row, first: &str, extent: usize) -> bool {
        let drop_rows = self.pass.plan.rows.drop_rows.as_ref();
        if drop_rows.is_some_and(|pattern| pattern.is_match(first.trim())) {
            self.leave_gap(&DROPPED_ROW, row);
            self.show_dropped(row);
            return false;
        }
        if self.is_dropped(row) {
            return false;
        }
        // Further down, a row of dashes is someone's way of writing "nothing".
        if (self.inspection.rows == 0 || (extent == 1 && !first.starts_with('-')))
            && is_decoration(row)
        {
            self.problems.note(&DECORATION, At::Line(row.line));
            return false;
        }
        let repeat = self.repeats.find(row, first);
        if let Some(Repeat::Exact) = repeat {
            self.leave_gap(&REPEATED_HEADER, row);
            return false;
        }
        if repeat.is_some() || self.start.doubts.second_header == Some(row.line) {
            self.problems.note(&SECOND_HEADER, At::Line(row.line));
        }
        match (&mut self.stack, &self.header) {
            (Some(stack), Some(header)) => stack.add(row, extent, header, &self.start.kinds),
            _ => true,
        }
    }

    /// Whether an earlier reading found it to be a total or a footnote.
    #[inline]
    fn is_dropped(&mut self, row: &Row) -> bool {
        let is_dropped = self.pass.settled.dropped_lines.binary_search(&row.line).is_ok();
        if is_dropped {
            self.show_dropped(row);
        }
        is_dropped
    }

    #[cold]
    fn show_dropped(&mut self, row: &Row) {
        self.dropped_rows += 1;
        if self.dropped_rows <= DROPPED_ROWS_SHOWN {
            self.start.skipped.push((row.line, row.summary()));
        }
    }

    #[cold]
    fn read_header(&mut self, row: &Row) -> Result<(), Problem> {
        let Pass { plan, settled, .. } = self.pass;
        if plan.is_headerless() {
            return self.number_the_columns(row.line);
        }
        let headings = self
            .start
            .headings
            .take()
            .unwrap_or_else(|| row.cells().take(MAX_COLUMNS).map(str::to_owned).collect());
        self.header_len = row.len().max(headings.len());
        self.width = row
            .extent()
            .max(headings.iter().rposition(|cell| is_filled(cell)).map_or(0, |last| last + 1));
        if self.width > MAX_COLUMNS {
            return Err(TOO_MANY_COLUMNS.on_line(row.line));
        }
        let headings: Vec<String> = headings
            .iter()
            .take(MAX_COLUMNS)
            .map(|cell| shorten(cell, HEADING_BYTES_KEPT).replace('\n', " "))
            .collect();
        self.repeats = HeaderRepeats::new(&headings);
        self.stack = (settled.end_line.is_none() && !plan.rows.keeps_every_row)
            .then(|| Stack::new(self.start.table_above.take(), row));
        self.set_headings(headings)?;
        self.inspection.header(row);
        if row.quirks.line_break {
            self.problems.note(&LINE_BREAK, At::Line(row.line));
        }
        Ok(())
    }

    fn number_the_columns(&mut self, line: u64) -> Result<(), Problem> {
        let given = &self.pass.plan.rows.given_headings;
        self.header_len = self.start.usual_len.max(self.start.max_len.min(given.len())).max(1);
        self.width = self.header_len;
        if self.width > MAX_COLUMNS {
            return Err(TOO_MANY_COLUMNS.on_line(line));
        }
        self.problems.note(&NO_HEADER, At::Line(line));
        let headings = (0..self.width)
            .map(|at| given.get(at).cloned().unwrap_or_else(|| format!("column_{at}")));
        self.set_headings(headings.collect())
    }

    fn set_headings(&mut self, headings: Vec<String>) -> Result<(), Problem> {
        let Pass { plan, settled, .. } = self.pass;
        let header = header_of(headings, plan)?;
        let mut checks = Vec::from_iter(OF_TEXT);
        match settled.own_columns {
            Some(width) => {
                let before_reshaping =
                    header_of(header.headings.iter().take(width).cloned().collect(), plan)?;
                let reshaper = Reshaper::new(
                    &plan.rows.reshape,
                    &before_reshaping,
                    &self.start.details,
                    settled.across.as_ref(),
                );
                let header = header_of(reshaper.headings(), plan)?;
                self.reshaped = Some(Reshaped {
                    inspection: self.inspect(OF_VALUES.iter(), &header),
                    reshaper,
                    header,
                });
            }
            None => checks.extend(OF_VALUES),
        }
        self.inspection = self.inspect(checks.into_iter(), &header);
        self.header = Some(header);
        Ok(())
    }

    fn inspect<'c>(
        &self,
        checks: impl Iterator<Item = &'c Check>,
        header: &Header,
    ) -> Inspection<'a> {
        let Pass { plan, settled, aim } = self.pass;
        if let Aim::Rows = aim {
            return Inspection::default();
        }
        let context = CheckContext {
            plan,
            header,
            header_len: self.header_len,
            delimiter: self.delimiter,
            kinds: &self.start.kinds,
            // Once they are unpivoted, the columns are no longer those of the records.
            records: if settled.across.is_none() { self.records.as_ref() } else { None },
            marked_totals: &self.start.marked_totals,
            is_last_reading: !settled.dropped_lines.is_empty() || settled.across.is_some(),
        };
        Inspection::new(checks, &context)
    }

    /// Makes room for a value under an empty heading, or records that the row has too many.
    #[cold]
    fn widen(&mut self, row: &Row, extent: usize) -> Result<bool, Problem> {
        if extent > MAX_COLUMNS && extent <= self.header_len {
            return Err(TOO_MANY_COLUMNS.on_line(row.line));
        }
        if extent <= self.header_len {
            self.width = extent;
            return Ok(true);
        }
        let problem = match self.header_line() {
            Some(line) => {
                TOO_MANY_VALUES.with("header_line", line).cured_by(self.likelier_header())
            }
            None => WIDER_THAN_OTHERS.problem(),
        };
        let problem = problem
            .at(At::Line(row.line))
            .with("found", row.len())
            .with("expected", self.header_len)
            .with("delimiter", self.delimiter.unwrap_or_default());
        if self.errors.len() + 1 == ERRORS_KEPT {
            return Err(problem);
        }
        self.errors.push(problem);
        Ok(false)
    }

    fn likelier_header(&self) -> Option<Cure> {
        self.start.doubts.likelier_header.map(Cure::HeaderRow)
    }

    /// How many rows have had more values than the header.
    pub(super) fn error_count(&self) -> usize {
        self.errors.len()
    }

    /// `failure` is the error that ended the reading, if one did.
    pub(super) fn finish(mut self, failure: Option<Problem>) -> ReadResult {
        self.errors.extend(failure);
        let may_move = self.pass.plan.rows.header_row == HeaderRow::Detect;
        let table = self.stack.take().and_then(|stack| stack.choose(may_move));
        let mut leads = ReasonsToReread { table, ..ReasonsToReread::default() };
        let verdict = match self.header.take() {
            _ if !self.errors.is_empty() => Err(self.rejection()),
            None => Err(EMPTY_FILE.problem().into()),
            Some(header) => self.into_scan(header, &mut leads),
        };
        ReadResult { verdict, leads }
    }

    fn rejection(self) -> Rejection {
        let delimiter = self.delimiter.unwrap_or_default();
        let sniffed =
            self.records.is_none().then_some((delimiter, self.header_line().unwrap_or(0)));
        Rejection { problems: self.errors, sniffed, digest: None }
    }

    fn into_scan(mut self, mut header: Header, leads: &mut ReasonsToReread) -> Verdict {
        self.drop_unused_columns(&mut header);
        let mut summary = FileSummary::default();
        let header_line = self.header_line();
        let mut problems = self.inspection.finish(&header, header_line, &mut summary);
        problems.extend(self.problems_of_the_header(&header));
        let mut rows = self.inspection.rows;
        if let Some(mut reshaped) = self.reshaped.take() {
            problems.extend(reshaped.inspection.finish(
                &reshaped.header,
                header_line,
                &mut summary,
            ));
            problems.extend(reshaped.reshaper.problems.into_iter().chain([RESHAPED.problem()]));
            (header, rows) = (reshaped.header, reshaped.inspection.rows);
        }
        leads.across = summary.across;
        problems.append(&mut self.problems.0);
        let footnotes = std::mem::take(&mut self.footnotes).finish();
        let count = footnotes.len() as u64;
        problems.extend(footnotes.first().map(|&line| FOOTNOTE.on_line(line).on_rows(count)));
        leads.has_decimal_commas = summary.has_decimal_commas;
        leads.needs_a_closer_look = summary.needs_a_closer_look;
        leads.lines_to_drop = [summary.lines_to_drop, footnotes].concat();
        Ok(Scan {
            header: SharedHeader::new(Header {
                personal: summary.personal,
                contents: summary.contents,
                ..header
            }),
            delimiter: self.delimiter.unwrap_or_default(),
            settled: self.pass.settled.clone(),
            header_line: self.header_line().unwrap_or(0),
            records: self.records.map(|layout| Rc::new(layout.place.clone())),
            upper_lines: NonZeroU64::new(self.start.upper_lines),
            header_evidence: self.start.evidence,
            likelier_header: self.start.doubts.likelier_header,
            depends_on_encoding: false,
            is_withheld: false,
            rows,
            details: self
                .start
                .details
                .iter()
                .map(|detail| (detail.label.clone(), xxh3_64(detail.value.as_bytes()) as u32))
                .collect(),
            sketch: summary.sketch,
            keys: summary.keys,
            overlap_signs: summary.overlap_signs,
            figures: summary.figures,
            digest: String::new(),
            problems,
            skipped: self.start.skipped,
            profiles: summary.profiles.into(),
        })
    }

    /// A column with no heading and no value is dropped, unless `rename` has given it a name.
    fn drop_unused_columns(&self, header: &mut Header) {
        let renamed =
            (self.width..header.names.len()).rfind(|&at| header.names[at] != column_name("", at));
        let width = renamed.map_or(self.width, |at| at + 1);
        header.headings.0.truncate(width);
        header.names.0.truncate(width);
        let renames = self.pass.plan.rows.rename.iter();
        let unused =
            renames.filter(|(old, new)| old.starts_with("unnamed_") && !header.names.contains(new));
        header.unused = unused.map(|(_, new)| new.clone()).collect();
    }

    fn problems_of_the_header(&self, header: &Header) -> Vec<Problem> {
        let TableStart { line, doubts, is_unsplit, .. } = self.start;
        let has_headings = header.headings.iter().any(|heading| is_heading_word(heading.trim()));
        let findings = [
            (&OTHER_DELIMITER, is_unsplit && header.names.len() == 1, None),
            (&LINES_ABOVE_HEADER, self.header_line() > Some(1), None),
            (
                &HEADER_LOOKS_LIKE_DATA,
                doubts.looks_like_data,
                (!has_headings).then_some(Cure::HeaderRow(0)),
            ),
            (&SIDE_BY_SIDE, is_side_by_side(header), None),
            (&HEADER_LOOKS_LIKE_TITLE, doubts.looks_like_title, self.likelier_header()),
            (&HEADER_OF_SEVERAL_ROWS, doubts.has_upper_row, None),
        ];
        let found = findings.into_iter().filter(|(_, is_found, _)| *is_found);
        found
            .map(|(kind, _, cure)| kind.on_line(line).with("number", line).cured_by(cure))
            .collect()
    }
}

fn header_of(headings: Vec<String>, plan: &ReadPlan) -> Result<Header, Problem> {
    let names = plan.column_names(&headings)?;
    Ok(Header { headings: headings.into(), names: names.into(), ..Header::default() })
}
