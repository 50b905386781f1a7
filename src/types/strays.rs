//! The values of a column that are no numbers or dates, where there are few enough kinds to name.

use serde::{Deserialize, Serialize};

use super::{is_listed, trimmed};

/// More different words than this make a column of text.
pub(super) const MOST_WORDS: usize = 5;
const LONGEST_BYTES: usize = 30;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Strays {
    /// The different ones with no digit, such as `TBC`, and the first few others, such as `31/09/2026`.
    pub(super) words: Vec<String>,
    pub(super) slips: Vec<String>,
    /// How many values are words, slips, numbers and dates. `None` if they are all words.
    pub(super) counts: Option<[u64; 4]>,
    pub(super) is_text: bool,
    /// Whether any mixes letters and digits, as `14A` does.
    pub(super) has_codes: bool,
}

impl Strays {
    #[inline]
    pub(super) fn add(&mut self, cell: &str) {
        let is_a_slip = cell.bytes().any(|byte| byte.is_ascii_digit());
        self.counts.get_or_insert_default()[usize::from(is_a_slip)] += 1;
        if !self.is_text {
            self.remember(trimmed(cell), is_a_slip);
        }
    }

    fn remember(&mut self, text: &str, is_a_slip: bool) {
        self.has_codes |=
            is_a_slip && text.contains(char::is_alphabetic) && text.len() <= LONGEST_BYTES;
        let known = if is_a_slip { &mut self.slips } else { &mut self.words };
        if is_listed(known, text) {
            return;
        }
        if known.len() < MOST_WORDS && text.len() <= LONGEST_BYTES {
            known.push(text.to_owned());
        } else {
            self.is_text |= !is_a_slip || self.has_codes;
        }
    }

    /// `None` if there are none. Columns of text come out alike, so that files can share a profile.
    pub(super) fn finish(mut self, numbers: u64, dates: u64) -> Option<Self> {
        let [words, slips, ..] = self.counts.unwrap_or_default();
        if words + slips == 0 && (numbers == 0 || dates == 0) {
            return None;
        }
        let has_values = numbers + dates > 0;
        if !has_values && (self.is_text || slips > 1) {
            return Some(Self { is_text: true, has_codes: self.has_codes, ..Self::default() });
        }
        self.words.sort();
        self.counts = (has_values || slips > 0).then_some([words, slips, numbers, dates]);
        Some(self)
    }

    /// For a column whose values must not be stored.
    pub(super) fn forget_values(&mut self) {
        *self = Self { is_text: true, ..Self::default() };
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &String> {
        self.words.iter().chain(&self.slips)
    }
}
