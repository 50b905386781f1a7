//! From three parts to a date, whether they stand in a cell or in a file's name.

use chrono::{Month, NaiveDate};
use serde::{Deserialize, Serialize};

/// `16-Jul-55` is as likely a birthday as an expiry date.
const UNCLEAR_SHORT_YEARS: std::ops::Range<u32> = 40..70;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    /// A number, and how many digits it was written with.
    Digits(u32, usize),
    /// From 1 to 12, written as a word.
    Month(u32),
}

/// The days that a date could be. At least one of them is there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Date {
    day_first: Option<NaiveDate>,
    month_first: Option<NaiveDate>,
    /// Whether its day and month are both numbers that come before the year.
    pub needs_an_order: bool,
    pub has_short_year: bool,
    pub has_unclear_year: bool,
}

impl Date {
    pub(super) fn certain(day: NaiveDate) -> Self {
        Self {
            day_first: Some(day),
            month_first: Some(day),
            needs_an_order: false,
            has_short_year: false,
            has_unclear_year: false,
        }
    }

    /// `None` unless the parts are a real day, one way round or the other.
    #[inline(always)]
    pub(super) fn of(parts: [Part; 3]) -> Option<Self> {
        use Part::{Digits, Month};
        let (day, month, year, needs_an_order) = match parts {
            [year @ Digits(_, 4), Digits(month, ..=2), Digits(day, ..=2)]
            | [Digits(day, ..=2), Month(month), year]
            | [Month(month), Digits(day, ..=2), year] => (day, month, year, false),
            [Digits(day, ..=2), Digits(month, ..=2), year] => (day, month, year, true),
            _ => return None,
        };
        let day_first = NaiveDate::from_ymd_opt(full_year(year)?, month, day);
        let month_first = match needs_an_order {
            true => NaiveDate::from_ymd_opt(full_year(year)?, day, month),
            false => day_first,
        };
        day_first.or(month_first)?;
        Some(Self {
            day_first,
            month_first,
            needs_an_order,
            has_short_year: matches!(year, Digits(_, 2)),
            has_unclear_year: matches!(year, Digits(year, 2) if UNCLEAR_SHORT_YEARS.contains(&year)),
        })
    }

    /// The day in a column that has that `order`, or none.
    #[inline]
    pub(crate) fn in_order(self, order: Option<DateOrder>) -> Option<NaiveDate> {
        match order {
            None if self.needs_an_order => None,
            None | Some(DateOrder::DayFirst) => self.day_first,
            Some(DateOrder::MonthFirst) => self.month_first,
        }
    }

    /// The order that it can only have, as `31/01/2026` does.
    #[inline]
    pub(crate) fn shown_order(self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    /// For where nothing is known of its column.
    #[inline]
    pub(crate) fn likeliest(self) -> NaiveDate {
        self.day_first.or(self.month_first).unwrap_or_default()
    }
}

/// Two digits fall in 1970 to 2069.
#[inline(always)]
pub(super) fn full_year(year: Part) -> Option<i32> {
    match year {
        Part::Digits(year @ 1000.., 4) => Some(year as i32),
        Part::Digits(year @ ..70, 2) => Some(2000 + year as i32),
        Part::Digits(year, 2) => Some(1900 + year as i32),
        _ => None,
    }
}

/// The month, from 1 to 12, that `word` names in full or in short.
pub(crate) fn month_named(word: &str) -> Option<u32> {
    let word = if word.eq_ignore_ascii_case("sept") { "sep" } else { word };
    word.parse::<Month>().ok().map(|month| month.number_from_month())
}
