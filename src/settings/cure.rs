//! Changes to `_table.toml` that the status page can offer. None of them lifts a mask, or only
//! silences a warning.

use std::fmt;

use toml_edit::{Array, DocumentMut, InlineTable, Item, Value};

use super::Settings;
use crate::naming::listed;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cure {
    Encoding(&'static str),
    /// The names to add.
    Formats(Vec<String>),
    AnyCase,
    DropTotals,
    Rename(Vec<Renaming>),
    ByName,
    EverySheet,
    Sheet(String),
    /// 0 for none.
    HeaderRow(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Renaming {
    pub from: String,
    pub to: String,
    /// The same two, as the uploader knows them.
    pub typed: [String; 2],
}

impl Cure {
    /// The folder's `_table.toml` with this cure in it, and its comments kept. `None` if that file
    /// cannot be read.
    pub(crate) fn added_to(&self, settings: &Settings) -> Option<String> {
        let text = settings.texts.table.clone().unwrap_or(Ok(String::new())).ok()?;
        let mut document: DocumentMut = text.parse().ok()?;
        let (key, mut value) = self.setting(settings);
        if let Some(old) = document.get(key).and_then(Item::as_value) {
            *value.decor_mut() = old.decor().clone();
        }
        match (document.get_mut(key).and_then(Item::as_table_mut), value) {
            (Some(table), Value::InlineTable(pairs)) => {
                let new: Vec<_> =
                    pairs.into_iter().filter(|(key, _)| !table.contains_key(key)).collect();
                table.extend(new);
            }
            (_, value) => document[key] = Item::Value(value),
        }
        // Notepad on older systems shows only these line ends.
        Some(document.to_string().replace("\r\n", "\n").replace('\n', "\r\n"))
    }

    /// A list or a table replaces the one in the defaults, so it starts from what is in force.
    fn setting(&self, settings: &Settings) -> (&'static str, Value) {
        match self {
            Self::Encoding(label) => ("encoding", (*label).into()),
            Self::Formats(names) => {
                let present = settings.read.formats.names.iter().copied();
                (
                    "formats",
                    Array::from_iter(present.chain(names.iter().map(String::as_str))).into(),
                )
            }
            Self::AnyCase => ("any_case", true.into()),
            Self::DropTotals => ("totals", "drop".into()),
            Self::Rename(renamings) => {
                let new = renamings.iter().map(|renaming| (&renaming.from, &renaming.to));
                ("rename", InlineTable::from_iter(settings.read.rename.iter().chain(new)).into())
            }
            Self::ByName => ("match_columns", "by_name".into()),
            Self::EverySheet => ("sheet", "*".into()),
            Self::Sheet(name) => ("sheet", name.into()),
            Self::HeaderRow(line) => ("header_row", line.cast_signed().into()),
        }
    }
}

/// What it will do, in the uploader's words.
impl fmt::Display for Cure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sentence = match self {
            Self::Encoding("utf-8") => {
                "Read the text as UTF-8, so that £ signs and accents come out right."
            }
            Self::Encoding(_) => {
                "Read £ signs and accents the way that Excel's plain CSV saves them. Files that \
                 Excel saves as CSV UTF-8 will still be read."
            }
            Self::Formats(names) => &format!("Read {} files too.", listed(names)),
            Self::AnyCase => "Read files whose names end in capitals, such as .CSV.",
            Self::DropTotals => "Leave out the rows that are totals of other rows.",
            Self::Rename(renamings) => {
                let pairs = renamings.iter().map(|Renaming { typed: [from, to], .. }| {
                    format!("\"{from}\" into the column \"{to}\"")
                });
                &format!(
                    "Put {}. Use this only if they mean the same thing.",
                    Vec::from_iter(pairs).join(", and ")
                )
            }
            Self::ByName => {
                "Match columns by their headings, in any order. A column that a file lacks is \
                 empty in its rows."
            }
            Self::EverySheet => "Read every visible sheet of a workbook into the table.",
            Self::Sheet(name) => &format!("Read the sheet called {name} in place of the first."),
            Self::HeaderRow(0) => {
                "Read the first line as data, and number the columns in place of headings."
            }
            Self::HeaderRow(line) => {
                &format!("Take the headings from line {line}, and skip the lines above it.")
            }
        };
        out.write_str(sentence)
    }
}
