//! The two optional files with which an uploader sets up a table.

mod columns_file;
mod table_file;
#[cfg(test)]
mod tests;

use std::fmt;

use glob::Pattern;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::file::ReadOptions;
use crate::naming::{COLUMN_SETTINGS, TABLE_SETTINGS};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Update {
    #[default]
    Append,
    Replace,
    Upsert,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Split {
    Sheet,
    File,
    Name,
}

/// One row of `_columns.csv`. Its type is in the read options.
#[derive(Clone, Debug)]
pub(crate) struct ColumnSetting {
    /// As typed.
    pub heading: String,
    /// Normalised and renamed.
    pub name: String,
    pub line: u64,
    pub description: Option<String>,
    /// `None` leaves a mask as it is.
    pub personal: Option<bool>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub read: ReadOptions,
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    pub include_regex: Vec<Regex>,
    pub uploaded_after: Option<i64>,
    pub subfolders: bool,
    pub name_pattern: Option<Regex>,
    pub file_columns: bool,
    pub update: Update,
    pub key: Vec<String>,
    pub key_line: Option<u64>,
    pub by_name: bool,
    pub split: Option<Split>,
    pub columns: Vec<ColumnSetting>,
}

impl Settings {
    /// The settings that the two files' texts give, or every mistake in them.
    pub(crate) fn parse(
        table: Option<&FileText>,
        columns: Option<&FileText>,
    ) -> Result<Self, Vec<Mistake>> {
        let mut settings = Self::default();
        let mut mistakes = Vec::new();
        let parsers = [
            (table, table_file::read as fn(&str, &mut Self) -> Vec<Mistake>),
            (columns, columns_file::read),
        ];
        for (text, read) in parsers {
            match text {
                Some(Ok(text)) => mistakes.extend(read(text, &mut settings)),
                Some(Err(mistake)) => mistakes.push(mistake.clone()),
                None => {}
            }
        }
        if mistakes.is_empty() { Ok(settings) } else { Err(mistakes) }
    }

    pub(crate) fn column(&self, name: &str) -> Option<&ColumnSetting> {
        self.columns.iter().find(|column| column.name == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum SettingsFile {
    Table,
    Columns,
}

/// A settings file's text, or why it has none.
pub(crate) type FileText = Result<String, Mistake>;

impl SettingsFile {
    pub(crate) const BOTH: [Self; 2] = [Self::Table, Self::Columns];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Table => TABLE_SETTINGS,
            Self::Columns => COLUMN_SETTINGS,
        }
    }

    pub(crate) fn check_size(self, size: u64) -> Result<(), Mistake> {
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
            let cure = "This is not UTF-8 text. In Notepad: Save As, Encoding: UTF-8. In Excel: Save As, CSV UTF-8.";
            return Err(self.mistake(line, cure));
        }
        Ok(text.into_owned())
    }

    pub(crate) fn mistake(self, line: Option<u64>, text: impl Into<String>) -> Mistake {
        Mistake { file: self, line, text: text.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mistake {
    pub file: SettingsFile,
    line: Option<u64>,
    text: String,
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}, line {line}: {}", self.file.name(), self.text),
            None => write!(out, "{}: {}", self.file.name(), self.text),
        }
    }
}

fn line_of(text: &str, offset: usize) -> u64 {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u64 + 1
}
