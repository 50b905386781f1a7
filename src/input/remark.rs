//! What the uploader is told about a file that is read.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Weight {
    /// The file was probably misread, so someone should look.
    Doubt,
    /// Athena would misread the upload, so it reads a copy.
    Repair,
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum RemarkKind {
    HeaderLooksLikeData,
    HeaderLooksLikeTitle,
    WideRow,
    SwallowedRows,
    SplitQuote,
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
    OtherDelimiter,
    ShortRow,
    TotalsRow,
    Footnote,
    SecondHeader,
    RuinedNumber,
    ErrorCell,
    UnsavedFormula,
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
            HeaderLooksLikeData | HeaderLooksLikeTitle | WideRow | SwallowedRows | SplitQuote => {
                Weight::Doubt
            }
            LinesAboveHeader | NoHeader | BlankRow | DroppedRow | Backslash | EscapedQuotes
            | LooseQuote | OtherQuote | SpaceAfterDelimiter | Encoding | LineBreak => {
                Weight::Repair
            }
            OtherDelimiter | ShortRow | TotalsRow | Footnote | SecondHeader | RuinedNumber
            | ErrorCell | UnsavedFormula => Weight::Note,
        }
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
                "{at}: a quoted value was split at a separator inside it, because a space comes \
                 before its opening quote. Remove that space."
            ),
            LinesAboveHeader => {
                &format!("The header is on line {line}. The lines above it were skipped.")
            }
            NoHeader => "Read with no header, as _table.toml says.",
            BlankRow => &format!("{at}: blank, so left out."),
            DroppedRow => &format!(
                "drop_rows in _table.toml dropped {count} {}, starting at line {line}.",
                if count == 1 { "row" } else { "rows" }
            ),
            Backslash => &format!("{at}: a backslash, kept as typed."),
            EscapedQuotes => {
                "The file escapes with backslashes, so \\\" was read as a quote and \\\\ as one \
                 backslash."
            }
            LooseQuote => &format!("{at}: a quote inside a value, kept as typed."),
            OtherQuote => "Read with the quote character that _table.toml gives.",
            SpaceAfterDelimiter => "The space after each separator was left out.",
            Encoding => "The text was converted to UTF-8.",
            LineBreak => &format!(
                "{at}: a line break in a cell became a space, because Athena cannot hold one."
            ),
            OtherDelimiter => {
                "The file was read as one column, but its heading has another separator in it. If \
                 it has more columns, end its name in .csv, and correct or remove any delimiter in \
                 _table.toml."
            }
            ShortRow => &format!(
                "{at}: fewer values than there are columns. The missing cells have no value."
            ),
            TotalsRow => &format!(
                "{at}: looks like a totals row. It is in the table, so a sum would count it \
                 twice. Delete it, or set drop_rows in _table.toml."
            ),
            Footnote => &format!(
                "{at}: looks like a footnote. It is in the table. Delete it, or set drop_rows in \
                 _table.toml."
            ),
            SecondHeader => &format!(
                "{at}: looks like a second header row or a row of units. It is in the table."
            ),
            RuinedNumber => &format!(
                "{at}: a number written like 1.0002E+17. Excel does this to long numbers, and \
                 loses their last digits. Format the column as Text in the original, and export it \
                 again."
            ),
            ErrorCell => &format!("{at}: an Excel error such as #N/A, read as an empty cell."),
            UnsavedFormula => &format!(
                "{at}: a formula with no saved result, read as an empty cell. Open the workbook \
                 in Excel and save it."
            ),
        };
        out.write_str(sentence)
    }
}
