//! Settles a table's header, and leaves out the files that do not fit it.

use std::collections::HashSet;

use super::hazards::{
    leave_out_the_headerless, leave_out_the_keyless, leave_out_the_swapped, leave_out_the_unlisted,
};
use super::layout::Layout;
use super::outcome::{Difference, Reason};
use super::select::{Candidate, Source, sources};
use crate::file::{Delimiter, Kind, MAX_COLUMNS};
use crate::settings::{Settings, Update};

pub(super) struct Fit {
    pub header: Vec<String>,
    pub extension: Option<Kind>,
    pub delimiter: Delimiter,
}

/// `candidates` are oldest first. `None` when none is readable.
pub(super) fn fit(
    candidates: &mut [Candidate],
    stored: Option<&Layout>,
    settings: &Settings,
    has_masks: bool,
) -> Option<Fit> {
    if has_masks {
        leave_out_the_headerless(candidates, stored, settings);
    }
    leave_out_the_unlisted(candidates, settings);
    let mut stored = stored;
    if settings.update == Update::Replace {
        let latest = candidates.iter().rposition(|candidate| candidate.source.is_some())?;
        candidates[..latest].iter_mut().for_each(|earlier| earlier.leave_out(Reason::Replaced));
        stored = None;
    }
    let oldest = sources(candidates).next()?.clone();
    if settings.by_name {
        leave_out_the_keyless(candidates, &settings.key);
        leave_out_the_swapped(candidates);
        let delimiter = stored.map_or(oldest.scan.delimiter, |stored| stored.delimiter);
        return Some(Fit { header: union(candidates, stored), extension: None, delimiter });
    }

    // A column with no heading goes with the last file that has a value in it.
    let headers = || sources(candidates).map(|source| &source.scan.header);
    let kept = stored.and_then(|stored| {
        headers().filter(|own| own.fits(&stored.header)).max_by_key(|own| own.names.len())
    });
    let stored = stored.filter(|_| kept.is_some());
    let header = kept.unwrap_or(&oldest.scan.header).names.clone();
    let matching = || sources(candidates).filter(|source| source.scan.header.names == header);
    let dialects = || {
        matching().filter_map(|source| Some((Some(source.plain_kind()?), source.scan.delimiter)))
    };
    let in_force = stored.map(|stored| (stored.extension, stored.delimiter));
    let (extension, delimiter) = dialects()
        .find(|dialect| Some(*dialect) == in_force)
        .or_else(|| dialects().next())
        .unwrap_or((None, stored.map_or(oldest.scan.delimiter, |stored| stored.delimiter)));

    let table_may_be_data = matching().any(|source| source.header_looks_like_data());
    let fit = Fit { header, extension, delimiter };
    for candidate in &mut *candidates {
        if let Some(reason) = candidate
            .source
            .as_deref()
            .and_then(|source| fit.misfit(source, has_masks, table_may_be_data))
        {
            candidate.leave_out(reason);
        }
    }
    leave_out_the_swapped(candidates);
    Some(fit)
}

/// Every column of any file. Those that the table has keep their places.
fn union(candidates: &mut [Candidate], stored: Option<&Layout>) -> Vec<String> {
    let stored = stored.map_or(&[][..], |stored| &stored.header);
    let present: HashSet<&String> =
        sources(candidates).flat_map(|source| &source.scan.header.names).collect();
    let mut header: Vec<String> =
        stored.iter().filter(|name| present.contains(name)).cloned().collect();
    let mut known: HashSet<String> = header.iter().cloned().collect();
    for candidate in candidates {
        let Some(source) = candidate.source.clone() else { continue };
        let new: Vec<String> = source
            .scan
            .header
            .names
            .iter()
            .filter(|name| !known.contains(*name))
            .cloned()
            .collect();
        if header.len() + new.len() > MAX_COLUMNS {
            candidate.leave_out(Reason::TooManyColumns);
        } else {
            known.extend(new.iter().cloned());
            header.extend(new);
        }
    }
    header
}

impl Fit {
    fn misfit(&self, source: &Source, has_masks: bool, table_may_be_data: bool) -> Option<Reason> {
        match source.plain_kind().zip(self.extension) {
            Some((own, table)) if own != table => {
                Some(Reason::ExtensionMismatch { own: own.ending(), table: table.ending() })
            }
            _ if !source.scan.header.fits(&self.header) => {
                Some(Reason::HeaderMismatch(self.difference(source, has_masks, table_may_be_data)))
            }
            Some(_) if source.scan.delimiter != self.delimiter => Some(Reason::DelimiterMismatch {
                own: source.scan.delimiter,
                table: self.delimiter,
            }),
            _ => None,
        }
    }

    fn difference(&self, source: &Source, has_masks: bool, table_may_be_data: bool) -> Difference {
        let split = |names: &[String], other: &[String]| -> (Vec<String>, Vec<String>) {
            let other: HashSet<&String> = other.iter().collect();
            names.iter().cloned().partition(|name| other.contains(name))
        };
        let (shared_in_file, added) = split(&source.scan.header.names, &self.header);
        let (shared_in_table, missing) = split(&self.header, &source.scan.header.names);
        let moved = shared_in_file
            .iter()
            .zip(&shared_in_table)
            .filter(|(a, b)| a != b)
            .map(|(a, _)| a.clone());

        let may_be_data =
            shared_in_file.is_empty() && (source.header_looks_like_data() || has_masks);
        let missing =
            if table_may_be_data && shared_in_file.is_empty() { Vec::new() } else { missing };
        Difference {
            line: source.scan.header_line,
            added: (!may_be_data).then_some(added),
            missing,
            moved: moved.collect(),
        }
    }
}
