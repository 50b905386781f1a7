//! Decides what each row of a file is, and has the checks look at those that are data.

use std::rc::Rc;

use memchr::memchr3;

use super::cells::{is_garbled, is_ruined_number, may_be_garbled};
use super::decoration::is_decoration;
use super::footnotes::Footnotes;
use super::repeats::{HeaderRepeats, Repeat};
use super::row_shapes::{RowShapes, seems_to_swallow_rows, splits_a_quoted_value};
use super::sniff::Sniffed;
use super::stacked::{Stack, TableChoice};
use super::tokens::{Row, is_filled};
use super::totals::{Clues, FoundTotals, Ledger, may_have_a_label};
use crate::input::sketch::Sketcher;
use crate::input::{
    Delimiter, FileError, Header, HeaderRow, MAX_COLUMNS, ReadOptions, Rejection, Remark,
    RemarkKind, Scan, Settled, Verdict,
};
use crate::naming::{column_name, shorten};
use crate::types::{FileProfiler, Known, Value};

const ERRORS_KEPT: usize = 5;
const DROPPED_ROWS_SHOWN: usize = 10;
/// Longer than any name or comment that Glue takes.
const HEADING_BYTES_KEPT: usize = 512;

/// What one reading of a file found.
pub(crate) struct ReadResult {
    pub verdict: Verdict,
    pub(super) leads: Leads,
}

/// Reasons to read the file again.
#[derive(Default)]
pub(super) struct Leads {
    /// It may parse better with backslashes as escapes.
    pub suspects_escapes: bool,
    pub has_escaped_quote: bool,
    pub table: Option<TableChoice>,
    /// Set if it may have totals.
    pub telling_columns: Option<Vec<bool>>,
    pub totals: FoundTotals,
    pub footnotes: Vec<u64>,
}

/// What the text in hand has somewhere. Searching it whole is much quicker than searching each row.
#[derive(Clone, Copy, Default)]
struct Signs {
    unusual_byte: bool,
    garbling: bool,
    total: bool,
}

pub(super) struct Checker<'a> {
    options: &'a ReadOptions,
    settled: &'a Settled,
    sniffed: Sniffed,
    signs: Signs,
    header: Option<Header>,
    /// The cells that a row may fill.
    header_len: usize,
    /// The columns with a heading or a value so far.
    width: usize,
    rows: u64,
    dropped_rows: usize,
    repeats: HeaderRepeats,
    stack: Option<Stack>,
    shapes: RowShapes,
    footnotes: Footnotes,
    clues: Clues,
    ledger: Option<Ledger>,
    sketcher: Sketcher,
    profiler: Option<FileProfiler<'a>>,
    leads: Leads,
    remarks: Vec<Remark>,
    errors: Vec<FileError>,
    values: Vec<Value>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(
        options: &'a ReadOptions,
        settled: &'a Settled,
        sniffed: Sniffed,
        ledger: Option<Ledger>,
    ) -> Self {
        Self {
            options,
            settled,
            sniffed,
            ledger,
            signs: Signs::default(),
            header: None,
            header_len: 0,
            width: 0,
            rows: 0,
            dropped_rows: 0,
            repeats: HeaderRepeats::default(),
            stack: None,
            shapes: RowShapes::default(),
            footnotes: Footnotes::default(),
            clues: Clues::default(),
            sketcher: Sketcher::default(),
            profiler: None,
            leads: Leads::default(),
            remarks: Vec::new(),
            errors: Vec::new(),
            values: Vec::new(),
        }
    }

    pub(super) fn remark(&mut self, kind: RemarkKind, line: u64) {
        Remark::add(&mut self.remarks, kind, line);
    }

    fn header_line(&self) -> u64 {
        if self.options.is_headerless() { 0 } else { self.sniffed.line }
    }

    fn delimiter(&self) -> Delimiter {
        self.sniffed.dialect.delimiter
    }

    /// Takes the text that the next rows come from.
    pub(super) fn look_ahead(&mut self, text: &str) {
        let unusual_byte = memchr3(0, b'\\', b'+', text.as_bytes()).is_some();
        self.signs =
            Signs { unusual_byte, garbling: may_be_garbled(text), total: may_have_a_label(text) };
    }

    /// Whether `row` belongs in the table. An error ends the scan.
    #[inline]
    pub(super) fn admit(&mut self, row: &Row) -> Result<bool, FileError> {
        let line = row.line;
        let unusual =
            self.signs.unusual_byte && memchr3(0, b'\\', b'+', row.raw.as_bytes()).is_some();
        if unusual && row.raw.contains('\0') {
            return Err(FileError::NotText { line });
        }
        if self.settled.end_line.is_some_and(|end| line >= end) {
            return Ok(false);
        }
        let Some(first) = row.cells().find(|cell| is_filled(cell)) else {
            self.note_blank(line);
            return Ok(false);
        };
        if self.header.is_none() {
            self.read_header(row)?;
            if !self.options.is_headerless() {
                return Ok(false);
            }
        }
        let extent = row.extent();
        if !self.is_data(row, first, extent) || (extent > self.width && !self.widen(row, extent)?) {
            return Ok(false);
        }
        self.rows += 1;
        self.values.clear();
        let mark = self.options.typing.mark();
        self.values.extend(row.cells().map(|cell| Value::read(cell, Known::Nothing, mark)));
        if row.quirks.any() || unusual || self.signs.garbling {
            self.note_oddities(row, unusual);
        }
        self.shapes.add(row, self.width, &self.sniffed.kinds);
        self.footnotes.add(
            line,
            first,
            extent == 1 && self.width > 1 && !self.options.keeps_every_row,
        );
        self.sketcher.add(row.cells(), &self.values);
        match &mut self.ledger {
            Some(ledger) => ledger.add(row, &self.values),
            None => self.clues.add(row, first, self.signs.total),
        }
        if let Some(profiler) = &mut self.profiler {
            profiler.add(row.cells(), &self.values, line);
        }
        Ok(true)
    }

    fn note_blank(&mut self, line: u64) {
        self.remark(RemarkKind::BlankRow, line);
        self.footnotes.note_blank();
        self.stack.iter_mut().for_each(|stack| stack.note_blank(line));
        self.ledger.iter_mut().for_each(Ledger::note_break);
    }

    #[inline]
    fn is_data(&mut self, row: &Row, first: &str, extent: usize) -> bool {
        let line = row.line;
        if self.options.drop_rows.as_ref().is_some_and(|pattern| pattern.is_match(first.trim())) {
            self.remark(RemarkKind::DroppedRow, line);
            self.ledger.iter_mut().for_each(Ledger::note_break);
            return self.drop_and_show(row);
        }
        if self.settled.dropped_lines.binary_search(&line).is_ok() {
            return self.drop_and_show(row);
        }
        // Further down, a row of dashes is someone's way of writing "nothing".
        if (extent == 1 || self.rows == 0)
            && is_decoration(row)
            && (self.rows == 0 || !first.starts_with('-'))
        {
            self.remark(RemarkKind::Decoration, line);
            return false;
        }
        let repeat = self.repeats.find(row, first);
        if let Some(Repeat::Exact) = repeat {
            self.remark(RemarkKind::RepeatedHeader, line);
            self.ledger.iter_mut().for_each(Ledger::note_break);
            return false;
        }
        if repeat.is_some() || self.sniffed.doubts.second_header == Some(line) {
            self.remark(RemarkKind::SecondHeader, line);
        }
        match (&mut self.stack, &self.header) {
            (Some(stack), Some(header)) => stack.add(row, extent, header, &self.sniffed.kinds),
            _ => true,
        }
    }

    /// Always false, for "not data".
    #[cold]
    fn drop_and_show(&mut self, row: &Row) -> bool {
        self.dropped_rows += 1;
        if self.dropped_rows <= DROPPED_ROWS_SHOWN {
            let cells: Vec<&str> = row.cells().filter(|cell| is_filled(cell)).take(50).collect();
            self.sniffed.skipped.push((row.line, shorten(&cells.join(", "), 200)));
        }
        false
    }

    #[cold]
    fn read_header(&mut self, row: &Row) -> Result<(), FileError> {
        let headings: Vec<String> = if self.options.is_headerless() {
            let given = &self.options.given_headings;
            self.header_len =
                self.sniffed.usual_len.max(self.sniffed.max_len.min(given.len())).max(1);
            self.width = self.header_len;
            self.remark(RemarkKind::NoHeader, row.line);
            (0..self.width)
                .map(|i| given.get(i).cloned().unwrap_or_else(|| format!("column_{i}")))
                .collect()
        } else {
            (self.header_len, self.width) = (row.len(), row.extent());
            if row.quirks.line_break {
                self.note_line_break(row);
            }
            if is_garbled(row.raw) {
                self.remark(RemarkKind::GarbledText, row.line);
            }
            let headings: Vec<String> = row
                .cells()
                .take(MAX_COLUMNS)
                .map(|heading| shorten(heading, HEADING_BYTES_KEPT))
                .collect();
            self.repeats = HeaderRepeats::new(&headings);
            self.stack = (self.settled.end_line.is_none() && !self.options.keeps_every_row)
                .then(|| Stack::new(self.sniffed.table_above.take(), row));
            headings
        };
        if self.width > MAX_COLUMNS {
            return Err(FileError::TooManyColumns { line: row.line });
        }
        let names = self.options.column_names(&headings)?;
        let is_semicolon_file = self.delimiter() == Delimiter::SEMICOLON;
        self.profiler = self
            .options
            .typing
            .needs_profiles()
            .then(|| FileProfiler::new(&self.options.typing, &names, is_semicolon_file));
        (self.clues, self.sketcher) = (Clues::new(names.len()), Sketcher::new(&names));
        self.header = Some(Header { headings, names, ..Header::default() });
        Ok(())
    }

    /// Makes room for a value under an empty heading, or records that the row has too many.
    #[cold]
    fn widen(&mut self, row: &Row, extent: usize) -> Result<bool, FileError> {
        let line = row.line;
        if extent <= self.header_len {
            self.width = extent;
            return if extent > MAX_COLUMNS {
                Err(FileError::TooManyColumns { line })
            } else {
                Ok(true)
            };
        }
        let (expected, found, delimiter) = (self.header_len, row.len(), self.delimiter());
        self.leads.suspects_escapes |= row.raw.contains(&format!("\\{}", delimiter.as_str()));
        let error = if self.options.is_headerless() {
            FileError::WiderThanOthers { line, expected, found, delimiter }
        } else {
            FileError::TooManyValues {
                line,
                header_line: self.sniffed.line,
                expected,
                found,
                delimiter,
            }
        };
        if self.errors.len() + 1 == ERRORS_KEPT {
            return Err(error);
        }
        self.errors.push(error);
        Ok(false)
    }

    #[inline(never)]
    fn note_oddities(&mut self, row: &Row, unusual: bool) {
        let (quirks, escapes) = (row.quirks, self.settled.escapes);
        self.leads.has_escaped_quote |= unusual && escapes && row.raw.contains("\\\"");
        if quirks.line_break {
            self.note_line_break(row);
        }
        let findings = [
            (RemarkKind::LooseQuote, quirks.loose_quote),
            (RemarkKind::SplitQuote, quirks.loose_quote && splits_a_quoted_value(row)),
            (RemarkKind::InvisibleMark, quirks.joined),
            (RemarkKind::TextAsFormula, quirks.formula),
            (RemarkKind::Backslash, unusual && !escapes && row.raw.contains('\\')),
            (
                RemarkKind::RuinedNumber,
                unusual
                    && row
                        .cells()
                        .zip(&self.values)
                        .any(|(cell, value)| is_ruined_number(cell, value)),
            ),
            (
                RemarkKind::GarbledText,
                self.signs.garbling && may_be_garbled(row.raw) && is_garbled(row.raw),
            ),
        ];
        for (kind, _) in findings.into_iter().filter(|&(_, found)| found) {
            self.remark(kind, row.line);
        }
    }

    fn note_line_break(&mut self, row: &Row) {
        self.remark(RemarkKind::LineBreak, row.line);
        if seems_to_swallow_rows(row, self.header_len, self.delimiter(), &self.sniffed.kinds)
            || self.could_hide_a_masked_value(row)
        {
            self.remark(RemarkKind::SwallowedRows, row.line);
        }
    }

    /// A cell that has swallowed a row has all of that row's delimiters.
    fn could_hide_a_masked_value(&self, row: &Row) -> bool {
        let privacy = &self.options.privacy;
        let names = self.header.as_ref().map_or(&[][..], |header| &header.names);
        let mut shown = row
            .cells()
            .enumerate()
            .filter(|(at, _)| names.get(*at).is_none_or(|name| !privacy.masked.contains(name)));
        privacy.is_on()
            && shown.any(|(_, cell)| {
                cell.matches(self.delimiter().as_str()).count() + 1 >= self.header_len
            })
    }

    /// `failure` is the error that ended the reading, if one did.
    pub(super) fn finish(mut self, failure: Option<FileError>) -> ReadResult {
        self.errors.extend(failure);
        let may_move = self.options.header_row == HeaderRow::Detect;
        let leads = Leads {
            table: self.stack.take().and_then(|stack| stack.choose(may_move)),
            telling_columns: self.clues.telling_columns(),
            totals: self.ledger.take().map(Ledger::finish).unwrap_or_default(),
            footnotes: std::mem::take(&mut self.footnotes).finish(),
            ..std::mem::take(&mut self.leads)
        };
        let verdict = match self.header.take() {
            _ if !self.errors.is_empty() => {
                let sniffed = Some((self.delimiter(), self.header_line()));
                Err(Rejection {
                    problems: self.errors,
                    sniffed,
                    likelier_header: self.sniffed.doubts.likelier_header,
                })
            }
            None => Err(FileError::Empty.into()),
            Some(header) => Ok(self.into_scan(header)),
        };
        ReadResult { verdict, leads }
    }

    fn into_scan(mut self, mut header: Header) -> Scan {
        // A column with no heading and no value is dropped, unless `rename` has given it a name.
        let renamed =
            (self.width..header.names.len()).rfind(|&at| header.names[at] != column_name("", at));
        let width = renamed.map_or(self.width, |at| at + 1);
        header.headings.truncate(width);
        header.names.truncate(width);
        let unnamed = self
            .options
            .rename
            .iter()
            .filter(|(old, new)| old.starts_with("unnamed_") && !header.names.contains(new));
        header.unused = unnamed.map(|(_, new)| new.clone()).collect();
        self.note_whole_file(&header);
        Scan {
            header: Rc::new(header),
            delimiter: self.delimiter(),
            settled: self.settled.clone(),
            records: None,
            header_line: self.header_line(),
            header_evidence: self.sniffed.evidence,
            likelier_header: self.sniffed.doubts.likelier_header,
            depends_on_encoding: false,
            rows: self.rows,
            sketch: self.sketcher.finish(self.rows),
            remarks: self.remarks,
            skipped: self.sniffed.skipped,
            profiles: self
                .profiler
                .into_iter()
                .flat_map(FileProfiler::finish)
                .take(width)
                .map(Rc::new)
                .collect(),
        }
    }

    fn note_whole_file(&mut self, header: &Header) {
        let Sniffed { dialect, line, doubts, is_unsplit, .. } = self.sniffed;
        let is_given = self.options.quote.byte() != Some(b'"');
        let findings = [
            (RemarkKind::OtherDelimiter, is_unsplit && header.names.len() == 1),
            (RemarkKind::LinesAboveHeader, line > 1 && !self.options.is_headerless()),
            (RemarkKind::SpaceAfterDelimiter, dialect.spaced),
            (RemarkKind::EscapedQuotes, dialect.escapes),
            (RemarkKind::OtherQuote, dialect.quote != Some(b'"') && is_given),
            (RemarkKind::SingleQuotes, dialect.quote != Some(b'"') && !is_given),
            (RemarkKind::LongDelimiter, dialect.delimiter.is_long()),
            (RemarkKind::HeaderLooksLikeData, doubts.looks_like_data),
            (RemarkKind::HeaderLooksLikeTitle, doubts.looks_like_title),
            (RemarkKind::HeaderOfSeveralRows, doubts.has_upper_row),
        ];
        for (kind, _) in findings.into_iter().filter(|&(_, found)| found) {
            self.remark(kind, line);
        }
        self.remarks.extend(self.shapes.remarks(
            header,
            self.header_line(),
            self.header_len,
            self.options.privacy.is_on(),
        ));
    }
}
