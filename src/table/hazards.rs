//! Leaves out the files that would fit a table by their names, but put values where they do not belong.

use std::collections::{HashMap, HashSet};

use super::layout::Layout;
use super::outcome::Reason;
use super::select::{Candidate, Source, sources};
use crate::settings::Settings;

/// `Cost £` and `Cost %` are `cost` and `cost_1` whichever comes first, so equal names do not show that they line up.
pub(super) fn leave_out_the_swapped(candidates: &mut [Candidate]) {
    let (mut earlier, mut taken) = (HashMap::<String, String>::new(), HashSet::new());
    let mut last_header = None;
    for candidate in candidates {
        let Some(header) = candidate.source.as_ref().map(|source| source.scan.header.clone())
        else {
            continue;
        };
        if last_header.as_ref() == Some(&header) {
            continue;
        }
        let own = header.names_by_heading();
        let swap = own.iter().find_map(|(heading, &now)| {
            let before = earlier.get(heading).filter(|before| *before != now)?;
            (taken.contains(now) || header.names.contains(before))
                .then(|| (before.clone(), now.clone()))
        });
        if let Some((before, now)) = swap {
            candidate.leave_out(Reason::HeadingsSwapped { before, now });
            continue;
        }
        earlier.extend(own.into_iter().map(|(heading, name)| (heading, name.clone())));
        taken.extend(header.names.iter().cloned());
        last_header = Some(header);
    }
}

/// The rows of a file with no key column would all have one key. If no file has it, that is the settings' mistake.
pub(super) fn leave_out_the_keyless(candidates: &mut [Candidate], key: &[String]) {
    let has = |source: &Source, name: &String| source.scan.header.names.contains(name);
    let needed: Vec<&String> =
        key.iter().filter(|name| sources(candidates).any(|source| has(source, name))).collect();
    if !sources(candidates).any(|source| needed.iter().all(|name| has(source, name))) {
        return;
    }
    for candidate in candidates {
        let missing = needed
            .iter()
            .find(|name| candidate.source.as_deref().is_some_and(|source| !has(source, name)));
        if let Some(&name) = missing {
            candidate.leave_out(Reason::NoKey(name.clone()));
        }
    }
}

/// Masks go by position when there is no header, so one column too many could move a value out from under its mask.
pub(super) fn leave_out_the_unlisted(candidates: &mut [Candidate], settings: &Settings) {
    if !settings.read.is_headerless()
        || !settings.columns.iter().any(|column| column.personal == Some(true))
    {
        return;
    }
    let listed = settings.read.given_headings.len();
    for candidate in candidates {
        let found = candidate.source.as_ref().map_or(0, |source| source.scan.header.names.len());
        if found > listed {
            candidate.leave_out(Reason::ColumnsUnlisted { found, listed });
        }
    }
}

/// A first row of data would become new columns, which no mask names.
pub(super) fn leave_out_the_headerless(
    candidates: &mut [Candidate],
    stored: Option<&Layout>,
    settings: &Settings,
) {
    let is_known = |name: &String| {
        settings.column(name).is_some() || stored.is_some_and(|stored| stored.header.contains(name))
    };
    for candidate in candidates {
        let Some(source) = candidate.source.as_deref() else { continue };
        let strange = !source.scan.header.names.iter().any(is_known);
        if strange && (source.header_looks_like_data() || (settings.by_name && stored.is_some())) {
            candidate.leave_out(Reason::MasksCannotApply);
        }
    }
}
