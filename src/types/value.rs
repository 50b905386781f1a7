//! The one reader of values. Every check, profile and typed row starts from what it gives.

use super::marks::DecimalMark;
use super::moment::{Moment, time_of_day};
use super::number::Number;

/// What does not count at either end of a value.
const PADDING: [char; 3] = [' ', '\t', '\u{a0}'];
const NULL_WORDS: [&str; 4] = ["null", "\\N", "n/a", "#n/a"];
pub(super) const TRUE_WORDS: [&str; 5] = ["true", "yes", "t", "y", "1"];
pub(super) const FALSE_WORDS: [&str; 5] = ["false", "no", "f", "n", "0"];

/// What a workbook or a record says that a cell is. Delimited text says nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Known {
    #[default]
    Nothing,
    Number,
    /// A date, a time or both, which is written in ISO form.
    Moment,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    Empty,
    /// What people and programs write for no value, such as `-` or `N/A`.
    Missing,
    /// Only `true` and `false`. See [`truth`] for the rest.
    Bool(bool),
    Number(Number),
    /// A date, with or without a time.
    Moment(Moment),
    /// Milliseconds since midnight.
    Time(u32),
    Text,
}

impl Value {
    /// `mark` is the one that the settings give for numbers written as text.
    #[inline(always)]
    pub(crate) fn read(cell: &str, known: Known, mark: DecimalMark) -> Self {
        let text = trimmed(cell);
        match text.as_bytes().first() {
            None => Self::Empty,
            Some(first) if first.is_ascii_alphabetic() => Self::of_words(text),
            Some(_) => match Number::read(text, known == Known::Number, mark) {
                Some(number) => Self::Number(number),
                None => Self::of_other_signs(text),
            },
        }
    }

    /// For text about which nothing is known.
    pub(crate) fn of(cell: &str) -> Self {
        Self::read(cell, Known::Nothing, DecimalMark::Point)
    }

    #[inline(always)]
    fn of_words(text: &str) -> Self {
        match text.len() {
            3 | 4 if is_among(&NULL_WORDS, text) => Self::Missing,
            4 if text.eq_ignore_ascii_case("true") => Self::Bool(true),
            5 if text.eq_ignore_ascii_case("false") => Self::Bool(false),
            // The shortest is `May 1, 2026`.
            11.. => Moment::read(text).map_or(Self::Text, Self::Moment),
            _ => Self::Text,
        }
    }

    #[inline]
    fn of_other_signs(text: &str) -> Self {
        if let Some(moment) = Moment::read(text) {
            return Self::Moment(moment);
        }
        // Excel's accounting format writes nothing as `£-`.
        let is_a_dash = text.trim_start_matches(['£', '$', '€']).trim_start_matches(' ') == "-";
        if is_a_dash || is_among(&NULL_WORDS, text) {
            return Self::Missing;
        }
        time_of_day(text).map_or(Self::Text, Self::Time)
    }

    /// Whether the cell holds nothing, however that is written.
    #[inline]
    pub(crate) fn is_nothing(&self) -> bool {
        matches!(self, Self::Empty | Self::Missing)
    }

    #[inline]
    pub(crate) fn number(&self) -> Option<&Number> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }
}

/// What a cell means in a column that is known to be boolean, where `y` and `1` are true as well.
pub(crate) fn truth(cell: &str) -> Option<bool> {
    let text = trimmed(cell);
    if is_among(&TRUE_WORDS, text) {
        Some(true)
    } else {
        is_among(&FALSE_WORDS, text).then_some(false)
    }
}

/// The cell without its padding.
#[inline(always)]
pub(crate) fn trimmed(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        [] | [b'!'..=b'~'] => cell,
        _ => cell.trim_matches(PADDING),
    }
}

#[inline(always)]
fn is_among(words: &[&str], text: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}
