//! The one reader of values. Every check, profile and typed row starts from what it gives.

use super::date::Date;
use super::marks::DecimalMark;
use super::moment::{Moment, time_of_day};
use super::number::Number;

/// What does not count at either end of a value.
const PADDING: [char; 3] = [' ', '\t', '\u{a0}'];
const NULL_WORDS: [&str; 5] = ["null", "nan", "\\N", "n/a", "#n/a"];
const TRUE_WORDS: [&str; 5] = ["true", "yes", "t", "y", "1"];
const FALSE_WORDS: [&str; 5] = ["false", "no", "f", "n", "0"];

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
    pub(crate) fn read(cell: &str, known: Known, mark: DecimalMark) -> Self {
        let mut value = Self::Empty;
        value.read_into(cell.as_bytes(), known, mark, || cell);
        value
    }

    /// The same, in place. Returning a value and then storing it stalls the scan at every cell.
    /// `text` gives the same cell as `bytes`, which is all that the commonest forms need.
    #[inline(always)]
    pub(crate) fn read_into<'a>(
        &mut self,
        bytes: &[u8],
        known: Known,
        mark: DecimalMark,
        text: impl FnOnce() -> &'a str,
    ) {
        if bytes.is_empty() {
            *self = Self::Empty;
        } else if bytes[0].is_ascii_alphabetic() && !may_start_a_value(bytes) {
            *self = Self::Text;
        } else if let Some(date) = Date::plain(bytes) {
            *self = Self::Moment(Moment { date, time: None, offset: None });
        } else if let Some(number) = Number::plain(bytes, known == Known::Number, mark) {
            *self = Self::Number(number);
        } else {
            *self = Self::in_any_form(text(), known, mark);
        }
    }

    /// The reading itself. What comes before it in [`Self::read_into`] are short cuts for the commonest
    /// forms, and a test holds them to this.
    #[inline(never)]
    pub(super) fn in_any_form(cell: &str, known: Known, mark: DecimalMark) -> Self {
        let text = trimmed(cell);
        if text.is_empty() {
            return Self::Empty;
        }
        if let Some(number) = Number::read(text, known == Known::Number, mark) {
            return Self::Number(number);
        }
        if let Some(moment) = Moment::read(text, known == Known::Moment) {
            return Self::Moment(moment);
        }
        // Excel's accounting format writes nothing as `£-`.
        let is_a_dash = text.trim_start_matches(['£', '$', '€']).trim_start_matches(' ') == "-";
        if is_a_dash || is_among(&NULL_WORDS, text) {
            return Self::Missing;
        }
        if is_among(&["true", "false"], text) {
            return Self::Bool(text.len() == "true".len());
        }
        time_of_day(text).map_or(Self::Text, Self::Time)
    }

    /// For text about which nothing is known.
    pub(crate) fn of(cell: &str) -> Self {
        Self::read(cell, Known::Nothing, DecimalMark::Point)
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

/// Whether a cell that starts with a letter starts as a month, a truth or a word for no value does.
#[inline(always)]
fn may_start_a_value(cell: &[u8]) -> bool {
    let &[a, b, c, ..] = cell else { return false };
    STARTS_OF_VALUES[slot([a, b, c])] == folded([a, b, c])
}

/// A table with a slot of its own for each start, so that one comparison rules a word out.
static STARTS_OF_VALUES: [u32; 256] = {
    let (mut rest, _) = b"janfebmaraprmayjunjulaugsepoctnovdectrufalnulnann/a".as_chunks();
    let mut table = [0; 256];
    while let [start, others @ ..] = rest {
        assert!(table[slot(*start)] == 0);
        table[slot(*start)] = folded(*start);
        rest = others;
    }
    table
};

const fn folded([a, b, c]: [u8; 3]) -> u32 {
    u32::from_le_bytes([a, b, c, 0]) | 0x20_2020
}

const fn slot(start: [u8; 3]) -> usize {
    (folded(start).wrapping_mul(0x9E37_79B1) >> 24) as usize
}

/// What a cell means in a column that is known to be boolean, where `y` and `1` are true as well.
#[inline]
pub(crate) fn truth(cell: &str) -> Option<bool> {
    let text = trimmed(cell);
    if is_among(&TRUE_WORDS, text) {
        Some(true)
    } else {
        is_among(&FALSE_WORDS, text).then_some(false)
    }
}

/// Whether the cell is one of `texts`, whatever its case and padding.
#[inline]
pub(crate) fn is_listed(texts: &[String], cell: &str) -> bool {
    texts.iter().any(|text| text.eq_ignore_ascii_case(trimmed(cell)))
}

/// Whether a cell that is no number or date means no value among those. In text, `NA` may be Namibia.
pub(crate) fn is_blank_among_values(cell: &str) -> bool {
    let text = trimmed(cell);
    let is_a_mask =
        text.bytes().all(|byte| matches!(byte, b'/' | b' ')) && text.matches('/').count() == 2;
    is_a_mask || is_among(&["na", "none", "#div/0!", "00:00:00", "00/01/1900"], text)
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
