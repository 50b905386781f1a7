//! The settings files, and mistakes in them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::naming::{COLUMN_SETTINGS, TABLE_SETTINGS};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum SettingsFile {
    Table,
    Columns,
}

/// A settings file's text, or why it has none.
pub(crate) type FileText = Result<String, SettingsError>;

impl SettingsFile {
    pub(crate) const BOTH: [Self; 2] = [Self::Table, Self::Columns];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Table => TABLE_SETTINGS,
            Self::Columns => COLUMN_SETTINGS,
        }
    }

    pub(crate) fn check_size(self, size: u64) -> Result<(), SettingsError> {
        let kib = if self == Self::Table { 64 } else { 1024 };
        if size > kib << 10 {
            return Err(
                self.mistake(None, format!("The file is over the limit of {kib} KiB. Shorten it."))
            );
        }
        Ok(())
    }

    pub(crate) fn decode(self, bytes: &[u8]) -> FileText {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed {
            let line = text.find('\u{fffd}').map(|at| line_of(&text, at));
            let cure = "\
                This is not UTF-8 text. In Notepad: Save As, Encoding: UTF-8. In Excel: Save \
                As, CSV UTF-8.";
            return Err(self.mistake(line, cure));
        }
        Ok(text.into_owned())
    }

    pub(crate) fn mistake(self, line: Option<u64>, text: impl Into<String>) -> SettingsError {
        SettingsError { file: self, line, text: text.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SettingsError {
    pub file: SettingsFile,
    pub(super) line: Option<u64>,
    text: String,
}

impl fmt::Display for SettingsError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}, line {line}: {}", self.file.name(), self.text),
            None => write!(out, "{}: {}", self.file.name(), self.text),
        }
    }
}

/// Where a setting is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Position {
    pub file: SettingsFile,
    pub line: u64,
}

impl Position {
    pub(crate) fn mistake(self, text: impl Into<String>) -> SettingsError {
        self.file.mistake(Some(self.line), text)
    }
}

pub(super) fn line_of(text: &str, offset: usize) -> u64 {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u64 + 1
}
