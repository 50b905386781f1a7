//! Everything that decides what a line of the mirror means.

use std::collections::BTreeSet;

use chrono::{DateTime, SecondsFormat};
use serde::Serialize;

use super::write_line;
use crate::input::Delimiter;
use crate::mask_key::{HASH_BYTES, MaskKey};
use crate::model::{CatalogColumn, Column, FileColumn, Mask, Origin, Partition, Source, Table};
use crate::naming::{column_name, free_name};
use crate::settings::Settings;

#[derive(Debug)]
pub(crate) struct OutputSchema {
    /// The files' own, then the groups of `name_pattern`, then those of `file_columns`. Partitions'
    /// groups come last.
    pub columns: Vec<Column>,
    pub delimiter: Delimiter,
    pub(super) mask_key: Option<MaskKey>,
    /// `s3://<bucket>/`, for `_source`.
    bucket: String,
}

/// Its JSON is hashed into the names of generations, so any change here copies every mirror again.
#[derive(Serialize)]
struct Identity {
    columns: Vec<String>,
    delimiter: Delimiter,
    own: usize,
    masked: Vec<bool>,
    partition_keys: usize,
}

impl OutputSchema {
    pub(crate) fn new(
        header: &[String],
        delimiter: Delimiter,
        masked: &BTreeSet<String>,
        settings: &Settings,
        bucket: &str,
    ) -> Self {
        let mut named: Vec<(String, Origin)> =
            header.iter().map(|name| (name.clone(), Origin::File)).collect();
        let groups =
            settings.name_pattern.iter().flat_map(|pattern| pattern.capture_names().flatten());
        for (at, group) in groups.enumerate() {
            let name = free_name(&column_name(group, named.len()), |name| {
                named.iter().any(|(taken, _)| taken == name)
            });
            named.push((name, Origin::NameGroup(at)));
        }
        if settings.file_columns {
            let has_sheets = settings.read.formats.has_workbooks();
            let added = FileColumn::ALL
                .into_iter()
                .filter(|&added| has_sheets || added != FileColumn::Sheet);
            named.extend(added.map(|added| (added.name().to_owned(), Origin::Added(added))));
        }
        let columns = named.into_iter().map(|(name, origin)| {
            let mask = match masked.contains(&name) {
                true if settings.hashed.contains(&name) && settings.mask_key.is_some() => {
                    Mask::Hashed
                }
                true => Mask::Hidden,
                false => Mask::Shown,
            };
            Column { name, origin, mask, is_partition_key: false }
        });
        let mut columns: Vec<Column> = columns.collect();
        let groups: Vec<String> = settings.group_names().collect();
        for wanted in &settings.partition_by {
            // A partition's values are in the catalog, where no mask would reach them.
            if let Some(at) = columns.iter().position(|column| {
                matches!(column.origin, Origin::NameGroup(group) if groups[group] == *wanted)
                    && !column.mask.is_on()
                    && !column.is_partition_key
            }) {
                columns[at].is_partition_key = true;
                columns[at..].rotate_left(1);
            }
        }
        Self { columns, mask_key: settings.mask_key.clone(), delimiter, bucket: bucket.to_owned() }
    }

    pub(crate) fn identity(&self) -> impl Serialize + use<> {
        Identity {
            columns: self.names(),
            delimiter: self.delimiter,
            partition_keys: self.columns.iter().filter(|column| column.is_partition_key).count(),
            own: self.columns.iter().filter(|column| column.origin == Origin::File).count(),
            masked: self.columns.iter().map(|column| column.mask.is_on()).collect(),
        }
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    pub(crate) fn masked_names(&self) -> Vec<&String> {
        self.columns
            .iter()
            .filter(|column| column.mask.is_on())
            .map(|column| &column.name)
            .collect()
    }

    /// Changes when a copy would show something else of a masked column.
    pub(crate) fn masks(&self) -> Vec<String> {
        let key = self.mask_key.as_ref().map(MaskKey::id).unwrap_or_default();
        let masked = self.columns.iter().filter(|column| column.mask.is_on());
        masked
            .map(
                |Column { name, mask, .. }| {
                    if *mask == Mask::Hashed { format!("{name} {key}") } else { name.clone() }
                },
            )
            .collect()
    }

    /// Whether no column is added or masked.
    pub(crate) fn is_plain(&self) -> bool {
        self.columns.iter().all(|column| column.origin == Origin::File && !column.mask.is_on())
    }

    /// What the columns that are not the files' own hold for `source`.
    pub(crate) fn added_values(&self, source: &Source) -> Vec<Option<String>> {
        let added = self.columns.iter().rev().take_while(|column| column.origin != Origin::File);
        added.map(|column| self.fixed_value(column.origin, source)).collect()
    }

    /// Those of `table`'s columns, which are these as the catalog has them.
    pub(crate) fn partition_keys_of(&self, table: &Table) -> Vec<CatalogColumn> {
        let keys = self.columns.iter().zip(&table.columns).filter(|(own, _)| own.is_partition_key);
        keys.map(|(_, listed)| listed.clone()).collect()
    }

    /// Empty if the table has no partitions.
    pub(crate) fn partition_of(&self, source: &Source) -> Vec<String> {
        let keys = self.columns.iter().filter(|column| column.is_partition_key);
        keys.filter_map(|key| match key.origin {
            Origin::NameGroup(group) => Some(Partition::value(source.groups.get(group)?)),
            _ => None,
        })
        .collect()
    }

    /// The value that every row of `source` has in an added column, if there is one.
    pub(super) fn fixed_value(&self, origin: Origin, source: &Source) -> Option<String> {
        let file = &source.file;
        let text = match origin {
            Origin::File | Origin::Added(FileColumn::Line) => return None,
            Origin::NameGroup(group) => source.groups.get(group)?.clone(),
            Origin::Added(FileColumn::Source) => format!("{}{}", self.bucket, file.object.key),
            Origin::Added(FileColumn::File) => file.full_path(),
            Origin::Added(FileColumn::UploadedAt) => {
                let moment = DateTime::from_timestamp(file.object.modified, 0).unwrap_or_default();
                moment.to_rfc3339_opts(SecondsFormat::Secs, true)
            }
            Origin::Added(FileColumn::Sheet) => file.part.sheet.clone().unwrap_or_default(),
        };
        // A key can hold a line break, which a line of the mirror cannot.
        Some(text.replace("\r\n", " ").replace(['\r', '\n'], " "))
    }

    /// The most that a line of the copy can be longer than its row, escapes aside.
    pub(crate) fn added_bytes(&self, source: &Source) -> u64 {
        let values: usize = self.added_values(source).iter().flatten().map(String::len).sum();
        let hashes = self.columns.iter().filter(|column| column.mask == Mask::Hashed).count();
        (values + hashes * HASH_BYTES + self.columns.len() * 4) as u64
    }

    pub(crate) fn header_line(&self) -> Vec<u8> {
        let mut line = Vec::new();
        write_line(
            &mut line,
            self.columns.iter().map(|column| column.name.as_str()),
            self.delimiter,
        );
        line
    }
}
