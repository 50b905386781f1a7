//! Sums up a column's values, so that its type can be settled over many files without reading them
//! again.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::column_type::{FALSE_WORDS, TRUE_WORDS};
use super::moment::{KNOWN, Order};
use super::sql::PADDING;
use super::{Conversion, Declared, MomentForm, Type, Typing, number};

const MOMENTS_KEPT: usize = 400;
const MISFIT_LINES_KEPT: usize = 3;
/// `16-Jul-55` is as likely a birthday as an expiry date.
const UNCLEAR_SHORT_YEARS: std::ops::Range<i32> = 40..70;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub(crate) struct Profile {
    seen: u8,
    scale: u8,
    currencies: u8,
    /// One bit for each known form of date or time that some value fits.
    forms: u64,
    /// Values that do not fit the declared type.
    pub misfits: u64,
    pub misfit_lines: Vec<u64>,
}

/// The cache holds one for each column of each file, so the fields' names would be most of it.
type Packed = (u8, u8, u8, u64, u64, Vec<u64>);

impl From<Packed> for Profile {
    fn from((seen, scale, currencies, forms, misfits, misfit_lines): Packed) -> Self {
        Self { seen, scale, currencies, forms, misfits, misfit_lines }
    }
}

impl From<Profile> for Packed {
    fn from(profile: Profile) -> Self {
        (
            profile.seen,
            profile.scale,
            profile.currencies,
            profile.forms,
            profile.misfits,
            profile.misfit_lines,
        )
    }
}

// What `seen` records.
const VALUE: u8 = 1;
const NOT_NUMBER: u8 = 1 << 1;
const NOT_BOOLEAN: u8 = 1 << 2;
const NOT_MOMENT: u8 = 1 << 3;
const ONLY_DAY_FIRST: u8 = 1 << 4;
const ONLY_MONTH_FIRST: u8 = 1 << 5;
// These two are only for files whose commas may be decimal points.
const UNCLEAR_MARK: u8 = 1 << 6;
const CLEAR_MARK: u8 = 1 << 7;

pub(crate) enum Resolved {
    Typed(Conversion),
    /// Dates whose order of day and month is not clear.
    EitherWay,
}

impl Profile {
    fn has(&self, flag: u8) -> bool {
        self.seen & flag != 0
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.seen |= other.seen;
        self.scale = self.scale.max(other.scale).min(18);
        self.currencies |= other.currencies;
        self.forms |= other.forms;
    }

    pub(crate) fn resolve(&self, declared: Option<&Declared>) -> Resolved {
        match declared {
            Some(Declared { of, forms }) if !forms.is_empty() => {
                Resolved::Typed(Conversion { forms: forms.clone(), ..Conversion::plain(*of) })
            }
            Some(Declared { of, .. }) if of.is_moment() => self.resolve_moment(Some(*of)),
            Some(Declared { of, .. }) => self.plain(*of),
            None if !self.has(VALUE) => self.plain(Type::Text),
            None if !self.has(NOT_BOOLEAN) => self.plain(Type::Boolean),
            None if !self.has(NOT_NUMBER) && self.currencies.count_ones() <= 1 => {
                self.plain(if self.scale == 0 && self.currencies == 0 {
                    Type::Long
                } else {
                    Type::Decimal
                })
            }
            None if !self.has(NOT_MOMENT) => self.resolve_moment(None),
            None => self.plain(Type::Text),
        }
    }

    fn plain(&self, to: Type) -> Resolved {
        Resolved::Typed(Conversion { scale: self.scale, ..Conversion::plain(to) })
    }

    fn used_forms(&self) -> impl Iterator<Item = &'static (MomentForm, Order)> {
        KNOWN
            .iter()
            .enumerate()
            .filter(|(bit, _)| self.forms >> bit & 1 == 1)
            .map(|(_, known)| known)
    }

    fn resolve_moment(&self, declared: Option<Type>) -> Resolved {
        let order = match (self.has(ONLY_DAY_FIRST), self.has(ONLY_MONTH_FIRST)) {
            (true, false) => Order::DayFirst,
            (false, true) => Order::MonthFirst,
            _ if self.used_forms().any(|(_, order)| *order != Order::Plain) => {
                return Resolved::EitherWay;
            }
            _ => Order::Plain,
        };
        let forms: Vec<_> = self
            .used_forms()
            .filter(|(_, own)| *own == Order::Plain || *own == order)
            .map(|(form, _)| form.clone())
            .collect();
        let detected =
            if forms.iter().any(|form| form.has_time) { Type::Timestamp } else { Type::Date };
        Resolved::Typed(Conversion { forms, ..Conversion::plain(declared.unwrap_or(detected)) })
    }
}

/// Builds the profile of one column of one file.
pub(crate) struct Profiler<'a> {
    profile: Profile,
    declared: Option<&'a Declared>,
    detect: bool,
    decimal_commas: bool,
    /// Dates repeat, and are slow to check.
    known_moments: HashSet<String>,
}

impl<'a> Profiler<'a> {
    pub(crate) fn new(typing: &'a Typing, column: &str, decimal_commas: bool) -> Self {
        let (declared, detect) = (typing.declared.get(column), typing.detect);
        Self {
            profile: Profile::default(),
            declared,
            detect,
            decimal_commas,
            known_moments: HashSet::new(),
        }
    }

    pub(crate) fn finish(mut self) -> Profile {
        // Only a value in the same file can show which mark is its decimal point.
        if self.profile.has(UNCLEAR_MARK) && !self.profile.has(CLEAR_MARK) {
            self.profile.seen |= NOT_NUMBER;
        }
        self.profile
    }

    pub(crate) fn add(&mut self, cell: &str, line: u64) {
        let value = cell.trim_matches(PADDING);
        // Excel's accounting format writes nothing as `£-`.
        if value.is_empty()
            || value.trim_start_matches(number::CURRENCIES).trim_start_matches(' ') == "-"
        {
            return;
        }
        let Some(declared) = self.declared else {
            if self.detect {
                self.narrow(value);
            }
            return;
        };
        if !self.fits(declared, value) {
            self.profile.misfits += 1;
            if self.profile.misfit_lines.len() < MISFIT_LINES_KEPT {
                self.profile.misfit_lines.push(line);
            }
        }
    }

    fn fits(&mut self, declared: &Declared, value: &str) -> bool {
        match (declared.of, &declared.forms[..]) {
            (Type::Text, _) => true,
            (Type::Boolean, _) => {
                TRUE_WORDS.iter().chain(&FALSE_WORDS).any(|word| value.eq_ignore_ascii_case(word))
            }
            (_, forms @ [_, ..]) => {
                forms.iter().any(|form| form.read(&value.to_ascii_lowercase()).is_some())
            }
            (of, []) if of.is_moment() => self.note_moment(value, of, false),
            (of, []) => number::fits(of, value).then(|| self.note_number(value)).is_some(),
        }
    }

    /// Rules out each type that `value` is not.
    fn narrow(&mut self, value: &str) {
        self.profile.seen |= VALUE;
        if !value.eq_ignore_ascii_case("true") && !value.eq_ignore_ascii_case("false") {
            self.profile.seen |= NOT_BOOLEAN;
        }
        if !self.profile.has(NOT_NUMBER) && number::is_plainly_a_number(value) {
            self.note_number(value);
            if let Some(unclear) =
                self.decimal_commas.then(|| number::mark_is_unclear(value)).flatten()
            {
                self.profile.seen |= if unclear { UNCLEAR_MARK } else { CLEAR_MARK };
            }
        } else {
            self.profile.seen |= NOT_NUMBER;
        }
        if !self.profile.has(NOT_MOMENT) && !self.note_moment(value, Type::Date, true) {
            self.profile.seen |= NOT_MOMENT;
        }
    }

    fn note_number(&mut self, value: &str) {
        self.profile.scale = self.profile.scale.max(number::scale(value));
        self.profile.currencies |= number::currency(value);
    }

    /// Whether `value` is in a known form that suits the type `of`.
    fn note_moment(&mut self, value: &str, of: Type, detecting: bool) -> bool {
        if self.known_moments.contains(value) {
            return true;
        }
        if !(4..=32).contains(&value.len()) || !value.contains(['-', '/', '.', ' ', ':']) {
            return false;
        }
        let lowercase = value.to_ascii_lowercase();
        let (mut forms, mut day_first, mut month_first) = (0, false, false);
        for (bit, (form, order)) in KNOWN.iter().enumerate().filter(|(_, (form, _))| form.suits(of))
        {
            let Some(short_year) = form.read(&lowercase) else { continue };
            if detecting && short_year.is_some_and(|year| UNCLEAR_SHORT_YEARS.contains(&year)) {
                return false;
            }
            forms |= 1 << bit;
            day_first |= *order == Order::DayFirst;
            month_first |= *order == Order::MonthFirst;
        }
        if forms != 0 {
            self.profile.forms |= forms;
            self.profile.seen |= match (day_first, month_first) {
                (true, false) => ONLY_DAY_FIRST,
                (false, true) => ONLY_MONTH_FIRST,
                _ => 0,
            };
            if self.known_moments.len() == MOMENTS_KEPT {
                self.known_moments.clear();
            }
            self.known_moments.insert(value.to_owned());
        }
        forms != 0
    }
}
