//! A list of arrays, of which the first holds the headings.

use serde_json::value::RawValue;

use super::record::put_value;
use super::shapes::{NO_HEADINGS, named};
use crate::input::records::flatten::{Field, Flattener};
use crate::problem::Problem;

pub(super) struct Headings(Vec<String>);

impl Headings {
    pub(super) fn new(first: &[&RawValue], rows: &mut Flattener) -> Result<Self, Problem> {
        let texts = first.iter().map(|value| serde_json::from_str::<String>(value.get()));
        let headings: Vec<String> =
            texts.collect::<Result<_, _>>().map_err(|_| named(NO_HEADINGS))?;
        // A repeated heading needs a column of its own, even in a row where the first is empty.
        let mut distinct: Vec<String> = Vec::new();
        for mut heading in headings {
            while distinct.contains(&heading) {
                heading.push(' ');
            }
            let field = rows.field(Field::RECORD, &heading)?;
            rows.reserve(field)?;
            distinct.push(heading);
        }
        Ok(Self(distinct))
    }

    pub(super) fn put(&self, values: &[&RawValue], rows: &mut Flattener) -> Result<(), Problem> {
        if values.len() > self.0.len() {
            return Err(rows.at().damaged("it has more values than there are headings"));
        }
        for (heading, value) in self.0.iter().zip(values) {
            // A year can head a column of numbers, but a figure in quotes above another is data.
            let is_like_its_heading = heading.starts_with(|c: char| c.is_ascii_digit())
                && value.get().strip_prefix('"').is_some_and(|text| {
                    text.len() == heading.len() + 1
                        && text.starts_with(|c: char| c.is_ascii_digit())
                });
            if rows.rows() == 0 && is_like_its_heading {
                return Err(named(NO_HEADINGS));
            }
            let field = rows.field(Field::RECORD, heading)?;
            put_value(field, value.get(), rows)?;
        }
        Ok(())
    }
}
