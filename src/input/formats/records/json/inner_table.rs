//! A list that makes up nearly all of a record. If that record is the only one, the list may be the
//! rows.

use serde_json::value::RawValue;

use super::first_array::headings;
use super::record::Entries;
use crate::input::formats::records::failure::content_outside;
use crate::naming::shorten;
use crate::problem::Problem;

/// A lone record may well have a shorter list of its own.
const FEWEST_ITEMS: usize = 5;

pub(super) struct InnerTable {
    key: String,
    count: u64,
    /// Whether it is of arrays under headings, rather than of objects.
    pub is_of_arrays: bool,
}

impl InnerTable {
    /// `bytes` is the length of the record.
    pub(super) fn of(record: &Entries, bytes: usize) -> Option<Self> {
        let (key, json) = record.iter().find(|(_, json)| json.len() * 5 > bytes * 4)?;
        let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
        let first = items.first()?.get();
        let is_of_arrays = serde_json::from_str::<Vec<&RawValue>>(first)
            .is_ok_and(|first_row| headings(&first_row).is_some());
        (items.len() >= FEWEST_ITEMS && (is_of_arrays || first.starts_with('{'))).then(|| Self {
            key: shorten(key, 256),
            count: items.len() as u64,
            is_of_arrays,
        })
    }

    /// `path` leads to the record.
    pub(super) fn doubt(self, path: &[String]) -> Problem {
        let name = [path, &[self.key]].concat().join(".");
        content_outside(&name, &[(name.clone(), self.count)])
    }
}
