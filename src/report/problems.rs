//! Puts the files that have the same problem under one paragraph.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::model::FileReport;
use crate::naming::counted;

const PARAGRAPHS: usize = 40;
const FILES_NAMED: usize = 24;
const PROBLEMS_OF_A_FILE: usize = PARAGRAPHS;

/// The words with which a message says where in the file its problem is.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:\d+ rows, first on )?[Ll]ine \d+").expect("the pattern is fixed")
});

#[derive(Serialize, Default)]
pub(super) struct Problems {
    pub shown: Vec<Problem>,
    /// Says how many more there are.
    pub rest: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Problem {
    pub is_left_out: bool,
    /// In name order, each with its line if those differ.
    pub files: Vec<String>,
    pub more_files: Option<String>,
    pub text: String,
}

/// A file's name, and its own wording of a problem.
type Case<'a> = (&'a str, String);

impl Problems {
    /// `files` are in name order. Problems that leave a file out come first.
    pub(super) fn of(files: &[FileReport]) -> Self {
        let mut groups: Vec<(bool, Vec<Case>)> = Vec::new();
        let mut places = HashMap::new();
        for file in files.iter().filter(|file| file.needs_attention()) {
            let is_left_out = !file.status.gives_rows();
            for text in file.problems().into_iter().take(PROBLEMS_OF_A_FILE) {
                let at =
                    *places.entry((is_left_out, without_its_place(&text))).or_insert_with(|| {
                        groups.push((is_left_out, Vec::new()));
                        groups.len() - 1
                    });
                groups[at].1.push((&file.name, text));
            }
        }
        groups.sort_by_key(|(is_left_out, _)| !is_left_out);
        let rest = more(groups.len().saturating_sub(PARAGRAPHS), "more problem");
        let shown = groups
            .iter()
            .take(PARAGRAPHS)
            .map(|(is_left_out, cases)| Problem::new(*is_left_out, cases));
        Self { shown: shown.collect(), rest }
    }
}

impl Problem {
    pub(super) fn of_one_file(name: &str, text: &str) -> Self {
        Self::new(true, &[(name, text.to_owned())])
    }

    fn new(is_left_out: bool, cases: &[Case]) -> Self {
        let first = cases.first().map_or("", |(_, text)| text);
        let are_identical = cases.iter().all(|(_, text)| text == first);
        let files = cases.iter().take(FILES_NAMED).map(|(name, text)| match PLACE.find(text) {
            Some(place) if !are_identical => format!("{name} ({})", place.as_str().to_lowercase()),
            _ => (*name).to_owned(),
        });
        Self {
            is_left_out,
            files: files.collect(),
            more_files: more(cases.len().saturating_sub(FILES_NAMED), "more file"),
            text: if are_identical { first.to_owned() } else { without_its_place(first) },
        }
    }
}

fn without_its_place(text: &str) -> String {
    let starts_with_it = PLACE.find(text).is_some_and(|place| place.start() == 0);
    PLACE
        .replace(text, if starts_with_it { "The line shown" } else { "the line shown" })
        .into_owned()
}

pub(super) fn more(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| format!("And {} not listed here.", counted(count as u64, noun)))
}
