//! How one file's header differs from another's.

use std::collections::HashSet;

use crate::model::{Difference, Heading, Source};

pub(super) fn difference(source: &Source, to_match: &Source, has_masks: bool) -> Difference {
    let (shared_in_file, added) = shared_and_not(source, to_match);
    let (shared_in_table, missing) = shared_and_not(to_match, source);
    let shared = shared_in_file.len();
    let moved = shared_in_file
        .into_iter()
        .zip(shared_in_table)
        .filter(|(own, other)| own.name != other.name);
    let hides_missing = shared == 0 && to_match.header_looks_like_data();
    Difference {
        line: source.scan.header_line,
        to_match: to_match.file.name(),
        hides_added: has_masks || source.header_looks_like_data(),
        added,
        missing: if hides_missing { Vec::new() } else { missing },
        moved: moved.map(|(own, _)| own).collect(),
        shared,
    }
}

/// The headings of `source` that `other` has too, and the rest.
fn shared_and_not(source: &Source, other: &Source) -> (Vec<Heading>, Vec<Heading>) {
    let (header, others) =
        (&source.scan.header, HashSet::<&String>::from_iter(other.column_names()));
    let headings = header.headings.iter().cloned().zip(header.names.iter().cloned()).enumerate();
    headings
        .map(|(position, (typed, name))| Heading { typed, name, position })
        .partition(|heading| others.contains(&heading.name))
}
