//! The schema in force, which a table carries in one parameter. Its JSON is a stored format: only
//! ever add to it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Table;
use crate::digest::to_json;
use crate::input::Delimiter;
use crate::naming::cut;

const LAYOUT: &str = "upload_catalog.layout";
/// Glue's limit on one parameter. A longer layout goes on in `upload_catalog.layout.1` and so on.
const MAX_PARAMETER_BYTES: usize = 512_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredSchema {
    /// The files' own columns, normalised.
    pub header: Vec<String>,
    /// `csv` or `tsv`, or `None` while no such file has set it.
    pub extension: Option<String>,
    pub delimiter: Delimiter,
    /// May name columns that no file has at present.
    #[serde(default)]
    pub masked: BTreeSet<String>,
    /// Those of them that are hashed.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub hashed: BTreeSet<String>,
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
    /// Identifies an upload that is unlike the snapshot that it overwrote or outlived.
    #[serde(default, rename = "emptied_by", skip_serializing_if = "Option::is_none")]
    pub unlike_upload: Option<String>,
    /// For each name that several keys of one file have had, those keys in the order of their
    /// columns.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub alike_keys: BTreeMap<String, Vec<String>>,
}

impl StoredSchema {
    /// `None` for a view, and for a table that has yet to be adopted.
    pub(crate) fn of(table: &Table) -> Option<Self> {
        let pieces = (0..).map_while(|at| table.parameters.get(&parameter(at)));
        serde_json::from_str(&pieces.map(String::as_str).collect::<String>()).ok()
    }

    pub(crate) fn store_in(&self, table: &mut Table) {
        table.parameters.retain(|name, _| !name.starts_with(LAYOUT));
        let json = to_json(self);
        let (mut rest, mut at) = (json.as_str(), 0);
        while !rest.is_empty() {
            let piece = cut(rest, MAX_PARAMETER_BYTES);
            table.parameters.insert(parameter(at), piece.to_owned());
            (rest, at) = (&rest[piece.len()..], at + 1);
        }
    }

    /// The stored schema, or else as much as the definition itself shows.
    pub(crate) fn inferred(table: &Table) -> Self {
        Self::of(table).unwrap_or_else(|| Self {
            header: table.column_names(),
            extension: None,
            delimiter: table.storage.delimiter().unwrap_or(Delimiter::COMMA),
            masked: table
                .columns
                .iter()
                .filter(|column| column.is_masked())
                .map(|c| c.name.clone())
                .collect(),
            hashed: BTreeSet::new(),
            headerless: false,
            naming: String::new(),
            label: None,
            adopted_names: false,
            unlike_upload: None,
            alike_keys: BTreeMap::new(),
        })
    }
}

fn parameter(piece: usize) -> String {
    if piece == 0 { LAYOUT.to_owned() } else { format!("{LAYOUT}.{piece}") }
}
