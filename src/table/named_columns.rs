//! Holds the columns that the settings name to those that the files turned out to have.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::design::Design;
use super::outcome::Notice;
use crate::file::{Header, listed};
use crate::settings::{ColumnSetting, Mistake, Settings, SettingsFile};

pub(super) fn check(design: &mut Design, settings: &Settings) -> Result<(), Vec<Mistake>> {
    let filled = design
        .tables
        .iter()
        .filter_map(|table| table.rows.as_ref())
        .filter(|(_, sources)| !sources.is_empty());
    let columns: Vec<(&String, bool)> =
        filled.flat_map(|(shape, _)| shape.columns.iter().zip(shape.masked.clone())).collect();
    if columns.is_empty() {
        return Ok(());
    }
    let names: BTreeSet<&String> = columns.iter().map(|&(name, _)| name).collect();
    // With a header missing, the "names" would be someone's data.
    let resembles =
        |wanted: &String| names.iter().any(|name| strsim::jaro_winkler(name, wanted) > 0.8);
    let has_masks = settings.columns.iter().any(|column| column.personal == Some(true));
    let sound = !design.has_doubts()
        && (!has_masks || settings.columns.iter().any(|column| resembles(&column.name)));
    let choice = if sound {
        format!(" The columns are: {}.", listed(&Vec::from_iter(&names)))
    } else {
        String::new()
    };
    let mut mistakes = misplaced_rows(design, settings);
    if !mistakes.is_empty() {
        return Err(mistakes);
    }
    for column in settings.columns.iter().filter(|column| !names.contains(&column.name)) {
        let (name, line) = (column.name.clone(), column.line);
        if column.personal == Some(true) {
            let cure = format!(
                "{name} is marked as PII, but the table has no such column. Correct the name.{choice}"
            );
            mistakes.push(SettingsFile::Columns.mistake(Some(line), cure));
        } else if design.notices.len() < 20 {
            design.notices.push(Notice::UnusedColumn { name, line });
        }
    }
    for name in &settings.key {
        let cure = if columns.contains(&(name, true)) {
            format!(
                "The key column {name} is masked, so every row would have the same key. Choose another column."
            )
        } else if !names.contains(name) {
            format!("The table has no column {name} to use as a key. Correct the name.{choice}")
        } else {
            continue;
        };
        mistakes.push(SettingsFile::Table.mistake(settings.key_line, cure));
    }
    mistakes.truncate(10);
    if mistakes.is_empty() { Ok(()) } else { Err(mistakes) }
}

/// Rows of `_columns.csv` that would apply to another column than the one with their heading.
fn misplaced_rows(design: &Design, settings: &Settings) -> Vec<Mistake> {
    let sources = design
        .tables
        .iter()
        .filter_map(|table| table.rows.as_ref())
        .flat_map(|(_, sources)| sources);
    let mut headers: Vec<_> = sources
        .map(|source| &source.scan.header)
        .filter(|_| !settings.columns.is_empty())
        .collect();
    headers.dedup();
    let is_listed_once = |column: &ColumnSetting| {
        settings
            .columns
            .iter()
            .filter(|other| other.heading.eq_ignore_ascii_case(&column.heading))
            .count()
            == 1
    };
    let misplaced = |header: &&Rc<Header>| {
        let names = header.names_by_heading();
        settings.columns.iter().find_map(|column| {
            let name = names
                .get(&column.heading.to_lowercase())
                .filter(|name| ***name != column.name && is_listed_once(column))?;
            let cure = format!(
                "The column with this heading is called {name}, because its name depends on its place in the file. \
                 Write {name} under Header Name, or list every column in the file's order."
            );
            Some(SettingsFile::Columns.mistake(Some(column.line), cure))
        })
    };
    headers.iter().find_map(misplaced).into_iter().collect()
}
