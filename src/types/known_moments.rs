//! The dates and times that are recognised with no format. A value is one of the dates, and then
//! one of the clocks. A profile records both by position, so a change here needs a new scanner
//! version.

use std::sync::LazyLock;

use super::DateOrder::{self, DayFirst, MonthFirst};
use super::{MomentForm, Type};

/// Each with its order of day and month, where a value alone may not show it.
const DATES: [(&str, Option<DateOrder>); 17] = [
    ("yyyy-MM-dd", None),
    ("d-MMM-yyyy", None),
    ("d/M/yyyy", Some(DayFirst)),
    ("M/d/yyyy", Some(MonthFirst)),
    ("yyyy/MM/dd", None),
    ("d-MMM-yy", None),
    ("d MMM yy", None),
    ("d MMM yyyy", None),
    ("d MMMM yyyy", None),
    ("MMM d, yyyy", None),
    ("MMMM d, yyyy", None),
    ("d-M-yyyy", Some(DayFirst)),
    ("M-d-yyyy", Some(MonthFirst)),
    ("d.M.yyyy", Some(DayFirst)),
    ("M.d.yyyy", Some(MonthFirst)),
    ("d/M/yy", Some(DayFirst)),
    ("M/d/yy", Some(MonthFirst)),
];
/// Each starts with what joins it to its date.
const CLOCKS: [&str; 16] = [
    "",
    " H:mm",
    " H:mm:ss",
    " H:mm:ss.SSS",
    "'T'H:mm",
    "'T'H:mm:ss",
    "'T'H:mm:ss.SSS",
    " h:mm a",
    " h:mm:ss a",
    " h:mm:ss.SSS a",
    " h:mma",
    " h:mm:ssa",
    ", H:mm",
    ", H:mm:ss",
    ", h:mm a",
    ", h:mm:ss a",
];
/// `16-Jul-55` is as likely a birthday as an expiry date.
const UNCLEAR_SHORT_YEARS: std::ops::Range<i32> = 40..70;

static DATE_FORMS: LazyLock<[Option<MomentForm>; 17]> =
    LazyLock::new(|| DATES.map(|(format, _)| MomentForm::new(format)));
static CLOCK_FORMS: LazyLock<[Option<MomentForm>; 16]> =
    LazyLock::new(|| CLOCKS.map(MomentForm::new));

/// The forms that the date in one value fits.
#[derive(Clone, Copy, Default)]
pub(super) struct DateMatch {
    /// One bit for each.
    pub forms: u32,
    pub has_unclear_year: bool,
}

impl DateMatch {
    pub(super) fn of(date: &str) -> Self {
        let mut found = Self::default();
        for (bit, form) in DATE_FORMS.iter().enumerate() {
            if let Some(short_year) = form.as_ref().and_then(|form| form.read(date)) {
                found.forms |= 1 << bit;
                found.has_unclear_year |=
                    short_year.is_some_and(|year| UNCLEAR_SHORT_YEARS.contains(&year));
            }
        }
        found
    }

    /// Whether the view reads it when the column has that `order`, or none.
    pub(super) fn fits(self, order: Option<DateOrder>) -> bool {
        dates_among(self.forms, order).next().is_some()
    }
}

fn dates_among(forms: u32, order: Option<DateOrder>) -> impl Iterator<Item = &'static str> {
    let used = DATES.iter().enumerate().filter(move |(bit, _)| forms >> bit & 1 == 1);
    used.filter(move |(_, (_, own))| own.is_none() || *own == order).map(|(_, (format, _))| *format)
}

/// A value's date, and the rest.
pub(super) fn split_at_clock(lowercase: &str) -> (&str, &str) {
    let Some((before_colon, _)) = lowercase.split_once(':') else { return (lowercase, "") };
    let joined = before_colon.trim_end_matches(|c: char| c.is_ascii_digit());
    let date =
        [", ", " ", "t"].iter().find_map(|joint| joined.strip_suffix(joint)).unwrap_or(joined);
    lowercase.split_at(date.len())
}

/// The position of the clock that `text` is.
pub(super) fn clock_of(text: &str) -> Option<usize> {
    if text.is_empty() {
        return Some(0);
    }
    CLOCK_FORMS.iter().position(|form| form.as_ref().is_some_and(|form| form.read(text).is_some()))
}

/// Whether format 1 detected this combination, with no zone.
pub(super) fn is_in_format_1(date: DateMatch, clock: usize) -> bool {
    let first_dates = match clock {
        0 => 15,
        1..=3 => 4,
        4..=6 => 1,
        _ => 0,
    };
    date.forms.trailing_zeros() < first_dates
}

/// Every combination of the `dates` and `clocks` that have their bits set.
pub(super) fn forms(
    of: Type,
    dates: u32,
    clocks: u16,
    order: Option<DateOrder>,
) -> Vec<MomentForm> {
    let clocks =
        CLOCKS.iter().enumerate().filter(|(bit, _)| clocks >> bit & 1 == 1).map(|(_, clock)| clock);
    if of == Type::Time {
        return clocks.filter_map(|clock| MomentForm::new(clock.trim_start())).collect();
    }
    let formats = dates_among(dates, order)
        .flat_map(|date| clocks.clone().map(move |clock| format!("{date}{clock}")));
    formats.filter_map(|format| MomentForm::new(&format)).collect()
}
