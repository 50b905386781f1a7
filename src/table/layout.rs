//! The layout in force, which a table carries in one parameter. Its JSON is a stored format: only ever add to it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::definition::{LAYOUT, Table};
use crate::file::{Delimiter, Kind};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Layout {
    /// The files' own columns, normalised.
    pub header: Vec<String>,
    /// `None` while no `.csv` or `.tsv` file has set it.
    pub extension: Option<Kind>,
    pub delimiter: Delimiter,
    /// May name columns that no file has at present.
    #[serde(default)]
    pub masked: BTreeSet<String>,
    #[serde(default)]
    pub headerless: bool,
    /// A digest of the settings that gave the header its names.
    #[serde(default)]
    pub naming: String,
    /// With `split`, the sheet or file name that owns the table.
    #[serde(default)]
    pub label: Option<String>,
    /// The table goes by the column names that it had when it was adopted.
    #[serde(default)]
    pub adopted_names: bool,
}

impl Layout {
    /// `None` for a view, and for a table that has yet to be adopted.
    pub(super) fn of(table: &Table) -> Option<Self> {
        serde_json::from_str(table.parameters.get(LAYOUT)?).ok()
    }

    /// The stored layout, or else as much as the definition itself shows.
    pub(super) fn evident(table: &Table) -> Self {
        Self::of(table).unwrap_or_else(|| Self {
            header: table.column_names(),
            extension: None,
            delimiter: table.delimiter().unwrap_or(Delimiter::COMMA),
            masked: table
                .columns
                .iter()
                .filter(|column| column.is_masked())
                .map(|c| c.name.clone())
                .collect(),
            headerless: false,
            naming: String::new(),
            label: None,
            adopted_names: false,
        })
    }
}
