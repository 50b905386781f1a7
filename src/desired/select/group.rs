//! The second stage: shares a folder's files out among its tables. There is one, or with `split`,
//! several.

use std::collections::{BTreeMap, BTreeSet};

use super::files::{Selected, match_name};
use crate::desired::shared::{Inputs, Selection};
use crate::input::Format;
use crate::model::problems::left_out::{
    FOLDER_NAME_TOO_LONG, NO_TABLE_NAME, TABLE_NAME_CLASH, TOO_MANY_TABLES,
};
use crate::model::{FilePart, FileReport, StoredSchema, has_room_for_copies};
use crate::naming::{MAX_NAME_BYTES, is_hidden, normalise, shorten, stem};
use crate::problem::Problem;
use crate::settings::{Combine, Split};

const MAX_TABLES: usize = 200;

pub(in crate::desired) struct Grouped {
    /// By table name.
    pub groups: BTreeMap<String, Group>,
    pub ungrouped: Vec<FileReport>,
}

pub(in crate::desired) struct Group {
    /// With `split`, the sheet or file name that the table is named after, as typed.
    pub label: Option<String>,
    pub files: Selection,
}

/// The table that a file is meant for.
enum Destination {
    /// The folder's own, or with a label, one of those that `split` makes.
    Table(Option<String>),
    /// It is a workbook or an archive that could not be opened, so its parts are not known.
    Unknown,
    /// It is not of a format, or in a place, that this folder reads.
    Nowhere,
}

pub(in crate::desired) fn group(files: Vec<Selected>, inputs: Inputs) -> Grouped {
    let destinations: Vec<_> = files.iter().map(|file| destination(file, inputs)).collect();
    let groups = existing_groups(&destinations, inputs);
    let mut grouper =
        Grouper { inputs, groups, names: BTreeMap::new(), sheets_seen: BTreeSet::new() };
    let mut ungrouped = Vec::new();
    for (file, destination) in files.into_iter().zip(destinations) {
        let Destination::Table(label) = destination else {
            ungrouped.extend(file.into_report());
            continue;
        };
        match (grouper.group_for(file.file(), label), file) {
            (Ok(group), Selected::Kept(source)) => group.files.kept.push(source),
            (Ok(group), Selected::LeftOut(report)) => group.files.left_out.push(*report),
            (Err(reason), Selected::Kept(source)) => {
                ungrouped.push(FileReport::left_out(&source, reason))
            }
            (Err(_), Selected::LeftOut(report)) => ungrouped.push(*report),
        }
    }
    Grouped { groups: grouper.groups, ungrouped }
}

fn destination(selected: &Selected, inputs: Inputs) -> Destination {
    let (file, settings) = (selected.file(), inputs.settings);
    let is_in_reach = !is_hidden(&file.path) && (settings.subfolders || !file.path.contains('/'));
    // A part that is saved in the wrong format must still hold its snapshot back. A text of notes
    // need not.
    let may_be_a_part = matches!(settings.combine, Combine::Replace { latest_by: Some(_) })
        && Format::named_by(&file.path)
            .is_some_and(|format| format.is_plain() || !format.is_text());
    if !is_in_reach || (Format::of(&file.path, &settings.read.formats).is_err() && !may_be_a_part) {
        return Destination::Nowhere;
    }
    let is_unopened = matches!(selected, Selected::LeftOut(_)) && file.part.sheet.is_none();
    let unopened = if is_unopened { Format::named_by(file.own_path()) } else { None };
    match settings.split {
        None => Destination::Table(None),
        Some(_) if unopened.is_some_and(Format::has_members) => Destination::Unknown,
        Some(Split::Sheet) if unopened.is_some_and(Format::has_sheets) => Destination::Unknown,
        Some(Split::Sheet) => Destination::Table(file.part.sheet.clone()),
        Some(Split::File) => Destination::Table(Some(stem(file.own_path()).to_owned())),
        Some(Split::Name) => {
            let before =
                match_name(file, settings).map(|matched| matched.before).unwrap_or_default();
            Destination::Table(Some(before.trim_matches(|c: char| !c.is_alphanumeric()).to_owned()))
        }
    }
}

/// A table that exists keeps its name and its place under the limit, whatever older file turns up.
fn existing_groups(destinations: &[Destination], inputs: Inputs) -> BTreeMap<String, Group> {
    let mut groups = BTreeMap::new();
    for table in inputs.snapshot.own_tables() {
        let Some(StoredSchema { label, .. }) = StoredSchema::of(table) else { continue };
        let may_have_files = destinations.iter().any(|destination| match destination {
            Destination::Table(wanted) => is_same_label(wanted, &label, inputs),
            Destination::Unknown => label.is_some(),
            Destination::Nowhere => false,
        });
        if may_have_files && table_name(label.as_deref(), inputs).as_ref() == Ok(&table.name) {
            groups.insert(table.name.clone(), Group { label, files: Selection::default() });
        }
    }
    groups
}

/// `Permits` and `PERMITS` are one sheet in two workbooks, but two files in one folder.
fn is_same_label(a: &Option<String>, b: &Option<String>, inputs: Inputs) -> bool {
    match (a, b, inputs.settings.split) {
        (Some(a), Some(b), Some(Split::Sheet | Split::Name)) => {
            a.trim().to_lowercase() == b.trim().to_lowercase()
        }
        _ => a == b,
    }
}

fn table_name(label: Option<&str>, inputs: Inputs) -> Result<String, Problem> {
    let folder = &inputs.snapshot.folder;
    let (base, part) = (folder.table_name(), label.map(normalise));
    let name = part.as_ref().map_or_else(|| base.clone(), |part| format!("{base}__{part}"));
    if !has_room_for_copies(folder) {
        return Err(FOLDER_NAME_TOO_LONG.problem());
    }
    if base.is_empty() || part.as_deref() == Some("") || name.len() > MAX_NAME_BYTES {
        return Err(NO_TABLE_NAME.with("name", shorten(label.unwrap_or(&folder.prefix()), 300)));
    }
    Ok(name)
}

struct Grouper<'a> {
    inputs: Inputs<'a>,
    groups: BTreeMap<String, Group>,
    /// The table that each label makes, worked out once for all its files.
    names: BTreeMap<Option<String>, Result<String, Problem>>,
    /// The path of each workbook, with each table that one of its sheets is meant for.
    sheets_seen: BTreeSet<(String, String)>,
}

impl Grouper<'_> {
    fn group_for(&mut self, file: &FilePart, label: Option<String>) -> Result<&mut Group, Problem> {
        let inputs = self.inputs;
        let name = self.names.entry(label.clone()).or_insert_with(|| {
            let name = table_name(label.as_deref(), inputs)?;
            inputs.check_available(&name).map(|()| name)
        });
        let name = name.clone()?;
        let twice_in_a_workbook =
            file.part.sheet.is_some() && !self.sheets_seen.insert((file.full_path(), name.clone()));
        match self.groups.get(&name).map(|group| &group.label) {
            Some(other)
                if !is_same_label(other, &label, self.inputs)
                    || (twice_in_a_workbook && *other != label) =>
            {
                let [this, other] = [&label, other].map(|label| label.clone().unwrap_or_default());
                Err(TABLE_NAME_CLASH.with("own", this).with("other", other).with("table", name))
            }
            None if self.groups.len() >= MAX_TABLES => Err(TOO_MANY_TABLES.problem()),
            _ => {
                Ok(self.groups.entry(name).or_insert(Group { label, files: Selection::default() }))
            }
        }
    }
}
