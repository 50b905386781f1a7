//! Writes a cure into `_table.toml`.

use toml_edit::{Array, DocumentMut, InlineTable, Item, Value};

use super::Settings;
use crate::problem::Cure;

impl Settings {
    /// The folder's `_table.toml` with `cure` in it, and its comments kept. `None` if that file
    /// cannot be read.
    pub(crate) fn table_file_with(&self, cure: &Cure) -> Option<String> {
        let text = self.texts.table.clone().unwrap_or(Ok(String::new())).ok()?;
        let mut document: DocumentMut = text.parse().ok()?;
        let (key, mut value) = self.setting_for(cure);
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
    fn setting_for(&self, cure: &Cure) -> (&'static str, Value) {
        match cure {
            Cure::Encoding(label) => ("encoding", label.into()),
            Cure::Formats(names) => {
                let present = self.read.formats.names.iter().copied();
                (
                    "formats",
                    Array::from_iter(present.chain(names.iter().map(String::as_str))).into(),
                )
            }
            Cure::AnyCase => ("any_case", true.into()),
            Cure::DropTotals => ("totals", "drop".into()),
            Cure::Rename(renamings) => {
                let new = renamings.iter().map(|renaming| (&renaming.from, &renaming.to));
                ("rename", InlineTable::from_iter(self.read.rename.iter().chain(new)).into())
            }
            Cure::ByName => ("match_columns", "by_name".into()),
            Cure::LatestByName => ("latest_by", "_file".into()),
            Cure::EverySheet => ("sheet", "*".into()),
            Cure::Sheet(name) => ("sheet", name.into()),
            Cure::HeaderRow(line) => ("header_row", line.cast_signed().into()),
        }
    }
}
