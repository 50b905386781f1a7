//! The kinds of element in a document, and which of them are its records.

use std::collections::HashMap;

use super::events::{Events, Step, decoded_name};
use crate::input::cells::MAX_COLUMNS;
use crate::input::cells::rejections::EMPTY_FILE;
use crate::input::formats::records::failure::{
    BESIDE_BYTES, List, TOO_WIDE, no_such_records, several_lists,
};
use crate::input::formats::spool::UnpackError;
use crate::input::plan::{KEYS_KEPT, Neighbours, ReadPlan, RecordPlace};
use crate::naming::{cut, shorten};
use crate::problem::Problem;

const NAME_BYTES_KEPT: usize = 256;
const BYTES_A_TAG: u64 = 8;

/// The elements that have one path from the top.
#[derive(Default)]
pub(super) struct Kind {
    pub path: Vec<String>,
    pub parent: usize,
    /// Their places in the survey.
    pub children: HashMap<String, usize>,
    /// Whether one parent has two of them.
    pub repeats: bool,
    has_attributes: bool,
    pub has_a_name_attribute: bool,
    has_text: bool,
    pub count: u64,
    /// Those of their own text and attributes, and a few for each tag.
    pub bytes: u64,
    /// The start of the text of the first.
    pub first_text: String,
    /// The number of the last of them, counting all elements.
    last: u64,
}

impl Kind {
    pub(super) fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub(super) fn as_a_list(&self) -> List {
        (self.name().to_owned(), self.count)
    }

    pub(super) fn has_children(&self) -> bool {
        !self.children.is_empty()
    }

    pub(super) fn has_parts(&self) -> bool {
        self.has_attributes || self.has_children()
    }

    pub(super) fn child(&self, name: &str) -> Option<usize> {
        self.children.get(cut(name, NAME_BYTES_KEPT)).copied()
    }
}

/// The first kind stands for the document itself.
pub(super) struct Survey(pub Vec<Kind>);

impl Survey {
    pub(super) async fn of(mut events: Events<'_>) -> Result<Self, UnpackError> {
        let (mut kinds, mut current, mut count) = (vec![Kind::default()], 0, 0);
        while let Some(step) = events.next().await? {
            match step {
                Step::Start(..) if kinds.len() > MAX_COLUMNS * 2 => {
                    return Err(events.at().over(TOO_WIDE).into());
                }
                Step::Start(name, attributes) => {
                    let parent = current;
                    current = kinds[parent]
                        .child(&name)
                        .unwrap_or_else(|| add_kind(&mut kinds, parent, &name));
                    count += 1;
                    kinds[current].repeats |= kinds[current].last > kinds[parent].last;
                    kinds[current].has_attributes |= !attributes.is_empty();
                    kinds[current].last = count;
                    kinds[current].count += 1;
                    kinds[current].bytes += BYTES_A_TAG;
                    for (name, value) in &attributes {
                        kinds[current].bytes += BYTES_A_TAG + value.len() as u64;
                        kinds[current].has_a_name_attribute |= name.eq_ignore_ascii_case("name");
                    }
                }
                Step::Text(text) => {
                    let kind = &mut kinds[current];
                    kind.has_text |= !text.trim().is_empty();
                    kind.bytes += text.trim().len() as u64;
                    if kind.count == 1 && kind.first_text.len() <= BESIDE_BYTES {
                        kind.first_text.push_str(cut(&text, BESIDE_BYTES + 4));
                    }
                }
                Step::End => current = kinds[current].parent,
            }
        }
        if count == 0 { Err(EMPTY_FILE.problem().into()) } else { Ok(Self(kinds)) }
    }

    /// Makes a list of each child of the records that is one in the folder's other files, and gives
    /// the paths of all their lists.
    pub(super) fn settle_lists(&mut self, path: &[String], usual: &[RecordPlace]) -> Vec<String> {
        let elsewhere = Vec::from_iter(
            usual.iter().filter(|place| place.path == path).flat_map(|place| &place.lists),
        );
        let mut lists = Vec::new();
        for kind in &mut self.0 {
            if kind.path.len() > path.len()
                && kind.path.get(path.len().wrapping_sub(1)) == path.last()
            {
                let name = kind.path[path.len()..].join(".");
                kind.repeats |= elsewhere.contains(&&name);
                lists.extend((kind.repeats && lists.len() < KEYS_KEPT).then_some(name));
            }
        }
        lists
    }

    /// Says where the records are, and for each kind whether it is one.
    pub(super) fn choose(&self, plan: &ReadPlan) -> Result<(RecordPlace, Vec<bool>), Problem> {
        let repeated = self.shallowest_repeated();
        let lists: Vec<List> =
            repeated.iter().take(KEYS_KEPT).map(|kind| kind.as_a_list()).collect();
        if let Some(wanted) = &plan.rows.records {
            let wanted = Vec::from_iter(wanted.iter().map(|name| decoded_name(name)));
            let names = lists.into_iter().map(|(name, _)| name).collect();
            return self.named(&wanted, names, &plan.usual_places);
        }
        let usual = plan.usual_places.iter().find(|place| self.suits(place, repeated.is_empty()));
        let path = match (usual, &repeated[..]) {
            (Some(place), _) => &place.path,
            (None, []) => &self.lone_record(&self.0[0]).path,
            (None, [only]) => &only.path,
            (None, _) => return Err(several_lists(&lists)),
        };
        if let Some(record) = self.kind_at(path)
            && let Some(other) = self.lookalike(record)
        {
            return Err(several_lists(&[record.as_a_list(), other.as_a_list()]));
        }
        let is_bare_root =
            usual.is_none() && self.0.len() == 2 && !self.0[1].has_parts() && !self.0[1].has_text;
        // Open jobs and closed jobs are all jobs.
        let chosen = self.0.iter().map(|kind| {
            !is_bare_root && kind.path.len() == path.len() && kind.path.last() == path.last()
        });
        let is_evident = repeated.iter().any(|kind| kind.path == *path);
        Ok((self.place(path, is_evident), chosen.collect()))
    }

    pub(super) fn kind_at(&self, path: &[String]) -> Option<&Kind> {
        self.0.iter().find(|kind| kind.path == path)
    }

    fn place(&self, path: &[String], is_evident: bool) -> RecordPlace {
        let neighbours = Neighbours::new(self.beside(path).map(|kind| kind.name()));
        RecordPlace { path: path.to_vec(), is_evident, neighbours, ..RecordPlace::default() }
    }

    /// An element beside the records that has another name, but mostly their children and no
    /// others.
    fn lookalike(&self, record: &Kind) -> Option<&Kind> {
        self.0.iter().find(|kind| {
            kind.parent == record.parent
                && kind.path != record.path
                && kind.children.len() * 2 > record.children.len()
                && kind.children.keys().all(|name| record.children.contains_key(name))
                && !kind.path.is_empty()
        })
    }

    fn named(
        &self,
        wanted: &[String],
        found: Vec<String>,
        usual: &[RecordPlace],
    ) -> Result<(RecordPlace, Vec<bool>), Problem> {
        let dotted = format!(".{}", wanted.join("."));
        let chosen = self.0.iter().map(|kind| match wanted {
            [] => kind.path.len() == 1,
            _ => format!(".{}", kind.path.join(".")).ends_with(&dotted),
        });
        let chosen: Vec<bool> = chosen.collect();
        let may_be_an_empty_day = found.is_empty()
            && (usual.is_empty() || usual.iter().any(|place| self.suits(place, true)));
        match chosen.iter().position(|&is_chosen| is_chosen) {
            Some(first) => Ok((self.place(&self.0[first].path, true), chosen)),
            None if may_be_an_empty_day => Ok((RecordPlace::default(), chosen)),
            None => Err(no_such_records(&shorten(&dotted[1..], 200), &found)),
        }
    }

    /// One kind for each name. Plain values that repeat beside other fields are a record's list.
    fn shallowest_repeated(&self) -> Vec<&Kind> {
        let mut found: Vec<&Kind> = self.0.iter().filter(|kind| kind.repeats).collect();
        found.retain(|kind| {
            kind.has_parts() || kind.path.len() <= 2 || self.0[kind.parent].children.len() == 1
        });
        let best = found.iter().map(|kind| (kind.path.len(), !kind.has_parts())).min();
        found.retain(|kind| Some((kind.path.len(), !kind.has_parts())) == best);
        found.sort_by_key(|kind| kind.name());
        found.dedup_by_key(|kind| kind.name().to_owned());
        found
    }

    /// The elements that hold something and branch off from `path`.
    fn beside<'a>(&'a self, path: &'a [String]) -> impl Iterator<Item = &'a Kind> {
        self.0.iter().filter(move |kind| {
            let outer = &self.0[kind.parent].path;
            (kind.has_parts() || kind.has_text)
                && !path.starts_with(&kind.path)
                && outer.len() < path.len()
                && path.starts_with(outer)
        })
    }

    /// Whether this document has records at `place`, or is the usual wrapping with none.
    fn suits(&self, place: &RecordPlace, nothing_repeats: bool) -> bool {
        let has_the_root = place.path.first().is_some_and(|root| self.0[0].child(root).is_some());
        let neighbours = place.neighbours.names();
        let is_only_wrapping =
            self.beside(&place.path).all(|kind| neighbours.contains(kind.name()));
        has_the_root
            && (self.0.iter().any(|kind| kind.path == place.path)
                || (nothing_repeats && is_only_wrapping))
    }

    /// Where nothing repeats: goes down through the elements that only wrap another.
    fn lone_record<'a>(&'a self, kind: &'a Kind) -> &'a Kind {
        let children: Vec<&Kind> = kind.children.values().map(|&at| &self.0[at]).collect();
        if let Some(only) = self.wrapped_by(kind) {
            return self.lone_record(only);
        }
        let wrappers: Vec<_> =
            children.iter().filter(|child| self.wrapped_by(child).is_some()).collect();
        match wrappers[..] {
            [only] if kind.path.len() == 1 && children.iter().all(|child| child.has_parts()) => {
                self.lone_record(only)
            }
            _ => kind,
        }
    }

    fn wrapped_by(&self, kind: &Kind) -> Option<&Kind> {
        if kind.children.len() != 1 {
            return None;
        }
        let only = &self.0[*kind.children.values().next()?];
        // `<jobs count="1">` wraps a job, but `<job id="1">` does not just wrap an address.
        let has_own_data =
            kind.has_attributes && kind.path.len() > 1 && !kind.name().starts_with(only.name());
        (kind.path.is_empty() || (only.has_parts() && !has_own_data)).then_some(only)
    }
}

fn add_kind(kinds: &mut Vec<Kind>, parent: usize, name: &str) -> usize {
    let (name, at) = (cut(name, NAME_BYTES_KEPT).to_owned(), kinds.len());
    let path = [&kinds[parent].path[..], std::slice::from_ref(&name)].concat();
    kinds[parent].children.insert(name, at);
    kinds.push(Kind { path, parent, ..Kind::default() });
    at
}
