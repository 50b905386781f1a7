//! A catalog table, and the parts of it that are ours to set. Whatever else it holds is kept.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use crate::digest::{digest, to_json};
use crate::file::Delimiter;
use crate::naming::comment;

// These names are a stored format, and analysts read the counts.
const FOLDER: &str = "upload_catalog.folder";
pub(super) const LAYOUT: &str = "upload_catalog.layout";
const COMMENTS: &str = "upload_catalog.comments";
const FILES: &str = "upload_catalog.files";
const ROWS: &str = "upload_catalog.rows";
const REJECTED_FILES: &str = "upload_catalog.rejected_files";
const PERSONAL: &str = "pii";

const OPEN_CSV_SERDE: &str = "org.apache.hadoop.hive.serde2.OpenCSVSerde";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Column {
    pub name: String,
    /// In Hive's words.
    #[serde(rename = "type")]
    pub kind: String,
    pub comment: Option<String>,
    pub parameters: BTreeMap<String, String>,
}

impl Column {
    pub(crate) fn is_masked(&self) -> bool {
        self.parameters.get(PERSONAL).is_some_and(|value| value == "true")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Table {
    pub name: String,
    pub columns: Vec<Column>,
    /// Empty for a view.
    pub location: String,
    pub serde: Option<String>,
    pub serde_parameters: BTreeMap<String, String>,
    pub storage_parameters: BTreeMap<String, String>,
    pub parameters: BTreeMap<String, String>,
    pub view_text: Option<String>,
    pub description: Option<String>,
    /// The person or team named in the catalog, which we only keep.
    pub keeper: Option<String>,
    pub partitioned: bool,
    /// Set by the catalog. An update must give the one that it replaces.
    pub version: Option<String>,
}

/// A column as the files and settings describe it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct ColumnDesign {
    pub name: String,
    /// As typed. `None` for an added column, and when no file is readable.
    pub heading: Option<String>,
    pub description: Option<String>,
    pub masked: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Counts {
    pub files: usize,
    pub rows: u64,
    pub rejected_files: usize,
}

impl Table {
    pub(crate) fn is_view(&self) -> bool {
        self.view_text.is_some()
    }

    pub(crate) fn column_names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    pub(crate) fn delimiter(&self) -> Option<Delimiter> {
        self.serde_parameters.get("separatorChar")?.parse::<char>().ok()?.try_into().ok()
    }

    pub(super) fn rows(&self) -> Option<u64> {
        self.parameters.get(ROWS)?.parse().ok()
    }

    /// The URI of the folder that this table belongs to: the one its parameter names or, if it is called
    /// `adoptable_name` and looks like one of the Python function's, its location.
    pub(crate) fn owner(&self, adoptable_name: &str) -> Option<String> {
        let adoptable = self.name == adoptable_name
            && self.serde.as_deref() == Some(OPEN_CSV_SERDE)
            && !self.partitioned;
        let location = || format!("{}/", self.location.strip_suffix('/').unwrap_or(&self.location));
        self.parameters.get(FOLDER).cloned().or_else(|| adoptable.then(location))
    }

    /// `existing` or a new table, marked as belonging to the folder at `location`.
    pub(super) fn claimed(name: &str, existing: Option<&Self>, location: &str) -> Self {
        let mut table =
            existing.cloned().unwrap_or_else(|| Self { name: name.to_owned(), ..Self::default() });
        table.set([(FOLDER, location.to_owned())]);
        table
    }

    pub(super) fn set<const N: usize>(&mut self, parameters: [(&str, String); N]) {
        self.parameters.extend(parameters.map(|(name, value)| (name.to_owned(), value)));
    }

    pub(super) fn set_counts(&mut self, counts: Counts) {
        self.set([
            (FILES, counts.files.to_string()),
            (ROWS, counts.rows.to_string()),
            (REJECTED_FILES, counts.rejected_files.to_string()),
        ]);
    }

    pub(super) fn set_layout(&mut self, layout: &Layout, columns: &[ColumnDesign]) {
        self.serde = Some(OPEN_CSV_SERDE.to_owned());
        let serde =
            [("separatorChar", layout.delimiter.into()), ("quoteChar", '"'), ("escapeChar", '\\')];
        self.serde_parameters
            .extend(serde.map(|(name, character)| (name.to_owned(), character.to_string())));
        self.set([
            ("EXTERNAL", "TRUE".to_owned()),
            ("classification", "csv".to_owned()),
            ("skip.header.line.count", "1".to_owned()),
            (LAYOUT, to_json(layout)),
        ]);
        self.set_columns(columns);
    }

    fn set_columns(&mut self, columns: &[ColumnDesign]) {
        // A digest of each comment that we wrote shows whether someone has edited it since.
        let written: BTreeMap<String, String> = self
            .parameters
            .get(COMMENTS)
            .and_then(|json| serde_json::from_str(json).ok())
            .unwrap_or_default();
        let mut existing: BTreeMap<String, Column> =
            self.columns.drain(..).map(|c| (c.name.clone(), c)).collect();
        let mut now_written = BTreeMap::new();
        for design in columns {
            let mut column = existing.remove(&design.name).unwrap_or_default();
            let before = written.get(&design.name);
            let wanted =
                design.description.as_ref().or(design.heading.as_ref()).map(|text| comment(text));
            let after = wanted.as_ref().map(|text| digest(text, 8));
            let edited =
                column.comment.as_ref().is_some_and(|text| Some(&digest(text, 8)) != before);
            let newly_described = design.description.is_some() && after.as_ref() != before;
            if wanted.is_some() && (!edited || newly_described) {
                column.comment = wanted.filter(|text| !text.is_empty());
            }
            now_written.extend(
                after.as_ref().or(before).map(|digest| (design.name.clone(), digest.clone())),
            );
            column.mark(design.masked);
            self.columns.push(Column {
                name: design.name.clone(),
                kind: "string".to_owned(),
                ..column
            });
        }
        self.set([(COMMENTS, to_json(&now_written))]);
    }
}

impl Column {
    pub(super) fn mark(&mut self, masked: bool) {
        if masked {
            self.parameters.insert(PERSONAL.to_owned(), "true".to_owned());
        } else if self.is_masked() {
            self.parameters.remove(PERSONAL);
        }
    }
}
