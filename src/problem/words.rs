//! Fills in a kind's texts. What is filled in is never looked at again, so users' text stays text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Follows the advice when only the folder's masks keep a file out.
pub(super) const UNSAFE_UNDER_MASKS: &str =
    "Until then none of the file is read, because a masked value could be in the wrong column.";

pub(super) const CHECKED: &str = "This was checked, and accepted as right: ";

static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{([A-Za-z_]+)\}").expect("the pattern is fixed"));

/// How a message says where its problem is, in lowercase.
pub(super) struct Place {
    pub line: String,
    /// The same, with the number of rows if there are several.
    pub rows: String,
}

impl Place {
    /// For a message under a list of files that each show their own line.
    pub(super) fn shown_elsewhere() -> Self {
        Self { line: "the line shown".to_owned(), rows: "the line shown".to_owned() }
    }
}

pub(super) fn names_in(template: &str) -> impl Iterator<Item = &str> {
    NAME.captures_iter(template).map(|found| found.extract::<1>().1[0])
}

pub(super) fn fill<'a>(
    template: &str,
    place: &Place,
    fact: impl Fn(&str) -> Option<&'a str>,
) -> String {
    let filled = NAME.replace_all(template, |found: &Captures| match &found[1] {
        "line" => place.line.clone(),
        "Line" => capitalised(&place.line),
        "At" => capitalised(&place.rows),
        name => {
            debug_assert!(fact(name).is_some(), "no fact {name} for: {template}");
            fact(name).unwrap_or_default().to_owned()
        }
    });
    filled.into_owned()
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
