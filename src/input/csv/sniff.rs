//! Works out the dialect and where the table starts, from the start of a file.

use std::cmp::Reverse;

use super::decoration::is_decoration;
use super::dialect::{Dialect, DialectHints};
use super::header::{self, ColumnKinds, Doubts, SampleRow};
use super::stacked::TableSpan;
use super::tokens::{Tokenizer, is_filled, split_line};
use crate::input::{Delimiter, FileError, HeaderEvidence, HeaderRow, Quote, ReadOptions, Settled};
use crate::naming::shorten;

const SAMPLE_ROWS: usize = 200;
const SKIPPED_LINES_KEPT: usize = 30;
/// On a tie the later wins: a comma is the likeliest to be there by accident.
const CANDIDATES: [Delimiter; 6] = [
    Delimiter::COMMA,
    Delimiter::SEMICOLON,
    Delimiter::PIPE,
    Delimiter::TAB,
    Delimiter::TWO_PIPES,
    Delimiter::PIPE_IN_TILDES,
];

pub(super) struct Sniffed {
    pub dialect: Dialect,
    /// Where the header starts, or the data if there is no header.
    pub offset: usize,
    pub line: u64,
    pub skipped: Vec<(u64, String)>,
    pub doubts: Doubts,
    pub evidence: HeaderEvidence,
    pub kinds: ColumnKinds,
    /// A table among the lines that were taken for titles.
    pub table_above: Option<TableSpan>,
    /// Whether the file is one column that plainly holds several.
    pub is_unsplit: bool,
    /// The number of cells in most rows, and in the widest.
    pub usual_len: usize,
    pub max_len: usize,
    /// Whether the sample held the header and a row under it, or a fault that more text cannot
    /// mend.
    pub is_conclusive: bool,
    /// Whether it held any whole row.
    pub found: bool,
}

/// The sample as read with one dialect.
struct Attempt {
    dialect: Dialect,
    rows: Vec<SampleRow>,
    header: usize,
    broke: bool,
}

/// `None` when the line that the settings name is not in the sample. `last` says that the sample is
/// the whole file.
pub(super) fn sniff(
    sample: &str,
    last: bool,
    options: &ReadOptions,
    hints: DialectHints,
    settled: &Settled,
) -> Result<Option<Sniffed>, FileError> {
    let header_row = settled.header_line.map_or(options.header_row, HeaderRow::Line);
    let (mut text, mut line) = (sample, 1);
    let mut announced = None;
    if let Some((first, rest)) = split_line(sample)
        && let Some(delimiter) = announced_delimiter(first)
    {
        (announced, text, line) = (Some(delimiter), rest, 2);
    }
    while let HeaderRow::Line(wanted) = header_row
        && line < wanted
    {
        match split_line(text) {
            Some((_, rest)) => (text, line) = (rest, line + 1),
            None if last => return Err(FileError::NoHeaderAt { line: wanted }),
            None => return Ok(None),
        }
    }
    let best = Sample { text, line, last, options, header_row, hints, escapes: settled.escapes }
        .best_attempt(announced);

    let table = &best.rows[best.header..];
    let body = table.get(usize::from(!options.is_headerless())..).unwrap_or_default();
    let (start, line) = table.first().map_or((0, line), |row| (row.offset, row.line));
    if let HeaderRow::Line(wanted) = header_row
        && wanted != line
    {
        return Err(FileError::NoHeaderAt { line: wanted });
    }
    let offset = sample.len() - text.len() + start;
    let lens: Vec<usize> = table.iter().map(|row| row.len).collect();
    Ok(Some(Sniffed {
        dialect: best.dialect,
        offset,
        line,
        skipped: skipped_lines(&sample[..offset], best.dialect.delimiter),
        doubts: if header_row != HeaderRow::Detect {
            Doubts::default()
        } else {
            header::doubts(&best.rows[..best.header], table)
        },
        evidence: header::evidence(table),
        kinds: ColumnKinds::of(body),
        table_above: TableSpan::among(&best.rows[..best.header]),
        is_unsplit: header::is_unsplit(table),
        usual_len: lens
            .iter()
            .copied()
            .rev()
            .max_by_key(|&len| lens.iter().copied().filter(|&other| other == len).count())
            .unwrap_or(0),
        max_len: lens.iter().copied().max().unwrap_or(0),
        is_conclusive: table.len() >= 2 || best.broke,
        found: !table.is_empty(),
    }))
}

/// The start of a file, from the first line that the header could be on.
struct Sample<'a> {
    text: &'a str,
    line: u64,
    /// Whether the file ends where `text` does.
    last: bool,
    options: &'a ReadOptions,
    header_row: HeaderRow,
    hints: DialectHints,
    escapes: bool,
}

impl Sample<'_> {
    fn best_attempt(&self, announced: Option<Delimiter>) -> Attempt {
        let of_a_sheet = self.hints.sheet.map(|_| Delimiter::COMMA);
        if let Some(fixed) =
            of_a_sheet.or(self.options.delimiter).or(self.hints.delimiter).or(announced)
        {
            return self.attempt(fixed);
        }
        let present =
            CANDIDATES.into_iter().filter(|&delimiter| self.text.contains(delimiter.as_str()));
        let plausible =
            present.map(|delimiter| self.attempt(delimiter)).filter(Attempt::has_columns);
        plausible.max_by_key(Attempt::score).unwrap_or_else(|| self.attempt(Delimiter::COMMA))
    }

    fn attempt(&self, delimiter: Delimiter) -> Attempt {
        let sheet = self.hints.sheet;
        let quote = if sheet.is_some() { Some(b'"') } else { self.options.quote.byte() };
        let dialect = Dialect { delimiter, quote, spaced: false, escapes: self.escapes, sheet };
        let usual = self.spaced_or_not(dialect);
        if sheet.is_some()
            || self.options.quote != Quote::Detect
            || !usual.has_cells_that_start_with("'")
        {
            return usual;
        }
        let single = self.spaced_or_not(Dialect { quote: Some(b'\''), ..dialect });
        if single.has_single_quotes(&usual) { single } else { usual }
    }

    fn spaced_or_not(&self, dialect: Dialect) -> Attempt {
        let (plain, delimiter) = (Attempt::new(self, dialect), dialect.delimiter.as_str());
        let may_be_spaced = dialect.sheet.is_none()
            && !delimiter.contains(' ')
            && self.text.contains(&format!("{delimiter} "));
        let spaced = may_be_spaced.then(|| Attempt::new(self, Dialect { spaced: true, ..dialect }));
        spaced.filter(|spaced| spaced.is_spaced_throughout(&plain)).unwrap_or(plain)
    }
}

/// Excel's `sep=;`, which it may have quoted or padded when saving again.
fn announced_delimiter(line: &str) -> Option<Delimiter> {
    let (word, rest) = line.strip_prefix('"').unwrap_or(line).split_at_checked(4)?;
    let mut rest = rest.chars();
    let delimiter =
        rest.next().filter(|c| !c.is_alphanumeric() && word.eq_ignore_ascii_case("sep="))?;
    rest.all(|c| c == delimiter || c == '"' || c == ' ')
        .then(|| Delimiter::new(&delimiter.to_string()))?
}

fn skipped_lines(mut text: &str, delimiter: Delimiter) -> Vec<(u64, String)> {
    let lines = std::iter::from_fn(|| {
        let (line, rest) = split_line(text)?;
        text = rest;
        Some(line)
    });
    (1..)
        .zip(lines)
        .map(|(number, line)| {
            (
                number,
                if announced_delimiter(line).is_some() {
                    line
                } else {
                    line.trim_matches(|c| is_padding(c, delimiter))
                },
            )
        })
        .filter(|(_, line)| is_filled(&line.replace(|c| c == '"' || is_padding(c, delimiter), "")))
        .map(|(number, line)| (number, shorten(line, 200)))
        .take(SKIPPED_LINES_KEPT)
        .collect()
}

fn is_padding(character: char, delimiter: Delimiter) -> bool {
    delimiter.as_str().contains(character) || character.is_whitespace()
}

impl Attempt {
    fn new(sample: &Sample, dialect: Dialect) -> Self {
        let Sample { text, line, last, header_row, .. } = *sample;
        let mut tokenizer = Tokenizer::new(dialect, line);
        let mut reader = tokenizer.rows(text, last);
        let (mut rows, mut blanks_before, mut blanks, mut broke) =
            (Vec::new(), Vec::new(), 0, false);
        while rows.len() < SAMPLE_ROWS {
            let offset = reader.consumed;
            match reader.next() {
                Ok(Some(row)) if row.extent() == 0 => blanks += 1,
                Ok(Some(row)) if is_decoration(&row) => {}
                Ok(Some(row)) => {
                    rows.push(SampleRow::new(&row, offset, blanks > 0));
                    blanks_before.push(std::mem::take(&mut blanks));
                }
                end => {
                    broke = end.is_err();
                    break;
                }
            }
        }
        // Line ends such as CR CR LF put a blank under every row, which then sets no row apart.
        if let Some(usual) = blanks_before.iter().skip(1).min().filter(|_| rows.len() >= 4) {
            rows.iter_mut()
                .zip(&blanks_before)
                .for_each(|(row, blanks)| row.after_blank = blanks > usual);
        }

        let header = if header_row != HeaderRow::Detect { 0 } else { header::find(&rows) };
        Self { dialect, rows, header, broke }
    }

    fn body(&self) -> &[SampleRow] {
        self.rows.get(self.header + 1..).unwrap_or_default()
    }

    fn header_len(&self) -> usize {
        self.rows.get(self.header).map_or(0, |header| header.len)
    }

    /// Under a header with no spaces, only quotes that need this reading show that the spaces are
    /// not data.
    fn is_spaced_throughout(&self, plain: &Self) -> bool {
        if plain.has_loose_quotes()
            && !self.has_loose_quotes()
            && !self.broke
            && self.all_rows_fit()
        {
            return true;
        }
        let header_is_spaced = self
            .rows
            .get(self.header)
            .is_some_and(|row| row.extent() > 1 && !row.quirks.is_unspaced());
        let split = self.body().iter().filter(|row| row.extent() > 1);
        header_is_spaced
            && split.clone().filter(|row| row.quirks.is_unspaced()).count() * 2
                < split.count().max(1)
    }

    fn has_cells_that_start_with(&self, mark: &str) -> bool {
        self.rows.iter().flat_map(|row| &row.cells).any(|cell| cell.starts_with(mark))
    }

    /// Whether this reading, with single quotes, is better than the `usual` one. Apostrophes do not
    /// pair up cleanly, and a nickname in quotes is rare where a way of writing is not.
    fn has_single_quotes(&self, usual: &Self) -> bool {
        let is_clean = !self.broke
            && self.all_rows_fit()
            && !self.has_loose_quotes()
            && !self.has_cells_that_start_with("\"");
        let opens_a_quote = usual.rows[usual.header..]
            .iter()
            .map(|row| row.cells.iter().any(|cell| cell.starts_with('\'')));
        let is_the_habit = opens_a_quote.clone().next() == Some(true)
            || opens_a_quote.filter(|&opens| opens).count() * 4 >= usual.body().len().max(2) * 3;
        let swallows_rows = self.rows.iter().filter(|row| row.quirks.line_break).count() * 2
            >= self.body().len().max(1);
        is_clean && !swallows_rows && (is_the_habit || usual.broke || !usual.all_rows_fit())
    }

    fn all_rows_fit(&self) -> bool {
        self.body().iter().all(|row| row.len == self.header_len())
    }

    fn has_loose_quotes(&self) -> bool {
        self.body().iter().any(|row| row.quirks.loose_quote)
    }

    /// A pipe or semicolon that only the header has is part of a heading.
    fn has_columns(&self) -> bool {
        let in_the_rows = self.body().is_empty() || self.body().iter().any(|row| row.len > 1);
        let leaves_pipes = self.dialect.delimiter.is_long()
            && self
                .rows
                .get(self.header)
                .is_some_and(|row| row.cells.iter().any(|cell| cell.contains('|')));
        self.header_len() > 1
            && !leaves_pipes
            && (in_the_rows || self.dialect.delimiter == Delimiter::COMMA)
    }

    /// Higher is better: first the share of rows that parse cleanly to the header's width.
    fn score(&self) -> impl Ord + use<> {
        let width = self.header_len();
        let earned: usize = self.rows.iter().map(|row| points(row, width)).sum();
        let consistency = earned * 1000 / (self.rows.len() + usize::from(self.broke)).max(1);
        let like_prose =
            self.dialect.spaced || self.rows.get(self.header).is_some_and(|row| row.reads_as_prose);
        // A lone row is consistent with anything, so there the delimiter that comes first is the
        // best guess.
        let lone_row = self.rows.first().filter(|_| self.rows.len() == 1);
        // Wherever `||` splits a file consistently, so does `|`.
        (
            consistency,
            self.dialect.delimiter.is_long(),
            Reverse(like_prose),
            Reverse(lone_row.and_then(|row| row.cells.first()).map(String::len)),
            width,
        )
    }
}

/// How well a row fits a header of `width` cells, out of 4.
fn points(row: &SampleRow, width: usize) -> usize {
    match (row.len == width, row.len > 1 && row.extent() <= width) {
        (true, _) if !row.quirks.loose_quote => 4,
        (true, _) => 3,
        (false, true) => 1,
        (false, false) => 0,
    }
}
