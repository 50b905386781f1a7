//! A number or a date that other values are held against.

use std::cmp::Ordering;

use super::date::DateOrder;
use super::number::{Number, NumberForm};
use super::value::Value;

/// How `value` stands to `limit`, where dates are read in `order` unless they show their own. `None`
/// unless both are numbers or both are dates. A limit with no time covers its whole day.
#[inline]
pub(crate) fn compare_to_limit(value: &Value, limit: &Value, order: DateOrder) -> Option<Ordering> {
    match (value, limit) {
        (Value::Number(value), Value::Number(limit)) if !value.has(NumberForm::OTHER_MARK) => {
            compare_numbers(*value, *limit)
        }
        (Value::Moment(value), Value::Moment(limit)) => {
            let [day, other] = [value, limit]
                .map(|moment| moment.date.both_ways()[usize::from(order == DateOrder::MonthFirst)]);
            let by_time =
                limit.time.map_or(Ordering::Equal, |time| value.time.unwrap_or(0).cmp(&time));
            Some(day.cmp(&other).then(by_time))
        }
        (Value::Time(value), Value::Time(limit)) => Some(value.cmp(limit)),
        _ => None,
    }
}

#[inline]
fn compare_numbers(a: Number, b: Number) -> Option<Ordering> {
    let scale = a.scale.max(b.scale).clamp(0, u8::MAX.into()) as u8;
    match a.at_scale(scale).zip(b.at_scale(scale)) {
        Some((a, b)) => Some(a.cmp(&b)),
        None => a.to_f64().partial_cmp(&b.to_f64()),
    }
}
