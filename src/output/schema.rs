//! A table's columns, each with its origin and its mask.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, NaiveDate, SecondsFormat};
use foldhash::HashMap;
use serde::Serialize;

use crate::mask_key::{HASH_BYTES, MaskKey};
use crate::model::{CatalogColumn, Column, FileColumn, Mask, Origin, Source, StoredSchema, Table};
use crate::naming::{column_name, free_name};
use crate::settings::{Settings, Split};

#[derive(Debug)]
pub(crate) struct OutputSchema {
    /// The files' own, then the groups of `name_pattern`, then those of `file_columns`. Partitions'
    /// groups come last.
    pub columns: Vec<Column>,
    places: HashMap<String, usize>,
    places_of_added: Vec<usize>,
    pub(super) mask_key: Option<MaskKey>,
    /// `s3://<bucket>/`, for `_source`.
    bucket: String,
    /// By each file's id, for `_as_at`.
    snapshot_dates: BTreeMap<String, NaiveDate>,
}

impl OutputSchema {
    /// The files' own columns take their names in the catalog from `adopted`, if there is one.
    pub(crate) fn new(
        stored: &StoredSchema,
        adopted: Option<&Table>,
        masked: &BTreeSet<String>,
        settings: &Settings,
        bucket: &str,
    ) -> Self {
        let header = &stored.header;
        let named = named_columns(stored, settings).into_iter().enumerate();
        let columns = named.map(|(at, (name, origin))| {
            let is_hashed = settings.hashed.contains(&name) && settings.mask_key.is_some();
            let mask = match masked.contains(&name) {
                true if is_hashed => Mask::Hashed,
                true => Mask::Hidden,
                false => Mask::Shown,
            };
            let adopted = if at < header.len() {
                adopted.and_then(|table| table.columns[..].get(at))
            } else {
                None
            };
            let catalog_name =
                adopted.map_or(stored.sql_names.name_of(&name), |column| &column.name).into();
            Column { name, catalog_name, origin, mask, is_partition_key: false }
        });
        let columns = with_partition_keys_last(columns.collect(), settings);
        let added = (0..columns.len())
            .filter(|&at| columns[at].origin != Origin::File || columns[at].mask == Mask::Hidden);
        Self {
            places: columns.iter().map(|column| column.name.clone()).zip(0..).collect(),
            places_of_added: added.collect(),
            columns,
            mask_key: settings.mask_key.clone(),
            bucket: bucket.to_owned(),
            snapshot_dates: BTreeMap::new(),
        }
    }

    /// Makes it that of a history, whose rows say which file and date they are from.
    pub(crate) fn add_snapshot_columns(&mut self, dates: BTreeMap<String, NaiveDate>) {
        self.snapshot_dates = dates;
        for added in [FileColumn::File, FileColumn::AsAt] {
            let name = added.name().to_owned();
            if self.place_of(&name).is_none() {
                self.places.insert(name.clone(), self.columns.len());
                self.places_of_added.push(self.columns.len());
                self.columns.push(Column {
                    catalog_name: name.as_str().into(),
                    name,
                    origin: Origin::Added(added),
                    mask: Mask::Shown,
                    is_partition_key: false,
                });
            }
        }
    }

    /// What every copy depends on, and so is hashed into the names of generations. One more column
    /// of the files' own leaves it as it is.
    pub(crate) fn identity(&self) -> impl Serialize {
        let columns = self.columns.iter();
        let special = columns
            .filter(|column| column.origin != Origin::File || *column.catalog_name != column.name);
        Vec::from_iter(special.map(|column| (&column.catalog_name, column.is_partition_key)))
    }

    pub(crate) fn place_of(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied()
    }

    /// The same, if the column is one of the files' own.
    pub(super) fn place_of_own(&self, name: &str) -> Option<usize> {
        self.place_of(name).filter(|&place| self.columns[place].origin == Origin::File)
    }

    /// Those of the columns whose values do not come from the files' cells.
    pub(super) fn places_of_added(&self) -> &[usize] {
        &self.places_of_added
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

    /// Those of `table`'s columns, which are these as the catalog has them.
    pub(crate) fn partition_keys_of(&self, table: &Table) -> Vec<CatalogColumn> {
        let keys =
            self.columns.iter().zip(&table.columns).filter(|(column, _)| column.is_partition_key);
        keys.map(|(_, listed)| listed.clone()).collect()
    }

    /// The value that every row of `source` has in an added column.
    pub(super) fn fixed_value(&self, origin: Origin, source: &Source) -> String {
        let file = &source.file;
        match origin {
            Origin::NameGroup(group) => source.groups.get(group).cloned().unwrap_or_default(),
            Origin::Added(FileColumn::Source) => format!("{}{}", self.bucket, file.object.key),
            Origin::Added(FileColumn::File) => file.full_path(),
            Origin::Added(FileColumn::UploadedAt) => {
                let moment = DateTime::from_timestamp(file.object.modified, 0).unwrap_or_default();
                moment.to_rfc3339_opts(SecondsFormat::Secs, true)
            }
            Origin::Added(FileColumn::AsAt) => {
                self.snapshot_dates.get(&file.id).map(ToString::to_string).unwrap_or_default()
            }
            Origin::Added(FileColumn::Sheet) => file.part.sheet.clone().unwrap_or_default(),
            Origin::File | Origin::Added(FileColumn::Line | FileColumn::Order) => String::new(),
        }
    }

    /// About the most that a row takes in a copy's buffers, besides its own text.
    pub(crate) fn added_bytes(&self, source: &Source) -> u64 {
        let longest_value = self.bucket.len() + source.file.object.key.len() + HASH_BYTES;
        let hashes = self.columns.iter().filter(|column| column.mask == Mask::Hashed).count();
        let cells = source.column_names().len() * size_of::<i128>();
        (self.places_of_added.len() * longest_value + hashes * HASH_BYTES + cells) as u64
    }
}

fn named_columns(stored: &StoredSchema, settings: &Settings) -> Vec<(String, Origin)> {
    let mut named: Vec<_> = stored.header.iter().map(|name| (name.clone(), Origin::File)).collect();
    for (at, group) in settings.groups().enumerate() {
        let name = free_name(&column_name(group, named.len()), |name| {
            named.iter().any(|(taken, _)| taken == name) || stored.sql_names.id_of(name).is_some()
        });
        named.push((name, Origin::NameGroup(at)));
    }
    let added = FileColumn::ALL.into_iter().filter(|added| match added {
        FileColumn::Sheet => settings.file_columns && settings.read.formats.has_workbooks(),
        FileColumn::Order => needs_an_order(settings),
        _ => settings.file_columns,
    });
    named.extend(added.map(|added| (added.name().to_owned(), Origin::Added(added))));
    named
}

/// Whether the upload's time, its name and the line are not enough to say which row is latest.
fn needs_an_order(settings: &Settings) -> bool {
    let joins_sheets =
        settings.read.rows.sheets.may_be_several() && settings.split != Some(Split::Sheet);
    settings.combine.upsert().is_some_and(|upsert| upsert.latest_by.is_some() || joins_sheets)
}

fn with_partition_keys_last(mut columns: Vec<Column>, settings: &Settings) -> Vec<Column> {
    let groups: Vec<String> = settings.group_names().collect();
    for wanted in &settings.partition_by {
        // A partition's values are in the catalog, where no mask would reach them.
        let found = columns.iter().position(|column| {
            matches!(column.origin, Origin::NameGroup(group) if groups[group] == *wanted)
                && !column.mask.is_on()
                && !column.is_partition_key
        });
        if let Some(at) = found {
            columns[at].is_partition_key = true;
            columns[at..].rotate_left(1);
        }
    }
    columns
}
