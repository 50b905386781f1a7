//! Decides whether a document that is one object is a record, or wraps a list of them.

use super::shapes;
use super::survey::{Entry, Holds, Survey};
use crate::input::formats::records::failure::{
    List, WRAPPING_BYTES, content_outside, several_lists,
};
use crate::input::plan::{KEYS_KEPT, Neighbours, RecordPlace};
use crate::problem::Problem;

impl Survey {
    /// The lists that can be read as rows.
    fn tables(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(|entry| match entry.holds {
            Holds::Arrays { has_headings, .. } => has_headings && !self.has_headings_apart(entry),
            holds => holds == Holds::Records,
        })
    }

    /// Whether `entry` is a list of arrays, and another list has an item for each of their places.
    fn has_headings_apart(&self, entry: &Entry) -> bool {
        let Holds::Arrays { width, .. } = entry.holds else { return false };
        let mut lists =
            self.0.iter().filter(|entry| matches!(entry.holds, Holds::Values | Holds::Records));
        lists.any(|list| list.count == width as u64)
    }

    /// The likeliest first.
    pub(super) fn lists(&self) -> Vec<List> {
        let mut tables = Vec::from_iter(self.tables().take(KEYS_KEPT));
        tables.sort_by_key(|entry| (entry.is_called_fields(), std::cmp::Reverse(entry.count)));
        tables.into_iter().map(Entry::as_a_list).collect()
    }

    fn keys(&self) -> impl Iterator<Item = &String> {
        self.0.iter().map(Entry::key)
    }

    /// Whether this document is like those that keep their records at `place`.
    fn suits(&self, place: &RecordPlace) -> bool {
        let neighbours = place.neighbours.names();
        if place.path.is_empty() {
            let known = self.inside(&[]).filter(|entry| neighbours.contains(entry.key())).count();
            let has_a_records_list = self.tables().any(|entry| neighbours.contains(&entry.path[0]));
            return has_a_records_list || known * 2 > self.inside(&[]).count();
        }
        let has_no_list = self.tables().next().is_none();
        match self.0.iter().find(|entry| entry.path == place.path).map(|entry| entry.holds) {
            Some(Holds::Other | Holds::Values | Holds::Arrays { .. }) => false,
            Some(_) => has_no_list,
            None => has_no_list && self.keys().all(|key| neighbours.contains(key)),
        }
    }

    pub(super) fn choose(&self, usual: &[RecordPlace]) -> Result<RecordPlace, Problem> {
        let is_a_dump = self.tables().any(Entry::is_called_fields)
            && self.0.iter().any(|entry| self.has_headings_apart(entry));
        let tables: Vec<_> = self.tables().map(|entry| &entry.path).collect();
        let path = match (usual.iter().find(|place| self.suits(place)), &tables[..]) {
            (Some(place), _) => Some(&place.path),
            _ if is_a_dump => return Err(shapes::named(shapes::NO_HEADINGS)),
            (None, []) => shapes::unread(self).map_or(Ok(self.empty_list()), Err)?,
            (None, [only]) => match self.empty_rival(only, usual) {
                Some(empty) => {
                    return Err(several_lists(&[vec![empty.as_a_list()], self.lists()].concat()));
                }
                None => Some(*only),
            },
            (None, _) => return Err(several_lists(&self.lists())),
        };
        Ok(RecordPlace {
            is_evident: path.is_some_and(|path| tables.contains(&path)),
            path: path.cloned().unwrap_or_default(),
            neighbours: Neighbours::new(self.keys()),
            empty_lists: self
                .empty_lists()
                .take(KEYS_KEPT)
                .map(|entry| entry.path.clone())
                .collect(),
            ..RecordPlace::default()
        })
    }

    /// An empty list that is likelier to be the rows than the one at `path`: the other files have
    /// theirs there, or this one only describes fields.
    fn empty_rival(&self, path: &[String], usual: &[RecordPlace]) -> Option<&Entry> {
        let describes_fields =
            self.0.iter().any(|entry| entry.path == path && entry.is_called_fields());
        self.empty_lists()
            .find(|entry| describes_fields || usual.iter().any(|place| place.path == entry.path))
    }

    fn empty_lists(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(|entry| entry.holds == Holds::Nothing { is_list: true })
    }

    /// With any other value beside it, an empty list may well be a record's own.
    fn empty_list(&self) -> Option<&Vec<String>> {
        let is_bare =
            self.0.iter().all(|entry| matches!(entry.holds, Holds::Nothing { .. } | Holds::Object));
        if is_bare { self.empty_lists().next().map(|entry| &entry.path) } else { None }
    }

    /// A doubt, if much of the document is outside the list at `path`.
    pub(super) fn doubt(&self, path: &[String]) -> Option<Problem> {
        let inside = self.0.iter().find(|entry| entry.path == path)?.bytes;
        let is_a_column = |entry: &Entry| {
            entry.plain.is_some() && path.starts_with(&entry.path[..entry.path.len() - 1])
        };
        let outside = self.0.iter().filter(|entry| entry.path != path && !is_a_column(entry));
        let has_rows = outside
            .clone()
            .any(|entry| matches!(entry.holds, Holds::Arrays { .. }) && entry.bytes * 4 > inside);
        let is_much =
            outside.clone().map(|entry| entry.bytes).sum::<u64>() > inside.max(WRAPPING_BYTES);
        let largest = outside.max_by_key(|entry| entry.bytes)?;
        (has_rows || is_much).then(|| content_outside(&largest.path.join("."), &self.lists()))
    }
}
