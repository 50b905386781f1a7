//! Deletions that can never take effect, and the lengths of the keys.

use super::interface::{Check, CheckContext, DataRow, FinalShape, Findings, RowCheck};
use crate::input::figures::KeyLengths;
use crate::naming::spelling;
use crate::problem::{At, kinds};

pub(super) const CHECK: Check = Check { kinds: KINDS, start };

kinds! {
    IDLE_DELETION: Doubt(Safe),
        "{At}: a deletion with no value in {column}, so the row that it should delete stays.",
        "Have the system send that value with each deletion.";
}

struct Upserts<'a> {
    keys: Vec<KeyLengths>,
    /// The name of the first key, if the file has any of them.
    key_name: Option<&'a str>,
    /// Its name, and its place if the file has it.
    latest_by: Option<(&'a str, Option<usize>)>,
    /// Each place, with the values that mean a deletion. `None` if no row of this file can be one.
    deleted_when: Option<Vec<(usize, &'a [String])>>,
    /// The first, what it lacks, and how many there are.
    idle: Option<(At, &'a str, u64)>,
}

fn start<'a>(context: &CheckContext<'a, '_>) -> Option<Box<dyn RowCheck + 'a>> {
    let upsert = context.options.upsert.as_ref()?;
    let place =
        |name: &str| context.header.names.iter().position(|own| spelling(own) == spelling(name));
    let places = upsert.key.iter().filter_map(|name| place(name));
    let keys: Vec<_> =
        places.map(|column| KeyLengths { column, with_zeros: None, without_zeros: None }).collect();
    let tests = upsert.delete_when.iter().map(|(name, values)| Some((place(name)?, &values[..])));
    Some(Box::new(Upserts {
        key_name: upsert.key.first().filter(|_| !keys.is_empty()).map(String::as_str),
        keys,
        latest_by: upsert.latest_by.as_deref().map(|name| (name, place(name))),
        deleted_when: tests.collect::<Option<Vec<_>>>().filter(|tests| !tests.is_empty()),
        idle: None,
    }))
}

impl RowCheck for Upserts<'_> {
    fn row(&mut self, data: &DataRow) {
        let cell = |at: usize| data.row.get(at).unwrap_or_default().trim();
        for key in &mut self.keys {
            let text = cell(key.column);
            if text.bytes().all(|byte| byte.is_ascii_digit()) && !["", "0"].contains(&text) {
                let shortest = if text.starts_with('0') {
                    &mut key.with_zeros
                } else {
                    &mut key.without_zeros
                };
                *shortest = Some(shortest.map_or(text.len(), |length| length.min(text.len())));
            }
        }
        let is_a_deletion = self.deleted_when.as_ref().is_some_and(|tests| {
            tests.iter().all(|(at, values)| {
                values.iter().any(|own| own.trim().eq_ignore_ascii_case(cell(*at)))
            })
        });
        if is_a_deletion {
            let key =
                self.key_name.filter(|_| self.keys.iter().all(|key| cell(key.column).is_empty()));
            let order =
                self.latest_by.filter(|(_, place)| place.is_none_or(|at| cell(at).is_empty()));
            if let Some(lacking) = key.or(order.map(|(name, _)| name)) {
                self.idle.get_or_insert((data.at, lacking, 0)).2 += 1;
            }
        }
    }

    fn finish(self: Box<Self>, _: &FinalShape, found: &mut Findings) {
        found.problems.extend(
            self.idle.map(|(at, name, count)| IDLE_DELETION.at(at).on_rows(count).in_column(name)),
        );
        found.figures.key_lengths = self.keys;
        found.figures.key_lengths.retain(|key| key.with_zeros.or(key.without_zeros).is_some());
    }
}
