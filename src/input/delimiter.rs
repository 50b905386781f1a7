//! What separates the values of a row.

use std::fmt;

use serde::{Deserialize, Serialize};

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
                "a delimiter is one ASCII character other than a double quote, a backslash or a \
                 line end",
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
