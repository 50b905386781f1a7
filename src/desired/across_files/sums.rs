//! What keeps a column's sum from being that of all its amounts.

use std::rc::Rc;

use crate::desired::shared::{DescribedColumn, Warnings};
use crate::input::Content;
use crate::model::Source;
use crate::model::problems::doubts::{
    LEFT_OUT_OF_SUM, ONLY_DEBITS, SECOND_CURRENCY, UNREAD_AMOUNT,
};
use crate::model::problems::folder::TOO_MANY_SUMS;
use crate::output::OutputSchema;
use crate::problem::{At, Problem};
use crate::types::NumberForm;

/// Says so if the folder has no room for every sum.
pub(in crate::desired) fn note_on_missing_sums(sources: &[Rc<Source>]) -> Option<Problem> {
    let is_any_missing = sources.iter().any(|source| source.scan.figures.trimmed.is_some());
    is_any_missing.then(|| TOO_MANY_SUMS.problem())
}

/// A column loses its sum if it is in two currencies, or the folder has no room for it.
pub(in crate::desired) fn check_sums(
    sources: &[Rc<Source>],
    schema: &OutputSchema,
    columns: &mut [DescribedColumn],
) -> Warnings {
    let mut warnings = Warnings::new();
    let mut found = vec![Found::default(); columns.len()];
    for (at, source) in sources.iter().enumerate() {
        let mut amounts = source.scan.figures.amounts.iter().peekable();
        for (place, name) in source.column_names().iter().enumerate() {
            let amounts = amounts.next_if(|amounts| amounts.column == place);
            let Some(column) = schema.place_of(name).filter(|&column| columns[column].is_summed())
            else {
                continue;
            };
            let found = &mut found[column];
            let Some(amounts) = amounts else {
                if source.scan.figures.trimmed.is_some_and(|trimmed| place >= trimmed.from) {
                    found.has_no_room = true;
                } else if source.scan.header.content(place).is_number_or_date() {
                    found.without_a_sum.push(at);
                }
                continue;
            };
            found.has_a_sum = true;
            if let Some(&(line, count)) = amounts.unread.as_deref() {
                let first = if source.has_keys() { At::Record(line) } else { At::Line(line) };
                warnings.push((at, UNREAD_AMOUNT.at(first).on_rows(count).in_column(name)));
            }
            if amounts.has_only_debits() {
                warnings.push((at, ONLY_DEBITS.in_column(name)));
            }
            let currencies = amounts.forms & NumberForm::CURRENCY;
            if amounts.mixes_currencies()
                || !(found.currency.is_empty() || found.currency.contains(currencies))
            {
                found.is_mixed = true;
                warnings.push((at, SECOND_CURRENCY.in_column(name)));
            } else {
                found.currency |= currencies;
            }
        }
    }
    for ((found, described), column) in found.into_iter().zip(columns).zip(&schema.columns) {
        if found.has_a_sum {
            warnings.extend(
                found
                    .without_a_sum
                    .into_iter()
                    .map(|at| (at, LEFT_OUT_OF_SUM.in_column(&column.name))),
            );
        }
        if found.is_mixed || found.has_no_room {
            described.content = Content::Code;
        }
    }
    warnings
}

/// What the files so far have had in one column.
#[derive(Clone, Default)]
struct Found {
    has_a_sum: bool,
    /// The positions of the files whose values there are no amounts.
    without_a_sum: Vec<usize>,
    currency: NumberForm,
    is_mixed: bool,
    /// Whether the folder has no room for some file's sum.
    has_no_room: bool,
}
