//! Chooses the SQL that a column's dates and times need. A value is one of the dates, and then one
//! of the clocks. A profile records both by position, so a change here needs a new scanner version.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::DateOrder::{self, DayFirst, MonthFirst};
use super::rewrite::{self, FOR_MOMENTS};
use super::sql_moment::without_zone;
use super::{Declared, MomentForm, Type};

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

static DATE_FORMS: LazyLock<[Option<MomentForm>; 17]> =
    LazyLock::new(|| DATES.map(|(format, _)| MomentForm::new(format)));
static CLOCK_FORMS: LazyLock<[Option<MomentForm>; 16]> =
    LazyLock::new(|| CLOCKS.map(MomentForm::new));

/// What the view must be able to read. Each number has one bit for each that some value needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct SqlForms {
    pub dates: u32,
    pub clocks: u16,
    pub rewrites: u8,
    pub has_zones: bool,
}

impl SqlForms {
    pub(super) fn merged(self, other: Self) -> Self {
        Self {
            dates: self.dates | other.dates,
            clocks: self.clocks | other.clocks,
            rewrites: self.rewrites | other.rewrites,
            has_zones: self.has_zones | other.has_zones,
        }
    }

    /// `None` if `text` is not in the declared format.
    pub(super) fn of_declared(declared: &Declared, text: &str) -> Option<Self> {
        let lowercase = text.to_ascii_lowercase();
        let (usual, found) = in_usual_form(&lowercase);
        let mut forms = declared.forms.iter();
        forms.find_map(|form| {
            form.read(&lowercase).map(|_| Self::default()).or(form.read(&usual).map(|_| found))
        })
    }
}

fn in_usual_form(lowercase: &str) -> (String, SqlForms) {
    let (rewritten, rewrites) = rewrite::apply(&FOR_MOMENTS, lowercase);
    let unzoned = without_zone(&rewritten);
    let found = SqlForms { rewrites, has_zones: unzoned.is_some(), ..SqlForms::default() };
    (unzoned.unwrap_or(&rewritten).to_owned(), found)
}

/// `None` if the view has no way to read a value like `lowercase`.
pub(super) fn sql_forms(lowercase: &str, is_a_time: bool) -> Option<SqlForms> {
    let (usual, found) = in_usual_form(lowercase);
    if is_a_time {
        return Some(SqlForms { clocks: 1 << clock_of(&format!(" {usual}"))?, ..found });
    }
    let (date, clock) = split_at_clock(&usual);
    let fitting = DATE_FORMS.iter().map(|form| form.as_ref().and_then(|form| form.read(date)));
    let dates = fitting.rev().fold(0, |bits, read| bits << 1 | u32::from(read.is_some()));
    (dates != 0).then_some(SqlForms { dates, clocks: 1 << clock_of(clock)?, ..found })
}

fn dates_among(forms: u32, order: Option<DateOrder>) -> impl Iterator<Item = &'static str> {
    let used = DATES.iter().enumerate().filter(move |(bit, _)| forms >> bit & 1 == 1);
    used.filter(move |(_, (_, own))| own.is_none() || *own == order).map(|(_, (format, _))| *format)
}

/// A value's date, and the rest.
fn split_at_clock(lowercase: &str) -> (&str, &str) {
    let Some((before_colon, _)) = lowercase.split_once(':') else { return (lowercase, "") };
    let joined = before_colon.trim_end_matches(|c: char| c.is_ascii_digit());
    let date =
        [", ", " ", "t"].iter().find_map(|joint| joined.strip_suffix(joint)).unwrap_or(joined);
    lowercase.split_at(date.len())
}

/// The position of the clock that `text` is.
fn clock_of(text: &str) -> Option<usize> {
    if text.is_empty() {
        return Some(0);
    }
    CLOCK_FORMS.iter().position(|form| form.as_ref().is_some_and(|form| form.read(text).is_some()))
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
