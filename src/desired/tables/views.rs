//! The views of the latest rows, which upserts ask for.

use crate::model::Table;
use crate::model::problems::folder::{KEY_MISSING, NOTHING_DELETED};
use crate::output::{CopyFormat, Latest, OutputSchema};
use crate::problem::Problem;
use crate::settings::Upsert;
use crate::types::{DecimalMark, Known, Profile, Typed};

/// What keeps `table` from having the views, and what is good to know of them.
pub(in crate::desired) fn problems(
    upsert: &Upsert,
    table: &Table,
    schema: &OutputSchema,
) -> Vec<Problem> {
    let mut needed = upsert.key.iter().chain(&upsert.latest_by);
    if let Some(name) = needed.find(|name| schema.place_of(name).is_none()) {
        return vec![KEY_MISSING.in_column(name).with("table", &table.name)];
    }
    // A table that lacks one of these columns has had no deletion yet.
    let unseen = upsert.delete_when.keys().filter(|name| schema.place_of(name).is_none());
    unseen.map(|name| NOTHING_DELETED.in_column(name)).collect()
}

/// For the table whose copies have `format`. `None` if it lacks a column that the view needs.
pub(in crate::desired) fn latest(
    upsert: &Upsert,
    format: &CopyFormat,
    mark: DecimalMark,
) -> Option<Latest> {
    let schema = &format.schema;
    if upsert.latest_by.as_ref().is_some_and(|name| schema.place_of(name).is_none()) {
        return None;
    }
    let key = upsert
        .key
        .iter()
        .map(|name| Some(schema.columns[schema.place_of(name)?].catalog_name.to_string()));
    let tests = upsert.delete_when.iter().map(|(name, values)| {
        let place = schema.place_of(name)?;
        Some((
            schema.columns[place].catalog_name.to_string(),
            as_shown(values, place, format, mark),
        ))
    });
    Some(Latest {
        key: key.collect::<Option<_>>()?,
        deleted_when: tests.collect::<Option<_>>().unwrap_or_default(),
    })
}

/// In a typed table, `Y` may have become `true`.
fn as_shown(
    values: &[String],
    place: usize,
    format: &CopyFormat,
    mark: DecimalMark,
) -> Vec<String> {
    let Some(types) = &format.types else { return values.to_vec() };
    let conversion = types[place].conversion(&Profile::default(), mark);
    let typed = values.iter().map(|value| (value, conversion.convert(value, Known::Nothing)));
    let fitting = typed.filter(|(value, typed)| *typed != Typed::Null || value.trim().is_empty());
    fitting.map(|(_, typed)| typed.to_string()).collect()
}
