//! How likely two columns are to be one: by their words, their shared values and their order, and
//! only then by the look of their values.

use std::collections::HashSet;

use crate::input::Content;
use crate::naming::spelling;
use crate::types::month_named;

/// One column of one file.
pub(super) struct Candidate<'a> {
    pub name: &'a String,
    pub heading: &'a str,
    pub content: Content,
    /// Its first different values. There are none of a column that must not be shown.
    pub values: &'a [String],
}

/// Higher is likelier. `None` if they hold different kinds of thing, or are for different periods.
/// `are_in_step` says that each has the same place among the headings that changed.
pub(super) fn likeness(a: &Candidate, b: &Candidate, are_in_step: bool) -> Option<f64> {
    use Content::*;
    let words = [a, b].map(|column| words(column.name));
    if name_other_periods(&words) {
        return None;
    }
    let names = strsim::sorensen_dice(&spelling(a.name), &spelling(b.name));
    let kinds = match (a.content, b.content) {
        (one, other) if one == other => 4.0,
        (Quantity, Code) | (Code, Quantity) | (Text, Personal) | (Personal, Text) => 0.0,
        _ => return None,
    };
    let lowercase: HashSet<String> = a.values.iter().map(|value| value.to_lowercase()).collect();
    let shared = b.values.iter().filter(|value| lowercase.contains(&value.to_lowercase())).count();
    let shared = (shared as f64 / a.values.len().min(b.values.len()).max(1) as f64).sqrt();
    // Figures that two columns share are chance, and words that they share are not.
    let (of_values, of_words, of_order) =
        if a.content == Quantity { (1.0, 12.0, 2.5) } else { (4.0, 2.0, 0.5) };
    let order = if are_in_step { of_order } else { 0.0 };
    Some(
        kinds
            + of_values * shared
            + of_words * shared_words(&words)
            + order
            + 2.0 * likeness_of_shape(a, b)
            + names,
    )
}

#[derive(PartialEq, Eq, Hash)]
enum Word<'a> {
    Month(u32),
    Year(u32),
    Other(&'a str),
}

fn words(name: &str) -> HashSet<Word<'_>> {
    let words = name.split('_').map(|word| match (month_named(word), word.parse()) {
        (Some(month), _) => Word::Month(month),
        (_, Ok(year @ 1900..2100)) => Word::Year(year),
        _ => Word::Other(word),
    });
    words.collect()
}

fn name_other_periods([a, b]: &[HashSet<Word>; 2]) -> bool {
    let kinds: [fn(&&Word) -> bool; 2] =
        [|word| matches!(word, Word::Month(_)), |word| matches!(word, Word::Year(_))];
    kinds.into_iter().any(|is_of_the_kind| {
        let [a, b] =
            [a, b].map(|words| HashSet::<_>::from_iter(words.iter().filter(is_of_the_kind)));
        !a.is_empty() && !b.is_empty() && a != b
    })
}

/// Of the shorter heading's words, the share that the other has too.
fn shared_words([a, b]: &[HashSet<Word>; 2]) -> f64 {
    a.intersection(b).count() as f64 / a.len().min(b.len()).max(1) as f64
}

/// From 0 to 1.
fn likeness_of_shape(a: &Candidate, b: &Candidate) -> f64 {
    let ratios =
        shape(a).into_iter().zip(shape(b)).map(|(a, b)| (a.min(b) + 0.5) / (a.max(b) + 0.5));
    ratios.product::<f64>().sqrt()
}

/// How many digits, letters and other characters its values have, on average.
fn shape(column: &Candidate) -> [f64; 3] {
    let tests: [fn(&char) -> bool; 3] =
        [char::is_ascii_digit, |c| c.is_alphabetic(), |c| !c.is_alphanumeric()];
    tests.map(|test| {
        let count: usize =
            column.values.iter().map(|value| value.chars().filter(test).count()).sum();
        count as f64 / column.values.len().max(1) as f64
    })
}
