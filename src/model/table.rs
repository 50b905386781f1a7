//! A catalog table, and the parts of it that are ours to set. Whatever else it holds is kept.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Mask;
use crate::digest::digest;
use crate::input::Delimiter;

// These names are a stored format, and analysts read the counts.
const FOLDER: &str = "upload_catalog.folder";
const FILES: &str = "upload_catalog.files";
const ROWS: &str = "upload_catalog.rows";
const REJECTED_FILES: &str = "upload_catalog.rejected_files";
const STATUS: &str = "upload_catalog.status";
const ROWS_VERSION: &str = "upload_catalog.version";
/// Only a typed table has this.
pub(crate) const TYPE_HISTORY: &str = "upload_catalog.typed";
const PERSONAL: &str = "pii";
const HASHED: &str = "upload_catalog.hashed";
/// While a table has this, a query fails with its text.
const OFFLINE: &str = "presto_offline";

const PARQUET_SERDE: &str = "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe";
const HEADER_LINES: &str = "skip.header.line.count";
const CSV_CHARACTERS: [&str; 3] = ["separatorChar", "quoteChar", "escapeChar"];
const OPEN_CSV_SERDE: &str = "org.apache.hadoop.hive.serde2.OpenCSVSerde";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CatalogColumn {
    pub name: String,
    /// In Hive's words.
    #[serde(rename = "type")]
    pub kind: String,
    pub comment: Option<String>,
    pub parameters: BTreeMap<String, String>,
}

impl CatalogColumn {
    pub(crate) fn is_masked(&self) -> bool {
        self.parameters.get(PERSONAL).is_some_and(|value| value == "true")
    }

    pub(crate) fn mask(&self) -> Mask {
        match (self.is_masked(), self.parameters.contains_key(HASHED)) {
            (false, _) => Mask::Shown,
            (true, false) => Mask::Hidden,
            (true, true) => Mask::Hashed,
        }
    }

    pub(crate) fn set_mask(&mut self, mask: Mask) {
        self.parameters.remove(HASHED);
        self.parameters
            .extend((mask == Mask::Hashed).then(|| (HASHED.to_owned(), "true".to_owned())));
        if mask.is_on() {
            self.parameters.insert(PERSONAL.to_owned(), "true".to_owned());
        } else if self.is_masked() {
            self.parameters.remove(PERSONAL);
        }
    }
}

/// Where a table's rows are, and how Athena reads them. A view's is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Storage {
    pub location: String,
    pub serde: Option<String>,
    pub serde_parameters: BTreeMap<String, String>,
    #[serde(rename = "storage_parameters")]
    pub parameters: BTreeMap<String, String>,
    /// These are the last of the table's columns too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub partition_keys: Vec<CatalogColumn>,
}

impl Storage {
    /// Hadoop's classes for reading and writing its files.
    pub(crate) fn formats(&self) -> [&'static str; 2] {
        match self.serde.as_deref() {
            Some(PARQUET_SERDE) => [
                "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat",
                "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat",
            ],
            _ => [
                "org.apache.hadoop.mapred.TextInputFormat",
                "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
            ],
        }
    }

    pub(crate) fn delimiter(&self) -> Option<Delimiter> {
        Delimiter::new(self.serde_parameters.get("separatorChar")?).map(Delimiter::for_athena)
    }

    fn is_unpartitioned_csv(&self) -> bool {
        self.serde.as_deref() == Some(OPEN_CSV_SERDE) && self.partition_keys.is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Table {
    pub name: String,
    pub columns: Vec<CatalogColumn>,
    #[serde(flatten)]
    pub storage: Storage,
    pub parameters: BTreeMap<String, String>,
    pub view_text: Option<String>,
    pub description: Option<String>,
    /// The person or team named in the catalog, which we only keep.
    pub keeper: Option<String>,

    /// Set by the catalog. An update must give the one that it replaces.
    pub version: Option<String>,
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

    pub(crate) fn is_typed_table(&self) -> bool {
        self.parameters.contains_key(TYPE_HISTORY)
    }

    /// Whether it is a typed table, or the view that formats 1 and 2 had in its place.
    pub(crate) fn has_types(&self) -> bool {
        self.is_typed_table() || (self.is_view() && self.name.ends_with("__typed"))
    }

    /// Whether it holds a folder's rows as text, rather than being made from a table that does.
    pub(crate) fn is_text_table(&self) -> bool {
        !self.is_view() && !self.is_typed_table()
    }

    pub(crate) fn column_names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    pub(crate) fn rows(&self) -> Option<u64> {
        self.parameters.get(ROWS)?.parse().ok()
    }

    pub(crate) fn partition_names(&self) -> Vec<&String> {
        self.storage.partition_keys.iter().map(|key| &key.name).collect()
    }

    pub(crate) fn has_the_partition_keys_of(&self, other: &Self) -> bool {
        let [these, others] = [self, other]
            .map(|table| table.storage.partition_keys.iter().map(|key| (&key.name, &key.kind)));
        these.eq(others)
    }

    pub(crate) fn is_offline(&self) -> bool {
        self.parameters.contains_key(OFFLINE)
    }

    pub(crate) fn set_ready(&mut self, is_ready: bool) {
        self.set([(STATUS, if is_ready { "ready" } else { "attention" }.to_owned())]);
    }

    /// `contents` is a digest of the objects that it reads.
    pub(crate) fn set_rows_version(&mut self, contents: &str) {
        let columns =
            Vec::from_iter(self.columns.iter().map(|column| (&column.name, &column.kind)));
        let version = digest(&(contents, columns), 20);
        self.set([(ROWS_VERSION, version)]);
    }

    /// Whether Athena reads the uploads themselves, checked or not.
    pub(crate) fn reads(&self, folder_location: &str) -> bool {
        self.storage.location.trim_end_matches('/') == folder_location.trim_end_matches('/')
    }

    pub(crate) fn set_offline(&mut self, is_offline: bool) {
        if is_offline {
            self.set([(OFFLINE, "it is being rebuilt; try again in a minute".to_owned())]);
            self.set_ready(false);
        } else {
            self.parameters.remove(OFFLINE);
        }
    }

    /// The URI of the folder that this table belongs to: the one its parameter names or, if it is
    /// called `adoptable_name` and looks like one of the Python function's, its location.
    pub(crate) fn owner(&self, adoptable_name: &str) -> Option<String> {
        let is_adoptable = self.name == adoptable_name && self.storage.is_unpartitioned_csv();
        let location = self.storage.location.strip_suffix('/').unwrap_or(&self.storage.location);
        self.parameters
            .get(FOLDER)
            .cloned()
            .or_else(|| is_adoptable.then(|| format!("{location}/")))
    }

    /// `existing` or a new table, marked as belonging to the folder at `location`.
    pub(crate) fn claimed(name: &str, existing: Option<&Self>, location: &str) -> Self {
        let mut table =
            existing.cloned().unwrap_or_else(|| Self { name: name.to_owned(), ..Self::default() });
        table.set([(FOLDER, location.to_owned())]);
        table
    }

    pub(crate) fn set<const N: usize>(&mut self, parameters: [(&str, String); N]) {
        self.parameters.extend(parameters.map(|(name, value)| (name.to_owned(), value)));
    }

    /// Has Athena read the location as CSV files that each start with a header.
    pub(crate) fn store_as_csv(&mut self, delimiter: Delimiter) {
        self.storage.serde = Some(OPEN_CSV_SERDE.to_owned());
        for (name, character) in CSV_CHARACTERS.into_iter().zip([delimiter.as_str(), "\"", "\\"]) {
            self.storage.serde_parameters.insert(name.to_owned(), character.to_owned());
        }
        self.set([
            ("EXTERNAL", "TRUE".to_owned()),
            ("classification", "csv".to_owned()),
            (HEADER_LINES, "1".to_owned()),
        ]);
    }

    /// Has Athena read the location as Parquet, whose columns go by name.
    pub(crate) fn store_as_parquet(&mut self) {
        self.storage.serde = Some(PARQUET_SERDE.to_owned());
        self.storage.serde_parameters.retain(|name, _| !CSV_CHARACTERS.contains(&name.as_str()));
        self.storage.parameters.remove(HEADER_LINES);
        self.parameters.remove(HEADER_LINES);
        self.set([("EXTERNAL", "TRUE".to_owned()), ("classification", "parquet".to_owned())]);
    }

    pub(crate) fn set_counts(&mut self, counts: Counts) {
        self.set([
            (FILES, counts.files.to_string()),
            (ROWS, counts.rows.to_string()),
            (REJECTED_FILES, counts.rejected_files.to_string()),
        ]);
    }
}
