//! The values of a column that are no numbers or dates, where there are few enough kinds to name.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::profile::{Reading, Seen};
use super::{Profile, is_listed, trimmed};

/// More different words than this make a column of text.
const MOST_WORDS: usize = 5;
const LONGEST_BYTES: usize = 30;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Strays {
    /// The different ones with no digit, such as `TBC`, and the first few others, such as `31/09/2026`.
    words: Vec<String>,
    slips: Vec<String>,
    /// How many values are words, slips, numbers and dates. `None` if they are all words.
    counts: Option<[u64; 4]>,
    is_text: bool,
    /// Whether any mixes letters and digits, as `14A` does.
    has_codes: bool,
}

/// What a whole table has in one column.
#[derive(Default)]
pub(crate) struct StrayTally<'a> {
    words: BTreeSet<&'a String>,
    counts: [u64; 4],
    is_text: bool,
    pub has_codes: bool,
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

impl<'a> StrayTally<'a> {
    /// Takes the column of a file with this many rows.
    pub(crate) fn add(&mut self, profile: &'a Profile, rows: u64) {
        let counts = match &profile.strays {
            Some(strays) => strays.counts.unwrap_or([rows, 0, 0, 0]),
            None if profile.fits(Reading::Number) && !profile.forms.has(Seen::DATE) => {
                [0, 0, rows, 0]
            }
            None if profile.fits(Reading::AnyDate) => [0, 0, 0, rows],
            None if profile.first_line.is_none() => [0; 4],
            None => [0, rows, 0, 0],
        };
        self.counts.iter_mut().zip(counts).for_each(|(all, own)| *all += own);
        if let Some(strays) = &profile.strays {
            self.words.extend(&strays.words);
            self.is_text |= strays.is_text;
            self.has_codes |= strays.has_codes;
        }
    }

    /// Whether the column is dates rather than numbers, if it is one or the other but for a few words in
    /// up to a quarter of its values, and slips in one value or 2%.
    pub(super) fn is_nearly_all_dates(&self) -> Option<bool> {
        let [words, slips, numbers, dates] = self.counts;
        let all = words + slips + numbers + dates;
        let slips = slips + numbers.min(dates);
        let are_few =
            self.words.len() <= MOST_WORDS && words * 4 <= all && (slips <= 1 || slips * 50 <= all);
        let outweigh = numbers.max(dates) > words + slips;
        (are_few && outweigh && words + slips > 0 && !self.is_text && !self.has_codes)
            .then_some(dates > numbers)
    }
}
