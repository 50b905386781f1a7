//! A summary of one column of one file, so that its type can be settled over many files without
//! reading them again.

use serde::{Deserialize, Serialize};

use super::{DateOrder, OwnType};

/// A way of reading a column, which each value either fits or does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Reading {
    Boolean,
    Number,
    /// A number in a form that format 1 read.
    NumberAsInFormat1,
    /// A date or time that needs no order of day and month, or that fits the declared format.
    Moment,
    DayFirst,
    MonthFirst,
}

impl Reading {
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

/// The values that the view turns to NULL.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Misfits {
    /// `None` when there were too many to count.
    pub count: Option<u64>,
    /// The first few.
    pub lines: Vec<u64>,
}

// What `seen` records.
/// A number with a leading zero.
pub(super) const CODE: u16 = 1;
/// A number that may be an id.
pub(super) const ID: u16 = 1 << 1;
/// Such as `y` or `1`, which are true only in a column that is known to be boolean.
pub(super) const LOOSE_BOOLEAN: u16 = 1 << 2;
pub(super) const UNCLEAR_YEAR: u16 = 1 << 3;
pub(super) const ONLY_DAY_FIRST: u16 = 1 << 4;
pub(super) const ONLY_MONTH_FIRST: u16 = 1 << 5;
/// A date that needs an order of day and month.
pub(super) const NUMERIC_DATE: u16 = 1 << 6;
pub(super) const ZONE: u16 = 1 << 7;
pub(super) const PERCENTAGE: u16 = 1 << 8;
/// A number above one that is no percentage.
pub(super) const QUANTITY: u16 = 1 << 9;
pub(super) const UNCLEAR_COMMA: u16 = 1 << 10;
pub(super) const UNCLEAR_POINT: u16 = 1 << 11;
/// A value that format 1 took for text.
pub(super) const NEW_FORM: u16 = 1 << 12;

/// The forms that a column's values take. These add up over files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Forms {
    pub seen: u16,
    /// The digits after the point, and how many of them format 1 would have read.
    pub scale: u8,
    pub scale_in_format_1: u8,
    // The rest have one bit for each that some value has.
    pub currencies: u8,
    pub number_rewrites: u8,
    pub moment_rewrites: u8,
    pub dates: u32,
    pub clocks: u16,
}

impl Forms {
    pub(super) fn has(self, flags: u16) -> bool {
        self.seen & flags != 0
    }

    pub(super) fn merged(self, other: Self) -> Self {
        Self {
            seen: self.seen | other.seen,
            scale: self.scale.max(other.scale),
            scale_in_format_1: self.scale_in_format_1.max(other.scale_in_format_1),
            currencies: self.currencies | other.currencies,
            number_rewrites: self.number_rewrites | other.number_rewrites,
            moment_rewrites: self.moment_rewrites | other.moment_rewrites,
            dates: self.dates | other.dates,
            clocks: self.clocks | other.clocks,
        }
    }

    /// The order of day and month that some date shows and none contradicts.
    pub(super) fn order(self) -> Option<DateOrder> {
        match (self.has(ONLY_DAY_FIRST), self.has(ONLY_MONTH_FIRST)) {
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
}

impl Profile {
    pub(crate) fn with_own_type(self, own_type: Option<OwnType>) -> Self {
        Self { own_type, ..self }
    }

    /// Whether it has values, and they all fit.
    pub(super) fn fits(&self, reading: Reading) -> bool {
        self.first_line.is_some() && self.fitting & reading.bit() != 0
    }

    pub(super) fn partly_fits(&self, reading: Reading) -> bool {
        self.fits(reading) || self.misfits.iter().any(|(own, _)| *own == reading)
    }

    pub(super) fn misfits(&self, reading: Reading) -> Option<Misfits> {
        let line = self.first_line.filter(|_| !self.fits(reading))?;
        let counted = self.misfits.iter().find(|(own, _)| *own == reading);
        Some(
            counted
                .map_or(Misfits { count: None, lines: vec![line] }, |(_, misfits)| misfits.clone()),
        )
    }
}
