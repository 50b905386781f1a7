//! How to read a file. The defaults are the upload contract; a folder's settings replace them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use encoding_rs::Encoding;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Format;
use super::types::Declared;
use crate::digest::digest;

/// Raise this whenever the same bytes could get another verdict or another copy.
pub(crate) const SCANNER_VERSION: u32 = 1;

/// One ASCII character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "char", try_from = "char")]
pub(crate) struct Delimiter(u8);

impl Delimiter {
    pub(crate) const COMMA: Self = Self(b',');
    pub(crate) const TAB: Self = Self(b'\t');
    pub(crate) const PIPE: Self = Self(b'|');
    pub(crate) const SEMICOLON: Self = Self(b';');

    pub(crate) fn byte(self) -> u8 {
        self.0
    }
}

impl TryFrom<char> for Delimiter {
    type Error = &'static str;

    fn try_from(character: char) -> Result<Self, Self::Error> {
        match u8::try_from(character) {
            Ok(byte @ 1..128) if !b"\"\\\r\n".contains(&byte) => Ok(Self(byte)),
            _ => Err(
                "a delimiter is one ASCII character other than a double quote, a backslash or a line end",
            ),
        }
    }
}

impl From<Delimiter> for char {
    fn from(delimiter: Delimiter) -> char {
        delimiter.0.into()
    }
}

impl fmt::Display for Delimiter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::COMMA => out.write_str("comma"),
            Self::TAB => out.write_str("tab"),
            Self::PIPE => out.write_str("pipe"),
            Self::SEMICOLON => out.write_str("semicolon"),
            other => write!(out, "{:?}", char::from(other)),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) enum Sheets {
    /// The first visible sheet with data.
    #[default]
    First,
    Named(String),
    /// Every visible sheet with data.
    All,
}

/// Which columns the scan profiles for the typed view.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Typing {
    pub detect: bool,
    pub declared: BTreeMap<String, Declared>,
}

impl Typing {
    pub(crate) fn is_wanted(&self) -> bool {
        self.detect || !self.declared.is_empty()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ReadOptions {
    pub encoding: &'static Encoding,
    pub delimiter: Option<Delimiter>,
    /// `None` when quotes are ordinary characters.
    pub quote: Option<u8>,
    /// `Some(0)` when there is no header.
    pub header_row: Option<u64>,
    /// The headings of a file that has none.
    pub given_headings: Vec<String>,
    pub rename: BTreeMap<String, String>,
    pub drop_rows: Option<Regex>,
    pub formats: BTreeSet<Format>,
    pub sheets: Sheets,
    pub typing: Typing,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            encoding: encoding_rs::UTF_8,
            delimiter: None,
            quote: Some(b'"'),
            header_row: None,
            given_headings: Vec::new(),
            rename: BTreeMap::new(),
            drop_rows: None,
            formats: BTreeSet::new(),
            sheets: Sheets::First,
            typing: Typing::default(),
        }
    }
}

impl ReadOptions {
    pub(crate) fn is_headerless(&self) -> bool {
        self.header_row == Some(0)
    }

    /// Changes when the same file could get other column names.
    pub(crate) fn naming_digest(&self) -> String {
        let cells = (self.encoding.name(), self.delimiter, self.quote, &self.sheets);
        digest(&(cells, self.header_row, &self.given_headings, &self.rename), 12)
    }

    /// Changes when the same file could give other rows.
    pub(crate) fn rows_digest(&self) -> String {
        digest(
            &(SCANNER_VERSION, self.naming_digest(), self.drop_rows.as_ref().map(Regex::as_str)),
            12,
        )
    }

    /// Changes when the same file could get another verdict.
    pub(crate) fn verdict_digest(&self) -> String {
        digest(&(self.rows_digest(), &self.formats, &self.typing), 12)
    }
}
