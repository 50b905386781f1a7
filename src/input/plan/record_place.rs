//! Where in a document its records are. A file with one record or none cannot show that by itself,
//! so it goes by the folder's other files.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

const PLACES_KEPT: usize = 8;
pub(in crate::input) const KEYS_KEPT: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RecordPlace {
    /// The keys or elements that lead to them. Empty for the top of the file.
    pub path: Vec<String>,
    /// Whether the file shows them to be a list.
    pub is_evident: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(in crate::input) is_empty: bool,
    /// The names that stand beside the path or, where that is empty, the records' own keys.
    pub(in crate::input) neighbours: Neighbours,
    /// The paths of the lists in a JSON document that have nothing in them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(in crate::input) empty_lists: Vec<Vec<String>>,
    /// The children of an XML record that repeat.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lists: Vec<String>,
}

/// The first of some names. Every file has such a list and few are ever looked at, so it is held as
/// the JSON that the cache stores.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::input) struct Neighbours(Box<RawValue>);

impl Neighbours {
    pub(in crate::input) fn new(names: impl Iterator<Item = impl Serialize>) -> Self {
        Self(to_raw_value(&Vec::from_iter(names.take(KEYS_KEPT))).unwrap_or_default())
    }

    pub(in crate::input) fn names(&self) -> BTreeSet<String> {
        serde_json::from_str(self.0.get()).unwrap_or_default()
    }
}

impl Default for Neighbours {
    fn default() -> Self {
        Self::new(std::iter::empty::<&str>())
    }
}

impl PartialEq for Neighbours {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get()
    }
}

impl RecordPlace {
    /// Whether the file, read by itself, is as the folder's `usual` places would have it.
    pub(crate) fn agrees_with(&self, usual: &[Self]) -> bool {
        let has_a_rival = usual
            .iter()
            .any(|place| place.path != self.path && self.empty_lists.contains(&place.path));
        !has_a_rival
            && usual.iter().any(|place| {
                place.path == self.path
                    && (self.is_empty || place.lists.iter().all(|list| self.lists.contains(list)))
            })
    }

    /// The lists that this file shows the records at `usual` to have. In a file with one record,
    /// what was taken for the rows is such a list.
    fn lists_in(&self, usual: &Self) -> Vec<String> {
        if self.path == usual.path {
            return self.lists.clone();
        }
        // No XML record is at the top of its file, and JSON marks its own lists.
        if !self.is_evident || !self.is_inside(usual) || usual.path.is_empty() {
            return Vec::new();
        }
        let inner_path = self.path[usual.path.len()..].join(".");
        self.lists
            .iter()
            .map(|list| format!("{inner_path}.{list}"))
            .chain([inner_path.clone()])
            .collect()
    }

    fn is_among(&self, places: &[Self]) -> bool {
        places.iter().any(|place| place.path == self.path)
    }

    fn is_inside(&self, other: &Self) -> bool {
        self.path.len() > other.path.len() && self.path.starts_with(&other.path)
    }
}

/// The places that a folder's files keep their records in, given each file's own, oldest first.
pub(crate) fn usual_places<'a>(
    found: impl Iterator<Item = &'a RecordPlace> + Clone,
) -> Vec<RecordPlace> {
    let mut usual: Vec<RecordPlace> = Vec::new();
    for place in found.clone().filter(|place| place.is_evident) {
        // What repeats in a lone record lies inside what repeats in a fuller file.
        if !place.is_among(&usual) && !usual.iter().any(|other| place.is_inside(other)) {
            usual.retain(|other| !other.is_inside(place));
            usual.extend((usual.len() < PLACES_KEPT).then(|| place.clone()));
        }
    }
    if usual.is_empty() {
        // A file with no record gets no further than the wrapping.
        usual.extend(
            found
                .min_by_key(|place| (place.is_empty, std::cmp::Reverse(place.path.len())))
                .cloned(),
        );
    }
    usual
}

/// Gives each of the `usual` places the lists that any file has there.
pub(crate) fn with_every_list<'a>(
    mut usual: Vec<RecordPlace>,
    found: impl Iterator<Item = &'a RecordPlace> + Clone,
) -> Vec<RecordPlace> {
    for place in &mut usual {
        let lists = found.clone().flat_map(|record_place| record_place.lists_in(place));
        place.lists = BTreeSet::from_iter(lists).into_iter().take(KEYS_KEPT).collect();
    }
    usual
}
