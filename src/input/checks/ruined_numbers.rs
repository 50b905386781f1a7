//! Long numbers that Excel shortened before they were uploaded.

use memchr::memchr;

use super::interface::{Check, DataRow, FinalShape, Findings, RowCheck};
use crate::problem::{Problems, kinds};
use crate::types::{Known, NumberForm, Value};

pub(super) const CHECK: Check =
    Check { kinds: KINDS, start: |_| Some(Box::new(RuinedNumbers::default())) };

kinds! {
    RUINED_NUMBER: Doubt(Safe), "{At}: a number written like 1.0002E+17.",
        "Excel does this to long numbers, and loses their last digits. Format the column as Text \
         in the original, and export it again.";
}

/// Excel switches to an exponent at twelve digits.
const SHORTENED_FROM: f64 = 1e11;

#[derive(Default)]
struct RuinedNumbers(Problems);

impl RowCheck for RuinedNumbers {
    fn look_ahead(&mut self, text: &[u8]) -> bool {
        memchr(b'+', text).is_some()
    }

    fn row(&mut self, data: &DataRow) {
        let mut columns = data.values.iter().enumerate();
        if columns.any(|(column, value)| is_ruined(value, column, data)) {
            self.0.note(&RUINED_NUMBER, data.at);
        }
    }

    fn finish(self: Box<Self>, _: &FinalShape, found: &mut Findings) {
        found.problems.extend(self.0.0);
    }
}

#[inline]
fn is_ruined(value: &Value, column: usize, data: &DataRow) -> bool {
    value.number().is_some_and(|number| {
        number.has(NumberForm::EXPONENT)
            && number.to_f64().abs() >= SHORTENED_FROM
            && data.row.known(column) == Known::Nothing
            && data.row.get(column).is_some_and(|cell| cell.contains("E+"))
    })
}
