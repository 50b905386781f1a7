//! Shares a folder's files out among its tables: one table, or with `split`, several.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::Layout;
use super::outcome::Reason;
use super::select::Candidate;
use super::{Known, MAX_TABLES, Observed};
use crate::file::{Kind, stem};
use crate::naming::{MAX_NAME_BYTES, normalise, shorten};
use crate::settings::{Settings, Split};

#[derive(Default)]
pub(super) struct Group {
    /// The sheet or file name that the table is named after, as typed.
    pub label: Option<String>,
    /// Oldest first.
    pub candidates: Vec<Candidate>,
}

/// The groups by table name, and the files that belong to none.
pub(super) fn share_out(
    candidates: Vec<Candidate>,
    observed: &Observed,
    settings: &Settings,
    known: &Known,
) -> (BTreeMap<String, Group>, Vec<Candidate>) {
    let base = observed.folder.table_name();
    let name_for = |label: Option<&str>| {
        let (part, typed) =
            (label.map(normalise), label.map_or_else(|| observed.folder.prefix(), str::to_owned));
        let name = part.as_ref().map_or_else(|| base.clone(), |part| format!("{base}__{part}"));
        let usable =
            !base.is_empty() && part.as_deref() != Some("") && name.len() <= MAX_NAME_BYTES;
        if usable { Ok(name) } else { Err(Reason::NoTableName(shorten(&typed, 300))) }
    };
    let labels: Vec<_> =
        candidates.iter().map(|candidate| label(candidate, observed, settings.split)).collect();
    let same = |a: &Option<String>, b: &Option<String>| match (a, b, settings.split) {
        (Some(a), Some(b), Some(Split::Sheet | Split::Name)) => {
            a.trim().to_lowercase() == b.trim().to_lowercase()
        }
        _ => a == b,
    };

    // A table that exists keeps its name and its place under the limit, whatever older file turns up.
    let mut groups: BTreeMap<String, Group> = BTreeMap::new();
    let a_workbook_hides_its_parts =
        labels.iter().zip(&candidates).any(|(label, c)| c.counts && label.is_none());
    for (table, layout) in
        observed.own_tables().filter_map(|table| Some((table, Layout::of(table)?)))
    {
        let claimed = labels.iter().flatten().any(|label| same(label, &layout.label));
        let may_be_hidden = a_workbook_hides_its_parts && layout.label.is_some();
        if (claimed || may_be_hidden)
            && name_for(layout.label.as_deref()).as_ref() == Ok(&table.name)
        {
            groups
                .insert(table.name.clone(), Group { label: layout.label, candidates: Vec::new() });
        }
    }

    let mut strays = Vec::new();
    let mut sheets_seen = BTreeSet::new();
    for (mut candidate, label) in candidates.into_iter().zip(labels) {
        let Some(label) = label else {
            strays.push(candidate);
            continue;
        };
        let place = name_for(label.as_deref()).and_then(|name| {
            is_available(&name, observed, known)?;
            let workbook =
                (candidate.outcome.object.key.clone(), candidate.part.member.clone(), name.clone());
            let twice_in_a_workbook =
                candidate.part.sheet.is_some() && !sheets_seen.insert(workbook);
            match groups.get(&name) {
                Some(group)
                    if !same(&group.label, &label)
                        || (twice_in_a_workbook && group.label != label) =>
                {
                    let [own, other] =
                        [&label, &group.label].map(|label| label.clone().unwrap_or_default());
                    Err(Reason::PartClash { own, other, table: name })
                }
                None if groups.len() >= MAX_TABLES => Err(Reason::TooManyTables),
                _ => Ok(name),
            }
        });
        match place {
            Ok(name) => {
                candidate.outcome.table = Some(name.clone());
                groups
                    .entry(name)
                    .or_insert(Group { label, candidates: Vec::new() })
                    .candidates
                    .push(candidate);
            }
            Err(reason) => {
                if candidate.source.is_some() {
                    candidate.leave_out(reason);
                }
                strays.push(candidate);
            }
        }
    }
    (groups, strays)
}

/// `Some(None)` for the folder's own table, and `None` for a file that belongs to no table that we can name.
fn label(
    candidate: &Candidate,
    observed: &Observed,
    split: Option<Split>,
) -> Option<Option<String>> {
    let path = observed.folder.path(&candidate.outcome.object);
    let is_closed = |endings: &[Kind]| {
        candidate.source.is_none() && candidate.part.sheet.is_none() && {
            let name = candidate.part.member.as_deref().unwrap_or(path);
            endings.iter().any(|kind| name.ends_with(kind.ending()))
        }
    };
    let archives = [Kind::Zip, Kind::Tar, Kind::TarGz];
    match split {
        _ if !candidate.counts => None,
        None => Some(None),
        Some(_) if is_closed(&archives) => None,
        Some(Split::Sheet) if is_closed(&[Kind::Xlsx]) => None,
        Some(Split::Sheet) => Some(candidate.part.sheet.clone()),
        Some(Split::File) => {
            Some(Some(stem(candidate.part.member.as_deref().unwrap_or(path)).to_owned()))
        }
        Some(Split::Name) => {
            let before = candidate.before_match.as_deref().unwrap_or_default();
            Some(Some(before.trim_matches(|c: char| !c.is_alphanumeric()).to_owned()))
        }
    }
}

pub(super) fn is_available(name: &str, observed: &Observed, known: &Known) -> Result<(), Reason> {
    match (observed.table(name), known.refused.get(name)) {
        (Some(table), _) if !observed.owns(table) => {
            let by = table.owner(&observed.folder.table_name());
            let by = by.map(|by| by.strip_prefix(&observed.bucket).unwrap_or(&by).to_owned());
            Err(Reason::NameTaken { table: name.to_owned(), by })
        }
        (_, Some(detail)) => Err(Reason::Refused(detail.clone())),
        _ => Ok(()),
    }
}
