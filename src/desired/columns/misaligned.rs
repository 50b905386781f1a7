//! Leaves out the files that would fit a table by their names, but put values where they do not
//! belong.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::desired::shared::Selection;
use crate::model::problems::left_out::{
    COLUMNS_UNLISTED, HEADINGS_SWAPPED, NO_COLUMN_IN_COMMON, NO_KEY_COLUMN,
};
use crate::model::{Source, StoredSchema};
use crate::settings::Settings;

/// `Cost £` and `Cost €` are `cost` and `cost_1` whichever comes first, so equal names do not show
/// that they line up.
pub(super) fn without_swapped_headings(files: Selection) -> Selection {
    let (mut earlier, mut taken) = (HashMap::<String, String>::default(), HashSet::default());
    let mut last_header = None;
    files.leave_out(|source| {
        let header = &source.scan.header;
        if source.has_keys() || last_header.as_ref() == Some(header) {
            return None;
        }
        let by_heading = header.names_by_heading();
        for (heading, &now) in &by_heading {
            if let Some(before) = earlier.get(heading).filter(|before| *before != now)
                && (taken.contains(now) || header.names.contains(before))
            {
                return Some(HEADINGS_SWAPPED.in_column(before).with("now", now));
            }
        }
        earlier.extend(by_heading.into_iter().map(|(heading, name)| (heading, name.clone())));
        taken.extend(header.names.iter().cloned());
        last_header = Some(header.clone());
        None
    })
}

/// The rows of a file with no key column would all have one key. If no file has it, that is the
/// settings' mistake.
pub(super) fn without_keyless(files: Selection, key: &[String]) -> Selection {
    let needed: Vec<&String> = key
        .iter()
        .filter(|name| files.kept.iter().any(|source| source.column_names().contains(name)))
        .collect();
    if files.kept.iter().all(|source| first_missing(source, &needed).is_some()) {
        return files;
    }
    files.leave_out(|source| {
        if is_blank(source) {
            return None;
        }
        first_missing(source, &needed).map(|name| NO_KEY_COLUMN.in_column(&name))
    })
}

fn first_missing(source: &Source, needed: &[&String]) -> Option<String> {
    needed.iter().copied().find(|name| !source.column_names().contains(name)).cloned()
}

/// Masks go by position when there is no header, so one column too many could move a value out from
/// under its mask.
pub(super) fn without_unlisted_columns(files: Selection, settings: &Settings) -> Selection {
    if !settings.read.is_headerless() || !settings.columns.iter().any(|column| column.is_masked()) {
        return files;
    }
    let listed = settings.read.rows.given_headings.len();
    files.leave_out(|source| {
        let found = source.column_names().len();
        (found != listed && !source.has_keys())
            .then(|| COLUMNS_UNLISTED.with("found", found).with("listed", listed))
    })
}

/// A file that shares no column with the rest belongs to another table. The oldest that shares one
/// with the stored header says which the rest are.
pub(super) fn without_unrelated(files: Selection, stored: Option<&StoredSchema>) -> Selection {
    let stored: HashSet<String> = stored.iter().flat_map(|stored| stored.header.clone()).collect();
    let Some(first) = files
        .kept
        .iter()
        .find(|source| shares_a_name(source, &stored))
        .or(files.kept.iter().find(|source| !source.column_names().is_empty()))
        .cloned()
    else {
        return files;
    };
    let mut known: HashSet<String> = first.column_names().iter().cloned().collect();
    let (mut headers, mut known_before): (Vec<&Rc<Source>>, usize) =
        (files.kept.iter().collect(), 0);
    headers.dedup_by(|a, b| a.scan.header == b.scan.header);
    // A file may be related only through a later one.
    while known.len() > known_before {
        known_before = known.len();
        let related: Vec<_> =
            headers.extract_if(.., |source| shares_a_name(source, &known)).collect();
        for name in related.into_iter().flat_map(|source| source.column_names()) {
            if !known.contains(name) {
                known.insert(name.clone());
            }
        }
    }
    files.leave_out(|source| {
        (source.scan.header != first.scan.header
            && !source.column_names().is_empty()
            && !shares_a_name(source, &known))
        .then(|| NO_COLUMN_IN_COMMON.problem())
    })
}

fn shares_a_name(source: &Source, names: &HashSet<String>) -> bool {
    source.column_names().iter().any(|name| names.contains(name) && !name.starts_with("unnamed_"))
}

/// Such as a day's file with no records.
fn is_blank(source: &Source) -> bool {
    source.has_keys() && source.scan.rows == 0
}
