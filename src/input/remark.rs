//! What the uploader is told about a file that is read.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Weight {
    /// The file was probably misread, so someone should look.
    Doubt,
    /// Athena would misread the upload, so it reads a copy.
    Repair,
    /// It changes no answer.
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum RemarkKind {
    HeaderLooksLikeData,
    HeaderLooksLikeTitle,
    HeaderOfSeveralRows,
    HeaderTooWide,
    SecondHeader,
    StackedTables,
    OtherDelimiter,
    ShortRow,
    WideRow,
    SwallowedRows,
    SplitQuote,
    TotalsRow,
    TotalDoesNotAddUp,
    TooManyTotals,
    RuinedNumber,
    GarbledText,
    UnsavedFormula,
    BrokenFormula,
    LinesAboveHeader,
    NoHeader,
    BlankRow,
    DroppedRow,
    Backslash,
    EscapedQuotes,
    LooseQuote,
    OtherQuote,
    SpaceAfterDelimiter,
    Encoding,
    LineBreak,
    DroppedTotal,
    Footnote,
    RepeatedHeader,
    Decoration,
    InvisibleMark,
    TextAsFormula,
    SingleQuotes,
    LongDelimiter,
    OptionalCells,
    ErrorCell,
    HiddenRows,
}

/// One kind of finding: where it first occurs, and on how many rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Remark {
    pub kind: RemarkKind,
    pub line: u64,
    pub count: u64,
}

impl Remark {
    pub(crate) fn weight(&self) -> Weight {
        use RemarkKind::*;
        match self.kind {
            HeaderLooksLikeData | HeaderLooksLikeTitle | HeaderOfSeveralRows | HeaderTooWide
            | SecondHeader | StackedTables | OtherDelimiter | ShortRow | WideRow
            | SwallowedRows | SplitQuote | TotalsRow | TotalDoesNotAddUp | TooManyTotals
            | RuinedNumber | GarbledText | UnsavedFormula | BrokenFormula => Weight::Doubt,
            LinesAboveHeader | NoHeader | BlankRow | DroppedRow | Backslash | EscapedQuotes
            | LooseQuote | OtherQuote | SpaceAfterDelimiter | Encoding | LineBreak
            | DroppedTotal | Footnote | RepeatedHeader | Decoration | InvisibleMark
            | TextAsFormula | SingleQuotes | LongDelimiter => Weight::Repair,
            OptionalCells | ErrorCell | HiddenRows => Weight::Note,
        }
    }

    /// One remark on all of `lines`, if there are any.
    pub(super) fn on_lines(kind: RemarkKind, lines: &[u64]) -> Option<Self> {
        Some(Self { kind, line: *lines.first()?, count: lines.len() as u64 })
    }

    /// Counts one more of `kind`.
    pub(super) fn add(remarks: &mut Vec<Self>, kind: RemarkKind, line: u64) {
        match remarks.iter_mut().find(|remark| remark.kind == kind) {
            Some(remark) => remark.count += 1,
            None => remarks.push(Self { kind, line, count: 1 }),
        }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        use RemarkKind::*;
        let Self { kind, line, count } = *self;
        let at = if count == 1 {
            format!("Line {line}")
        } else {
            format!("{count} rows, first on line {line}")
        };
        let sentence = match kind {
            HeaderLooksLikeData => &format!(
                "Line {line} was taken as the header, but it looks like data. Add a row of \
                 headings above it. If it is right, put header_row = {line} in _table.toml; if the \
                 file has no header, header_row = 0."
            ),
            HeaderLooksLikeTitle => &format!(
                "Line {line} was taken as the header, but it may be a title. If it is, delete it, \
                 or give the real header's line as header_row in _table.toml. If it is the header, \
                 fill in any empty headings, or put header_row = {line} there."
            ),
            WideRow => &format!(
                "{at}: more cells than the other rows, the extra ones empty. A separator inside a \
                 value, such as an unquoted comma, may have pushed values into the wrong columns. \
                 Put double quotes round that value, or remove the extra separator."
            ),
            SwallowedRows => &format!(
                "{at}: one quoted value seems to hold the following rows. Look there for a stray \
                 quote or ditto mark."
            ),
            SplitQuote => &format!(
                "{at}: a quoted value was split at a separator inside it, because its opening \
                 quote does not come straight after a separator. Remove the space there, or add \
                 the missing separator."
            ),
            LinesAboveHeader => {
                &format!("The header is on line {line}. The lines above it were skipped.")
            }
            NoHeader => "Read with no header, as the settings say.",
            BlankRow => &format!("{at}: blank, so left out."),
            DroppedRow => &format!(
                "drop_rows in the settings dropped {count} {}, starting at line {line}.",
                if count == 1 { "row" } else { "rows" }
            ),
            Backslash => &format!("{at}: a backslash, kept as typed."),
            EscapedQuotes => {
                "The file escapes with backslashes, so \\\" was read as a quote and \\\\ as one \
                 backslash."
            }
            LooseQuote => &format!("{at}: a quote inside a value, kept as typed."),
            OtherQuote => "Read with the quote character that the settings give.",
            SpaceAfterDelimiter => "The space after each separator was left out.",
            Encoding => "The text was converted to UTF-8.",
            LineBreak => &format!(
                "{at}: a line break in a cell became a space, because Athena cannot hold one."
            ),
            HeaderOfSeveralRows => &format!(
                "The headings seem to take more than one row, but only line {line} was used. Put \
                 each heading in one cell of one row. If line {line} is enough, put header_row = \
                 {line} in _table.toml."
            ),
            HeaderTooWide => &format!(
                "The header on line {line} has more cells than any row, so values may be under \
                 the wrong headings. Remove the heading or the empty cell that has no column."
            ),
            SecondHeader => &format!(
                "{at}: looks like more headings or a row of units, and is in the table as data. \
                 Delete it, and check that the rows under it are in the same columns as the rest."
            ),
            StackedTables => &format!(
                "The file holds more than one table, and only the one with the most rows was \
                 read. Another starts on line {line}. Save each table as a file of its own."
            ),
            OtherDelimiter => {
                "The file was read as one column, but it seems to hold several. In Excel: Data, \
                 Text to Columns, and save it as CSV UTF-8. If its name ends in .tsv, end it in \
                 .csv; if _table.toml gives a delimiter, correct that."
            }
            ShortRow => &format!(
                "{at}: fewer values than the other rows, so some may be in the wrong columns. \
                 Look there for a missing separator or a line break inside a value, and put it \
                 right or delete the line."
            ),
            OptionalCells => &format!(
                "{at}: fewer values than there are columns. The missing cells have no value."
            ),
            TotalsRow => &format!(
                "{at}: a total of other rows, so a sum would count them twice. Delete it, or put totals = \"drop\" in _table.toml to leave totals out. If \
                 it belongs there, put totals = \"keep\"."
            ),
            TotalDoesNotAddUp => &format!(
                "{at}: labelled as a total, but not the sum of the other rows. It is in the \
                 table. Check that no rows are missing, and delete it. If it is data, put totals = \
                 \"keep\" in _table.toml."
            ),
            TooManyTotals => &format!(
                "From line {line} on, there are too many possible totals to check. Export the \
                 file without its totals, or if it has none, put totals = \"keep\" in \
                 _table.toml."
            ),
            DroppedTotal => {
                &format!("{at}: a total of other rows, left out as the totals setting says.")
            }
            Footnote => &format!("{at}: a footnote, so left out."),
            RepeatedHeader => &format!("{at}: the header again, so left out."),
            Decoration => &format!(
                "{at}: a line of dashes or a count of rows from a database tool, so left out."
            ),
            InvisibleMark => {
                "An invisible mark where files were joined, or where the file ends, was left out."
            }
            TextAsFormula => {
                &format!("{at}: a value written like =\"007\" was read as 007, as Excel shows it.")
            }
            SingleQuotes => "The single quotes round the values were left out.",
            LongDelimiter => {
                "The separator is one that Athena cannot split on, so the copy has commas."
            }
            GarbledText => &format!(
                "{at}: garbled text, such as Â£ in place of £. The file was saved in one encoding \
                 and read in another. Export it again from its source as CSV UTF-8. If it looks \
                 right in Notepad, put encoding = \"utf-8\" in _table.toml."
            ),
            HiddenRows => &format!(
                "{at}: hidden or filtered out in the workbook, but in the table all the same. \
                 Delete any rows that do not belong there."
            ),
            BrokenFormula => &format!(
                "{at}: an Excel error such as #REF! or #VALUE!, read as an empty cell, so a sum \
                 would miss it. Mend the formula, or clear the cell."
            ),
            RuinedNumber => &format!(
                "{at}: a number written like 1.0002E+17. Excel does this to long numbers, and \
                 loses their last digits. Format the column as Text in the original, and export it \
                 again."
            ),
            ErrorCell => &format!(
                "{at}: an Excel error that means no value, #N/A or #DIV/0!, read as an empty cell."
            ),
            UnsavedFormula => &format!(
                "{at}: a formula with no saved result, read as an empty cell. Open the workbook \
                 in Excel and save it."
            ),
        };
        out.write_str(sentence)
    }
}
