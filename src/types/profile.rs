//! A summary of one column of one file, so that its type can be settled over many files without
//! reading them again.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use super::strays::Strays;
use super::{DateOrder, NumberForm, OwnType};

/// A way of reading a column, which each value either fits or does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Reading {
    Boolean,
    Number,
    /// Any finite number, for a column that its files call numeric.
    AnyNumber,
    Time,
    /// Any date, whatever its order of day and month.
    AnyDate,
    /// A date or time that needs no order of day and month, or that fits the declared format.
    Moment,
    DayFirst,
    MonthFirst,
}

impl Reading {
    pub(super) const ALL: [Self; 8] = [
        Self::Boolean,
        Self::Number,
        Self::AnyNumber,
        Self::Time,
        Self::AnyDate,
        Self::Moment,
        Self::DayFirst,
        Self::MonthFirst,
    ];

    pub(super) fn of_dates(order: Option<DateOrder>) -> Self {
        match order {
            None => Self::Moment,
            Some(DateOrder::DayFirst) => Self::DayFirst,
            Some(DateOrder::MonthFirst) => Self::MonthFirst,
        }
    }

    pub(super) fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// The values that are NULL for not fitting.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Misfits {
    /// `None` when there were too many to count.
    pub count: Option<u64>,
    /// The first few.
    pub lines: Vec<u64>,
}

bitflags! {
    /// What a column has among its values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub(super) struct Seen: u16 {
        /// Such as `y` or `1`, which are true only in a column that is known to be boolean.
        const LOOSE_BOOLEAN = 1;
        /// A number above one that is no percentage.
        const QUANTITY = 1 << 1;
        const DATE = 1 << 2;
        /// A date with a time.
        const TIME = 1 << 3;
        /// A date that needs an order of day and month.
        const NUMERIC_DATE = 1 << 4;
        const ONLY_DAY_FIRST = 1 << 5;
        const ONLY_MONTH_FIRST = 1 << 6;
        const UNCLEAR_YEAR = 1 << 7;
/// Most of its times fall on another day in UTC.
const MOVED_BY_UTC = 1 << 8;
/// Its dates run in order only if their years come first.
const YEAR_FIRST = 1 << 9;
    }
}

impl Seen {
    /// Adds `flag` if `is_seen`, and never takes it away.
    #[inline]
    pub(super) fn set_if(&mut self, flag: Self, is_seen: bool) {
        if is_seen {
            *self |= flag;
        }
    }
}

/// The forms that a column's values take. These add up over files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Forms {
    pub seen: Seen,
    /// An unclear mark is here only if its file leaves its meaning open.
    pub numbers: NumberForm,
    /// The most digits after the point.
    pub scale: u8,
}

impl Forms {
    pub(super) fn has(self, flags: Seen) -> bool {
        self.seen.intersects(flags)
    }

    pub(super) fn merged(self, other: Self) -> Self {
        Self {
            seen: self.seen | other.seen,
            numbers: self.numbers | other.numbers,
            scale: self.scale.max(other.scale),
        }
    }

    /// The order of day and month that some date shows and none contradicts.
    pub(super) fn order(self) -> Option<DateOrder> {
        match (self.has(Seen::ONLY_DAY_FIRST), self.has(Seen::ONLY_MONTH_FIRST)) {
            (true, false) => Some(DateOrder::DayFirst),
            (false, true) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub(super) forms: Forms,
    /// That of the first value, if there is one.
    pub(super) first_line: Option<u64>,
    /// One bit for each reading that every value fits.
    pub(super) fitting: u8,
    /// For a reading that no value fits, the first line says enough, and keeps the cache small.
    pub(super) misfits: Vec<(Reading, Misfits)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) own_type: Option<OwnType>,
    /// What the other columns of its file show.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) order_of_its_file: Option<DateOrder>,
    /// What the settings give for its file alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) given_order: Option<DateOrder>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strays: Option<Strays>,
    /// The first and the last that were written with two digits, where the last is after 2030.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub short_years: Option<[u16; 2]>,
}

impl Profile {
    pub(crate) fn with_own_type(self, own_type: Option<OwnType>) -> Self {
        Self { own_type, ..self }
    }

    pub(crate) fn is_moved_by_utc(&self) -> bool {
        self.forms.has(Seen::MOVED_BY_UTC)
    }

    pub(crate) fn may_be_year_first(&self) -> bool {
        self.forms.has(Seen::YEAR_FIRST)
    }

    /// For a column whose values must not be stored.
    pub(crate) fn without_values(mut self) -> Self {
        self.strays.iter_mut().for_each(Strays::forget_values);
        self
    }

    /// Whether it has values, and they all fit.
    pub(super) fn fits(&self, reading: Reading) -> bool {
        self.first_line.is_some() && self.fitting & reading.bit() != 0
    }

    pub(super) fn partly_fits(&self, reading: Reading) -> bool {
        self.fits(reading) || self.misfits.iter().any(|(counted_as, _)| *counted_as == reading)
    }

    pub(super) fn misfits(&self, reading: Reading) -> Option<Misfits> {
        if self.fits(reading) {
            return None;
        }
        let line = self.first_line?;
        let counted = self.misfits.iter().find(|(counted_as, _)| *counted_as == reading);
        Some(
            counted
                .map_or(Misfits { count: None, lines: vec![line] }, |(_, misfits)| misfits.clone()),
        )
    }
}
