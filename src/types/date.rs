//! From three parts to a date, whether they stand in a cell or in a file's name.

use chrono::{Datelike, Month, NaiveDate};
use serde::{Deserialize, Serialize};

/// `16-Jul-55` is as likely a birthday as an expiry date.
const UNCLEAR_SHORT_YEARS: std::ops::Range<u16> = 40..70;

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

/// A real day, whose day and month may also be meant the other way round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Date {
    year: u16,
    /// Day first, unless it can only be month first.
    month: u8,
    day: u8,
    orders: Orders,
    pub has_short_year: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Orders {
    /// Its year comes first, or its month is a word.
    NotNeeded,
    Either,
    Only(DateOrder),
}

impl Date {
    /// `None` outside the years 1 to 9999.
    pub(super) fn certain(day: NaiveDate) -> Option<Self> {
        let year = u16::try_from(day.year()).ok().filter(|year| (1..=9999).contains(year))?;
        Some(Self {
            year,
            month: day.month() as u8,
            day: day.day() as u8,
            orders: Orders::NotNeeded,
            has_short_year: false,
        })
    }

    /// The same as reading `31/01/2026` or `2026-01-31` part by part, only quicker.
    #[inline(always)]
    pub(super) fn plain(bytes: &[u8]) -> Option<Self> {
        match *bytes {
            [d1, d2, b'/', m1, m2, b'/', y1, y2, y3, y4] => {
                Self::of([digits([d1, d2])?, digits([m1, m2])?, digits([y1, y2, y3, y4])?])
            }
            [y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] => {
                Self::of([digits([y1, y2, y3, y4])?, digits([m1, m2])?, digits([d1, d2])?])
            }
            _ => None,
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
        let has_short_year = matches!(year, Digits(_, 2));
        let year = full_year(year)?;
        let (day, month, orders) = match is_a_day(year, month, day) {
            true if !needs_an_order => (day, month, Orders::NotNeeded),
            true => (
                day,
                month,
                if day > 12 { Orders::Only(DateOrder::DayFirst) } else { Orders::Either },
            ),
            false if needs_an_order && is_a_day(year, day, month) => {
                (month, day, Orders::Only(DateOrder::MonthFirst))
            }
            false => return None,
        };
        Some(Self { year: year as u16, month: month as u8, day: day as u8, orders, has_short_year })
    }

    /// Whether its day and month are both numbers that come before the year.
    #[inline]
    pub(crate) fn needs_an_order(self) -> bool {
        self.orders != Orders::NotNeeded
    }

    #[inline]
    pub(crate) fn has_unclear_year(self) -> bool {
        self.has_short_year && UNCLEAR_SHORT_YEARS.contains(&(self.year % 100))
    }

    /// The day in a column that has that `order`, or none.
    #[inline]
    pub(crate) fn in_order(self, order: Option<DateOrder>) -> Option<NaiveDate> {
        match (self.orders, order) {
            (Orders::NotNeeded, _) | (Orders::Either, Some(DateOrder::DayFirst)) => {
                Some(self.likeliest())
            }
            (Orders::Either, Some(DateOrder::MonthFirst)) => {
                Some(Self { month: self.day, day: self.month, ..self }.likeliest())
            }
            (Orders::Only(shown), Some(order)) if shown == order => Some(self.likeliest()),
            _ => None,
        }
    }

    /// The order that it can only have, as `31/01/2026` does.
    #[inline]
    pub(crate) fn shown_order(self) -> Option<DateOrder> {
        if let Orders::Only(order) = self.orders { Some(order) } else { None }
    }

    /// For where nothing is known of its column.
    #[inline]
    pub(crate) fn likeliest(self) -> NaiveDate {
        NaiveDate::from_ymd_opt(self.year.into(), self.month.into(), self.day.into())
            .unwrap_or_default()
    }

    /// Counts on from day to day, as if every month had 31.
    #[inline]
    pub(crate) fn rough_day_number(self) -> u32 {
        u32::from(self.year) * 372 + u32::from(self.month) * 31 + u32::from(self.day)
    }

    /// As a number such as 20260131, read day first and then month first.
    #[inline]
    pub(crate) fn both_ways(self) -> [u32; 2] {
        let [year, month, day] = [self.year.into(), self.month.into(), u32::from(self.day)];
        let day_first = year * 10_000 + month * 100 + day;
        [
            day_first,
            if self.orders == Orders::Either {
                year * 10_000 + day * 100 + month
            } else {
                day_first
            },
        ]
    }

    /// The same as [`Self::key`], if its day and its short year could be meant the other way round.
    pub(super) fn key_year_first(self) -> Option<u32> {
        let day = u32::from(self.year % 100);
        let is_day_first =
            matches!(self.orders, Orders::Either | Orders::Only(DateOrder::DayFirst));
        (is_day_first && (1..=31).contains(&day))
            .then(|| u32::from(self.day) << 16 | u32::from(self.month) << 8 | day)
    }

    /// Sorts as [`Self::likeliest`] does, and is much quicker to work out.
    #[inline]
    pub(crate) fn key(self) -> u32 {
        u32::from(self.year) << 16 | u32::from(self.month) << 8 | u32::from(self.day)
    }
}

#[inline(always)]
fn is_a_day(year: i32, month: u32, day: u32) -> bool {
    // Every month has 28 days, so the calendar is seldom needed.
    ((1..=12).contains(&month) && (1..=28).contains(&day))
        || NaiveDate::from_ymd_opt(year, month, day).is_some()
}

#[inline(always)]
fn digits<const N: usize>(bytes: [u8; N]) -> Option<Part> {
    let digits = bytes.map(|byte| u32::from(byte.wrapping_sub(b'0')));
    let number = digits.iter().fold(0, |number, digit| number * 10 + digit);
    digits.iter().all(|&digit| digit < 10).then_some(Part::Digits(number, N))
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
