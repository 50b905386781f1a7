//! Checks that the columns which the settings name are ones that the files have.

use std::collections::BTreeSet;

use super::{DesiredFolder, Rows};
use crate::input::Header;
use crate::model::{Column, Notice};
use crate::naming::listed;
use crate::settings::{ColumnSetting, Settings, SettingsError, SettingsFile};

pub(super) fn check(
    desired: &mut DesiredFolder,
    settings: &Settings,
) -> Result<(), Vec<SettingsError>> {
    let schemas = desired.tables.iter().filter_map(|table| match &table.rows {
        Rows::From { schema, sources } if !sources.is_empty() => Some(schema),
        _ => None,
    });
    let columns: Vec<&Column> = schemas.flat_map(|schema| &schema.columns).collect();
    if columns.is_empty() {
        return Ok(());
    }
    if let Some(mistake) = misplaced_row(desired, settings) {
        return Err(vec![mistake]);
    }
    let names: BTreeSet<&String> = columns.iter().map(|column| &column.name).collect();
    let choice = names_to_choose_from(&names, desired, settings);
    let mut mistakes = Vec::new();
    for column in settings.columns.iter().filter(|column| !names.contains(&column.name)) {
        let (name, line) = (column.name.clone(), column.line);
        if column.personal == Some(true) {
            let cure = format!(
                "{name} is marked as PII, but the table has no such column. Correct the \
                 name.{choice}"
            );
            mistakes.push(SettingsFile::Columns.mistake(Some(line), cure));
        } else if desired.notices.len() < 20 {
            desired.notices.push(Notice::UnusedColumn { name, line });
        }
    }
    for name in &settings.key {
        let cure = if columns.iter().any(|column| column.name == *name && column.mask.is_on()) {
            format!(
                "The key column {name} is masked, so every row would have the same key. Choose \
                 another column."
            )
        } else if !names.contains(name) {
            format!("The table has no column {name} to use as a key. Correct the name.{choice}")
        } else {
            continue;
        };
        mistakes.push(settings.blame("key", cure));
    }
    mistakes.truncate(10);
    if mistakes.is_empty() { Ok(()) } else { Err(mistakes) }
}

/// A sentence that lists the columns, unless a header may be missing: the "names" would then be
/// someone's data.
fn names_to_choose_from(
    names: &BTreeSet<&String>,
    desired: &DesiredFolder,
    settings: &Settings,
) -> String {
    let has_masks = settings.columns.iter().any(|column| column.personal == Some(true));
    let is_unfamiliar = has_masks
        && !settings
            .columns
            .iter()
            .any(|column| names.iter().any(|name| strsim::jaro_winkler(name, &column.name) > 0.8));
    if desired.has_doubts() || is_unfamiliar {
        return String::new();
    }
    format!(" The columns are: {}.", listed(&Vec::from_iter(names)))
}

/// A row of `_columns.csv` that would apply to another column than the one with its heading.
fn misplaced_row(desired: &DesiredFolder, settings: &Settings) -> Option<SettingsError> {
    let sources = desired
        .tables
        .iter()
        .flat_map(|table| table.sources())
        .filter(|_| !settings.columns.is_empty());
    let mut headers: Vec<_> = sources.map(|source| &source.scan.header).collect();
    headers.dedup();
    headers.into_iter().find_map(|header| misplaced_in(header, settings))
}

fn misplaced_in(header: &Header, settings: &Settings) -> Option<SettingsError> {
    let names = header.names_by_heading();
    settings.columns.iter().find_map(|column| {
        let name = names
            .get(&column.heading.to_lowercase())
            .filter(|name| ***name != column.name && is_listed_once(column, settings))?;
        let cure = format!(
            "The column with this heading is called {name}, because its name depends on its place \
             in the file. Write {name} under Header Name, or list every column in the file's \
             order."
        );
        Some(SettingsFile::Columns.mistake(Some(column.line), cure))
    })
}

fn is_listed_once(column: &ColumnSetting, settings: &Settings) -> bool {
    settings
        .columns
        .iter()
        .filter(|other| other.heading.eq_ignore_ascii_case(&column.heading))
        .count()
        == 1
}
