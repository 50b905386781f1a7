//! An exact sum of amounts.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Number, NumberForm};

/// A sum is rounded to this many places, which is more than money has.
const MOST_PLACES: u8 = 6;

/// Its digits, and how many of them follow the point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sum(i128, u8);

impl Sum {
    #[inline]
    pub(crate) fn add(&mut self, number: &Number) {
        if number.scale == i16::from(self.1) {
            self.0 = self.0.saturating_add(number.digits);
        } else {
            self.add_at_another_scale(number);
        }
    }

    #[inline(never)]
    fn add_at_another_scale(&mut self, number: &Number) {
        let places = self.1.max(number.scale.clamp(0, MOST_PLACES.into()) as u8);
        let [so_far, other] =
            [self.number(), *number].map(|number| number.at_scale(places).unwrap_or(0));
        *self = Self(so_far.saturating_add(other), places);
    }

    pub(crate) fn plus(mut self, other: Self) -> Self {
        self.add(&other.number());
        self
    }

    pub(crate) fn of(number: Number) -> Self {
        let mut sum = Self::default();
        sum.add(&number);
        sum
    }

    pub(crate) fn number(self) -> Number {
        Number { digits: self.0, scale: self.1.into(), form: NumberForm::empty() }
    }
}

/// As people write it: `1,750.50`, or `1,750` for whole numbers. Rounding dust is left out.
impl fmt::Display for Sum {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let number = self.number();
        let places = if self.1 == 0 { 0 } else { number.reduced().scale.clamp(2, 4) };
        let digits = number.at_scale(places as u8).unwrap_or(0);
        let plain = Number { digits: digits.saturating_abs(), scale: places, ..number }.to_string();
        let (whole, fraction) = plain.split_at(plain.find('.').unwrap_or(plain.len()));
        let groups = Vec::from_iter(whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy));
        write!(out, "{}{}{fraction}", if digits < 0 { "-" } else { "" }, groups.join(","))
    }
}
