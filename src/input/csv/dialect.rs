//! How a text file sets its values apart.

use crate::input::{Delimiter, Format};

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub delimiter: Delimiter,
    pub quote: Option<u8>,
    /// One space after each delimiter belongs to the delimiter.
    pub spaced: bool,
    /// A backslash takes the meaning away from a quote, a delimiter, a line end or another
    /// backslash.
    pub escapes: bool,
    pub sheet: Option<SheetColumns>,
}

impl Dialect {
    /// Athena never reads such a row as it is.
    pub(super) const UNQUOTED: Self = Self {
        delimiter: Delimiter::COMMA,
        quote: None,
        spaced: false,
        escapes: false,
        sheet: None,
    };
}

/// The columns that a sheet uses. Every row has them all, and none of the empty margin on their
/// left.
#[derive(Clone, Copy, Debug)]
pub(in crate::input) struct SheetColumns {
    pub first: usize,
    pub end: usize,
}

/// What is known about one file before it is read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DialectHints {
    pub(super) delimiter: Option<Delimiter>,
    /// Set for the text that a sheet was turned into, whose dialect is our own.
    pub(super) sheet: Option<SheetColumns>,
}

impl DialectHints {
    pub(crate) fn of(format: &Format) -> Self {
        Self { delimiter: format.delimiter(), ..Self::default() }
    }

    pub(in crate::input) fn of_sheet(columns: Option<SheetColumns>) -> Self {
        Self { sheet: columns, ..Self::default() }
    }
}
