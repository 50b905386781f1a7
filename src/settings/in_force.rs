//! The settings that apply to one folder.

use std::collections::BTreeMap;

use glob::Pattern;
use regex::{Regex, RegexSet};

use super::file::{Position, SettingsError, SettingsFile};
use crate::input::ReadOptions;
use crate::types::DateOrder;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Matching {
    #[default]
    Exact,
    ByName,
}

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

impl ColumnSetting {
    pub(crate) fn is_masked(&self) -> bool {
        self.personal == Some(true)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub read: ReadOptions,
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    pub include_regex: RegexSet,
    pub uploaded_after: Option<i64>,
    pub subfolders: bool,
    pub name_pattern: Option<Regex>,
    pub file_columns: bool,
    pub update: Update,
    pub key: Vec<String>,
    pub matching: Matching,
    pub split: Option<Split>,
    pub allow_overlap: bool,
    /// For dates whose order the files do not show.
    pub dates: Option<DateOrder>,
    /// Of the texts that these settings were read from.
    pub digest: String,
    pub columns: Vec<ColumnSetting>,
    /// Where each key that is set was written.
    pub positions: BTreeMap<String, Position>,
    /// With any, the folder is frozen, and the rest of these serve only to apply its masks.
    pub mistakes: Vec<SettingsError>,
}

impl Settings {
    /// A mistake at the place where `key` is set.
    pub(crate) fn blame(&self, key: &str, text: impl Into<String>) -> SettingsError {
        match self.positions.get(key) {
            Some(position) => position.mistake(text),
            None => SettingsFile::Table.mistake(None, text),
        }
    }

    /// Whether the mistakes, if there are any, leave it clear how files are read.
    pub(crate) fn can_read_files(&self) -> bool {
        self.mistakes
            .iter()
            .all(|mistake| mistake.file == SettingsFile::Columns && !self.read.is_headerless())
    }

    /// Whether a table that read its folder would show the next upload's rows too soon.
    pub(crate) fn needs_a_mirror(&self) -> bool {
        self.split.is_some() || self.update == Update::Replace
    }

    pub(crate) fn matches_by_name(&self) -> bool {
        self.matching == Matching::ByName
    }

    pub(crate) fn column(&self, name: &str) -> Option<&ColumnSetting> {
        self.columns.iter().find(|column| column.name == name)
    }
}
