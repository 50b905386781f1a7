//! Holds the reader of values to its own output. The tests and the fuzz target share it.

use chrono::NaiveTime;

use super::{DateOrder, DecimalMark, Known, NumberForm, Value};

/// Panics if a value in `text` is another one by a short cut, or when it is written plainly and
/// read again.
pub(crate) fn check_values(text: &str) {
    for cell in text.split(['\n', ';']) {
        for mark in [DecimalMark::Point, DecimalMark::Comma] {
            let value = Value::read(cell, Known::Nothing, mark);
            assert_eq!(value, Value::in_any_form(cell, Known::Nothing, mark), "{cell:?}");
            check_value(value, cell);
        }
    }
}

fn check_value(value: Value, cell: &str) {
    match value {
        Value::Number(number) if !number.has(NumberForm::EXPONENT) && number.scale <= 18 => {
            let plain = number.to_string();
            let again = Value::of(&plain).number().map(|again| (again.digits, again.scale));
            assert_eq!(again, Some((number.digits, number.scale)), "{cell:?} as {plain:?}");
        }
        Value::Moment(moment) => {
            let day = moment.date.likeliest();
            let millis = moment.time.unwrap_or(0);
            let time = NaiveTime::MIN + chrono::TimeDelta::milliseconds(millis.into());
            let Value::Moment(again) = Value::of(&format!("{day}T{time}")) else {
                panic!("{cell:?} is not read again")
            };
            let found = (again.date.in_order(Some(DateOrder::MonthFirst)), again.time);
            assert_eq!(found, (Some(day), Some(millis)), "{cell:?}");
        }
        _ => {}
    }
}
