//! Puts the files that have the same problem under one paragraph.

use std::collections::HashMap;

use serde::Serialize;

use crate::naming::counted;
use crate::problem::{Effect, Problem};

const PARAGRAPHS: usize = 40;
const FILES_NAMED: usize = 24;

#[derive(Serialize, Default)]
pub(super) struct Paragraphs {
    pub shown: Vec<Paragraph>,
    /// Says how many more there are.
    pub rest: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Paragraph {
    pub code: String,
    pub is_left_out: bool,
    /// In name order, each with its line if those differ.
    pub files: Vec<String>,
    pub more_files: Option<String>,
    pub text: String,
}

/// A problem, after the name of its file.
type Case<'a> = (&'a str, &'a Problem);

impl Paragraphs {
    /// `cases` are in name order. Problems that leave a file out come first.
    pub(super) fn of<'a>(cases: impl Iterator<Item = Case<'a>>) -> Self {
        let mut groups: Vec<Vec<Case>> = Vec::new();
        let mut places = HashMap::new();
        for (name, problem) in cases {
            let at = *places.entry(problem.likeness()).or_insert(groups.len());
            groups.resize_with(groups.len().max(at + 1), Vec::new);
            groups[at].push((name, problem));
        }
        groups.sort_by_key(|cases| !leaves_out(cases[0].1));
        Self {
            shown: groups.iter().take(PARAGRAPHS).map(|cases| Paragraph::new(cases)).collect(),
            rest: more(groups.len().saturating_sub(PARAGRAPHS), "more problem"),
        }
    }
}

fn leaves_out(problem: &Problem) -> bool {
    matches!(problem.effect, Effect::Rejected | Effect::Ignored)
}

impl Paragraph {
    /// There is at least one case.
    fn new(cases: &[Case]) -> Self {
        let first = cases[0].1;
        let share_a_place = cases.iter().all(|(_, own)| own.whereabouts() == first.whereabouts());
        let files = cases.iter().take(FILES_NAMED).map(|(name, own)| match own.whereabouts() {
            Some(place) if !share_a_place => format!("{name} ({place})"),
            _ => (*name).to_owned(),
        });
        Self {
            code: first.kind.code(),
            is_left_out: leaves_out(first),
            files: files.collect(),
            more_files: more(cases.len().saturating_sub(FILES_NAMED), "more file"),
            text: if share_a_place { first.to_string() } else { first.message_for_any_place() },
        }
    }
}

pub(super) fn more(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| format!("And {} not listed here.", counted(count as u64, noun)))
}
