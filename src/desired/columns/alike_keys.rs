//! Keeps keys such as `Ref` and `ref` in the same columns in every file, whatever their order in
//! it, and whether or not it has both.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::desired::shared::Selection;
use crate::input::{Header, SharedHeader};
use crate::model::{Source, distinct_columns, distinct_headers};
use crate::naming::{column_id, free_name, heading_key};

/// By the name that they share. A key is listed twice if some record has it twice.
pub(super) type AlikeKeys = BTreeMap<String, Vec<String>>;

/// Adds to `known` what the files show, the oldest first.
pub(in crate::desired) fn find(files: &Selection, mut known: AlikeKeys) -> AlikeKeys {
    let with_keys: Vec<Rc<Source>> =
        files.kept.iter().filter(|source| source.has_keys()).cloned().collect();
    if known.is_empty() && !may_have_alike_keys(&with_keys) {
        return known;
    }
    let all = distinct_headers(&with_keys).map(|header| by_name(header));
    for (name, _) in all.flatten().filter(|(_, keys)| keys.len() > 1) {
        known.entry(name).or_default();
    }
    for (name, keys) in distinct_headers(&with_keys).flat_map(|header| by_name(header)) {
        let Some(order) = known.get_mut(&name) else { continue };
        for (at, (_, key)) in keys.iter().enumerate() {
            if position(order, &keys[..=at]).is_none() {
                order.push((*key).clone());
            }
        }
    }
    known
}

/// A quick test: where every key has its plain name, none had to be told from another.
fn may_have_alike_keys(sources: &[Rc<Source>]) -> bool {
    distinct_columns(distinct_headers(sources)).any(|(key, name)| heading_key(key) != *name)
}

/// Gives the files' columns the names that `alike` settles.
pub(super) fn align(
    mut files: Selection,
    alike: &AlikeKeys,
    rename: &BTreeMap<String, String>,
) -> Selection {
    if alike.is_empty() {
        return files;
    }
    let taken: HashSet<String> =
        distinct_headers(&files.kept).flat_map(|header| by_name(header).into_keys()).collect();
    let mut aligned = HashMap::default();
    for source in files.kept.iter_mut().filter(|source| source.has_keys()) {
        let header = source.scan.header.clone();
        let header = aligned
            .entry(header.clone())
            .or_insert_with(|| SharedHeader::new(renamed(&header, alike, &taken, rename)));
        Rc::make_mut(&mut Rc::make_mut(source).scan).header = header.clone();
    }
    files
}

fn renamed(
    header: &Header,
    alike: &AlikeKeys,
    taken: &HashSet<String>,
    rename: &BTreeMap<String, String>,
) -> Header {
    let mut header_now = header.clone();
    for (name, keys) in by_name(header) {
        let Some(order) = alike.get(&name) else { continue };
        let mut names = vec![name.clone()];
        while names.len() < order.len() {
            names.push(free_name(&name, |other| {
                taken.contains(other) || names.iter().any(|name| name == other)
            }));
        }
        for (at, &(column, _)) in keys.iter().enumerate() {
            let settled = &names[position(order, &keys[..=at]).unwrap_or(0)];
            header_now.names.0[column] = Rc::new(rename.get(settled).unwrap_or(settled).clone());
        }
    }
    header_now
}

/// Each key with its position, by its identity.
fn by_name(header: &Header) -> BTreeMap<String, Vec<(usize, &String)>> {
    let mut keys: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for (at, key) in header.headings.iter().enumerate() {
        keys.entry(column_id(key, at)).or_default().push((at, key));
    }
    keys
}

/// Where the last of `keys` is in `order`.
fn position(order: &[String], keys: &[(usize, &String)]) -> Option<usize> {
    let ((_, key), earlier) = keys.split_last()?;
    let repeats = earlier.iter().filter(|(_, other)| other == key).count();
    order.iter().enumerate().filter(|(_, other)| other == key).nth(repeats).map(|(at, _)| at)
}
