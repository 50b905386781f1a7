//! Judges each row of a file against its header.

use std::rc::Rc;

use memchr::memchr3;

use super::sniff::Sniffed;
use super::tokens::{Row, is_filled, split_line};
use crate::input::{
    Delimiter, FileError, Header, MAX_COLUMNS, ReadOptions, Remark, RemarkKind, Scan,
};
use crate::naming::{column_names, shorten};
use crate::types::Profiler;

const PROBLEMS_KEPT: usize = 5;
/// Longer than any name or comment that Glue takes.
const HEADING_BYTES_KEPT: usize = 512;

/// The widest rows so far.
#[derive(Default)]
struct Widest {
    len: usize,
    line: u64,
    count: u64,
}

pub(super) struct Checker<'a> {
    options: &'a ReadOptions,
    sniffed: Sniffed,
    header: Option<Header>,
    /// The cells that a row may fill.
    header_len: usize,
    /// The columns with a heading or a value so far.
    width: usize,
    rows: u64,
    widest: Widest,
    /// The first of the single-cell rows that the file ends with so far, and their number.
    lone_tail: Option<(u64, u64)>,
    /// All the single-cell rows. Where they are common, one at the end is no footnote.
    lone_rows: u64,
    profilers: Vec<Profiler<'a>>,
    pub loose_quotes: bool,
    pub remarks: Vec<Remark>,
    pub problems: Vec<FileError>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(options: &'a ReadOptions, sniffed: Sniffed) -> Self {
        Self {
            options,
            sniffed,
            header: None,
            header_len: 0,
            width: 0,
            rows: 0,
            widest: Widest::default(),
            lone_tail: None,
            lone_rows: 0,
            profilers: Vec::new(),
            loose_quotes: false,
            remarks: Vec::new(),
            problems: Vec::new(),
        }
    }

    fn remark(&mut self, kind: RemarkKind, line: u64) {
        Remark::add(&mut self.remarks, kind, line);
    }

    pub(super) fn header_line(&self) -> u64 {
        if self.options.is_headerless() { 0 } else { self.sniffed.line }
    }

    pub(super) fn delimiter(&self) -> Delimiter {
        self.sniffed.dialect.delimiter
    }

    /// Whether `row` belongs in the table. An error ends the scan.
    #[inline]
    pub(super) fn admit(&mut self, row: &Row) -> Result<bool, FileError> {
        let line = row.line;
        let unusual = memchr3(0, b'\\', b'+', row.raw.as_bytes()).is_some();
        if unusual && row.raw.contains('\0') {
            return Err(FileError::NotText { line });
        }
        let Some(first) = row.cells().find(|cell| is_filled(cell)) else {
            self.remark(RemarkKind::BlankRow, line);
            return Ok(false);
        };
        if self.header.is_none() {
            self.read_header(row)?;
            if !self.options.is_headerless() {
                return Ok(false);
            }
        }
        if self.options.drop_rows.as_ref().is_some_and(|pattern| pattern.is_match(first.trim())) {
            self.remark(RemarkKind::DroppedRow, line);
            return Ok(false);
        }
        let extent = row.extent();
        if extent > self.width && !self.widen(row, extent)? {
            return Ok(false);
        }
        self.rows += 1;
        self.note_repairs(row, unusual);
        self.note_oddities(row, first, extent, unusual);
        for (profiler, cell) in self.profilers.iter_mut().zip(row.cells()) {
            profiler.add(cell, line);
        }
        Ok(true)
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
                self.remark(RemarkKind::LineBreak, row.line);
            }
            row.cells()
                .take(MAX_COLUMNS)
                .map(|heading| shorten(heading, HEADING_BYTES_KEPT))
                .collect()
        };
        if self.width > MAX_COLUMNS {
            return Err(FileError::TooManyColumns { line: row.line });
        }
        let rename = &self.options.rename;
        let names: Vec<String> = column_names(&headings)
            .into_iter()
            .map(|name| rename.get(&name).cloned().unwrap_or(name))
            .collect();
        if let Some(name) =
            rename.values().find(|new| names.iter().filter(|name| name == new).count() > 1)
        {
            return Err(FileError::RenameClash { name: name.clone() });
        }
        let typing = &self.options.typing;
        if typing.is_wanted() {
            let decimal_commas = self.delimiter() == Delimiter::SEMICOLON;
            self.profilers =
                names.iter().map(|name| Profiler::new(typing, name, decimal_commas)).collect();
        }
        self.header = Some(Header { headings, names });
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
        let problem = if self.options.is_headerless() {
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
        if self.problems.len() + 1 == PROBLEMS_KEPT {
            return Err(problem);
        }
        self.problems.push(problem);
        Ok(false)
    }

    #[inline]
    fn note_repairs(&mut self, row: &Row, unusual: bool) {
        if row.quirks.loose_quote {
            self.loose_quotes = true;
            self.remark(RemarkKind::LooseQuote, row.line);
            if splits_a_quoted_value(row) {
                self.remark(RemarkKind::SplitQuote, row.line);
            }
        }
        if row.quirks.line_break {
            self.remark(RemarkKind::LineBreak, row.line);
            if self.seems_to_swallow_rows(row) {
                self.remark(RemarkKind::SwallowedRows, row.line);
            }
        }
        if unusual && !self.sniffed.dialect.escapes && row.raw.contains('\\') {
            self.remark(RemarkKind::Backslash, row.line);
        }
    }

    /// Two stray quotes make valid CSV, but then each line of the "cell" has exactly a row's
    /// delimiters.
    fn seems_to_swallow_rows(&self, row: &Row) -> bool {
        let mut rest = row.raw;
        while let Some((line, after)) = split_line(rest) {
            if !self.is_like_a_row(line) {
                return false;
            }
            rest = after;
        }
        self.header_len >= 3 && self.is_like_a_row(rest)
    }

    fn is_like_a_row(&self, line: &str) -> bool {
        let mut cells = line.split(char::from(self.delimiter()));
        cells.clone().count() == self.header_len && !cells.any(|cell| cell.starts_with(' '))
    }

    #[inline]
    fn note_oddities(&mut self, row: &Row, first: &str, extent: usize, unusual: bool) {
        let line = row.line;
        if row.len() < self.width {
            self.remark(RemarkKind::ShortRow, line);
        }
        if row.len() > self.widest.len {
            self.widest = Widest { len: row.len(), line, count: 0 };
        }
        self.widest.count += u64::from(row.len() == self.widest.len);
        // With two columns, one word and a gap is an ordinary row.
        let lone = extent == 1 && (self.width > 2 || first.contains(' '));
        self.lone_tail =
            lone.then(|| self.lone_tail.map_or((line, 1), |(first, count)| (first, count + 1)));
        self.lone_rows += u64::from(extent == 1);
        if is_total(first) {
            self.remark(RemarkKind::TotalsRow, line);
        }
        if self.repeats_header(row) {
            self.remark(RemarkKind::SecondHeader, line);
        }
        if unusual && row.cells().any(is_ruined_number) {
            self.remark(RemarkKind::RuinedNumber, line);
        }
    }

    #[inline]
    fn repeats_header(&self, row: &Row) -> bool {
        let Some(header) = &self.header else { return false };
        // Files joined end to end keep their byte-order marks.
        let cells = row.cells().map(|cell| cell.strip_prefix('\u{feff}').unwrap_or(cell));
        row.len() >= self.width
            && cells.zip(&header.headings).all(|(cell, heading)| cell == heading)
    }

    /// The scan of a file whose rows all passed.
    pub(super) fn finish(mut self, content: String) -> Result<Scan, FileError> {
        let mut header = self.header.take().ok_or(FileError::Empty)?;
        header.headings.truncate(self.width);
        header.names.truncate(self.width);
        self.profilers.truncate(self.width);
        self.note_whole_file(&header);
        self.remarks.sort_by_key(Remark::weight);
        Ok(Scan {
            header: Rc::new(header),
            delimiter: self.delimiter(),
            escapes: self.sniffed.dialect.escapes,
            header_line: self.header_line(),
            rows: self.rows,
            content,
            remarks: self.remarks,
            skipped: self.sniffed.skipped,
            profiles: self.profilers.into_iter().map(Profiler::finish).collect(),
        })
    }

    fn note_whole_file(&mut self, header: &Header) {
        let Sniffed { dialect, line, doubts, .. } = self.sniffed;
        // Detection would have chosen a comma for one column.
        let was_given = dialect.delimiter != Delimiter::COMMA || self.options.delimiter.is_some();
        let unsplit =
            matches!(&header.headings[..], [only] if only.contains([',', ';', '|', '\t']));
        let findings = [
            (RemarkKind::OtherDelimiter, was_given && unsplit),
            (RemarkKind::LinesAboveHeader, line > 1 && !self.options.is_headerless()),
            (RemarkKind::SpaceAfterDelimiter, dialect.spaced),
            (RemarkKind::EscapedQuotes, dialect.escapes),
            (RemarkKind::OtherQuote, dialect.quote != Some(b'"')),
            (RemarkKind::HeaderLooksLikeData, doubts.looks_like_data),
            (RemarkKind::HeaderLooksLikeTitle, doubts.looks_like_title),
        ];
        for (kind, _) in findings.into_iter().filter(|&(_, found)| found) {
            self.remark(kind, line);
        }
        let is_said = self.remarks.iter().any(|remark| remark.kind == RemarkKind::SecondHeader);
        if let Some(line) = doubts.second_header.filter(|_| !is_said) {
            self.remark(RemarkKind::SecondHeader, line);
        }
        let Widest { len, line, count } = self.widest;
        if len > self.header_len && count < self.rows && count <= (self.rows / 10).max(1) {
            self.remarks.push(Remark { kind: RemarkKind::WideRow, line, count });
        }
        if let Some((line, count)) = self.lone_tail.filter(|&(_, count)| self.is_footnote(count)) {
            self.remarks.push(Remark { kind: RemarkKind::Footnote, line, count });
        }
    }

    /// Whether `count` single-cell rows at the end stand out from the rest.
    fn is_footnote(&self, count: u64) -> bool {
        self.width > 1
            && count < self.rows.min(10)
            && (self.lone_rows - count) * 4 <= self.rows - count
    }
}

/// `1, "Lee, Ann"`, where the space keeps the quote from opening a value.
fn splits_a_quoted_value(row: &Row) -> bool {
    let mut with_one_quote = row.cells().filter(|cell| cell.matches('"').count() == 1);
    with_one_quote.any(|cell| cell.starts_with(' ') && cell.trim_start().starts_with('"'))
        && with_one_quote.any(|cell| cell.trim_end().ends_with('"'))
}

#[inline]
fn is_total(cell: &str) -> bool {
    matches!(cell.as_bytes().first(), Some(b't' | b'T' | b'g' | b'G' | b's' | b'S' | b' '))
        && ["total", "grand total", "subtotal", "sub-total", "sub total"]
            .into_iter()
            .any(|word| starts_with_word(cell, word))
}

/// Excel switches to this form at twelve digits.
fn is_ruined_number(cell: &str) -> bool {
    cell.trim().split_once("E+").is_some_and(|(digits, exponent)| {
        digits.replace(',', ".").parse::<f64>().is_ok()
            && exponent.parse().is_ok_and(|exponent: u32| exponent >= 11)
    })
}

fn starts_with_word(cell: &str, word: &str) -> bool {
    cell.trim_ascii_start().split_at_checked(word.len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(word)
            && !rest.trim_start_matches(['s', 'S']).starts_with(char::is_alphanumeric)
    })
}
