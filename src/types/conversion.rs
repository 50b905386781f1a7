//! From one file's cells to the values of a typed column. The profile that the page goes by is made
//! from the same reading, so what the page calls NULL is NULL.

use std::fmt;

use chrono::{DateTime, NaiveDate, NaiveTime, TimeDelta};
use chrono_tz::Tz;
use serde::Serialize;

use super::moment::Moment;
use super::value::truth;
use super::{
    ColumnType, DateOrder, DecimalMark, Known, MomentFormat, Number, NumberForm, Type, Value,
    is_listed, trimmed,
};

/// A value as a table holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Typed<'a> {
    Null,
    Text(&'a str),
    Bool(bool),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    /// Its digits, and how many of them follow the point.
    Decimal(i128, u8),
    Date(NaiveDate),
    /// Milliseconds since 1970.
    Timestamp(i64),
    /// Milliseconds since midnight. A table holds it as text.
    Time(u32),
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Conversion {
    pub to: ColumnType,
    pub(super) format: Option<MomentFormat>,
    pub(super) mark: DecimalMark,
    /// That of this file's days and months.
    pub(super) order: Option<DateOrder>,
    /// The marks that have no clear meaning in this file.
    pub(super) unclear: NumberForm,
    /// The files themselves give the column this type, so any number that it has room for fits.
    pub(super) is_from_a_schema: bool,
    /// `_columns.csv` gives the type.
    pub(super) is_declared: bool,
    /// The one in which times with an offset are given, in place of UTC.
    pub(super) zone: Option<Tz>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) no_value: Vec<String>,
}

impl Conversion {
    #[inline]
    pub(crate) fn convert<'a>(&self, cell: &'a str, known: Known) -> Typed<'a> {
        let typed = match self.to.of {
            Type::Text => Some(Typed::Text(trimmed(cell))),
            _ if is_listed(&self.no_value, cell) => None,
            Type::Boolean => truth(cell).map(Typed::Bool),
            _ => match self.read(cell, known) {
                Value::Number(number) if self.to.of.is_moment() => self.serial(number),
                Value::Number(number) => self.number(number),
                Value::Moment(moment) => self.moment(moment),
                Value::Time(millis) if self.to.of == Type::Time => Some(Typed::Time(millis)),
                _ => None,
            },
        };
        typed.unwrap_or(Typed::Null)
    }

    #[inline]
    fn read(&self, cell: &str, known: Known) -> Value {
        let plain = Value::read(cell, known, self.mark);
        self.format.as_ref().map_or(plain, |format| format.read(trimmed(cell), &plain))
    }

    #[inline]
    fn number(&self, number: Number) -> Option<Typed<'static>> {
        let ColumnType { of, scale } = self.to;
        if number.has(self.unclear) || !(self.is_from_a_schema || of.holds(number)) {
            return None;
        }
        Some(match of {
            Type::Int => Typed::Int(number.whole()?.try_into().ok()?),
            Type::Long => Typed::Long(number.whole()?),
            Type::Decimal => Typed::Decimal(number.at_scale(scale)?, scale),
            Type::Float => Typed::Float(number.to_f64() as f32),
            Type::Double => Typed::Double(number.to_f64()),
            _ => return None,
        })
    }

    #[inline]
    fn moment(&self, moment: Moment) -> Option<Typed<'static>> {
        let day = moment.date.in_order(self.order)?;
        let clock = midnight(day) + i64::from(moment.time.unwrap_or(0));
        let in_utc = clock - i64::from(moment.offset.unwrap_or(0)) * 60_000;
        let local = match (self.zone, moment.offset) {
            (Some(zone), Some(_)) => {
                Some(DateTime::from_timestamp_millis(in_utc)?.with_timezone(&zone).naive_local())
            }
            _ => None,
        };
        match self.to.of {
            Type::Date => Some(Typed::Date(local.map_or(day, |local| local.date()))),
            Type::Timestamp => Some(Typed::Timestamp(
                local.map_or(in_utc, |local| local.and_utc().timestamp_millis()),
            )),
            _ => None,
        }
    }

    fn serial(&self, number: Number) -> Option<Typed<'static>> {
        let millis = number.as_serial(self.is_declared)?;
        match self.to.of {
            Type::Date => Some(Typed::Date(DateTime::from_timestamp_millis(millis)?.date_naive())),
            Type::Timestamp => Some(Typed::Timestamp(millis)),
            _ => None,
        }
    }

    /// Adds text that sorts as the cell's value does. A cell with no value adds none.
    pub(crate) fn write_sort_key(&self, cell: &str, known: Known, out: &mut String) {
        let key = match self.convert(cell, known) {
            Typed::Null => return,
            Typed::Text(text) => return out.push_str(text),
            Typed::Bool(truth) => in_order(i128::from(truth)),
            Typed::Int(number) => in_order(number.into()),
            Typed::Long(number) => in_order(number.into()),
            Typed::Decimal(digits, _) => in_order(digits),
            Typed::Float(number) => float_in_order(number.into()),
            Typed::Double(number) => float_in_order(number),
            Typed::Date(day) => in_order(i128::from(midnight(day)) * 1_000_000),
            Typed::Timestamp(millis) => {
                in_order(i128::from(millis) * 1_000_000 + nanos_past_millis(cell))
            }
            Typed::Time(millis) => in_order(millis.into()),
        };
        out.push_str(&format!("{key:032x}"));
    }
}

fn midnight(day: NaiveDate) -> i64 {
    day.and_time(NaiveTime::MIN).and_utc().timestamp_millis()
}

fn in_order(number: i128) -> u128 {
    number.cast_unsigned() ^ 1 << 127
}

/// The bits of a double sort as it does, once those of a negative one are turned over.
fn float_in_order(number: f64) -> u128 {
    let bits = number.to_bits().cast_signed();
    in_order((bits ^ (bits >> 63 & i64::MAX)).into())
}

/// A timestamp keeps only milliseconds, but two changes to one row can be closer than that.
fn nanos_past_millis(cell: &str) -> i128 {
    let after_date = cell.split_once(':').map_or("", |(_, rest)| rest);
    let fraction = after_date.split_once(['.', ',']).map_or("", |(_, fraction)| fraction);
    let digits = fraction.bytes().take_while(u8::is_ascii_digit).chain(std::iter::repeat(b'0'));
    digits.skip(3).take(6).fold(0, |nanos, digit| nanos * 10 + i128::from(digit - b'0'))
}

/// As Athena shows it. NULL is empty.
impl fmt::Display for Typed<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Null => Ok(()),
            Self::Text(text) => out.write_str(text),
            Self::Bool(truth) => truth.fmt(out),
            Self::Int(number) => number.fmt(out),
            Self::Long(number) => number.fmt(out),
            Self::Float(number) => out.write_str(zmij::Buffer::new().format(number)),
            Self::Double(number) => out.write_str(zmij::Buffer::new().format(number)),
            Self::Decimal(digits, scale) => {
                Number { digits, scale: scale.into(), form: NumberForm::empty() }.fmt(out)
            }
            Self::Date(day) => day.fmt(out),
            Self::Timestamp(millis) => {
                let moment = DateTime::from_timestamp_millis(millis).unwrap_or_default();
                moment.format("%Y-%m-%d %H:%M:%S%.3f").fmt(out)
            }
            Self::Time(millis) => {
                (NaiveTime::MIN + TimeDelta::milliseconds(millis.into())).fmt(out)
            }
        }
    }
}
