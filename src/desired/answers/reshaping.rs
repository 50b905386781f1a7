//! The ways of rearranging a folder's sheets that are worth offering, although nothing is wrong.

use crate::desired::tables::DesiredTable;
use crate::model::Origin;
use crate::naming::free_name;
use crate::problem::Cure;
use crate::settings::Settings;
use crate::types::{heads_a_period, month_named};

const FEWEST_PERIODS: usize = 3;

/// Where every file has the same labels above its table, and their values differ.
pub(crate) fn details_to_add(table: &DesiredTable, settings: &Settings) -> Option<Cure> {
    if !settings.read.rows.reshape.from_above.is_empty() {
        return None;
    }
    let (first, others) = table.sources().split_first()?;
    let schema = table.schema()?;
    let (mut labels, mut do_any_differ) = (Vec::new(), false);
    for (label, value) in
        first.scan.details.iter().filter(|(label, _)| schema.place_of(label).is_none())
    {
        let values =
            others.iter().map(|other| other.scan.details.iter().find(|(name, _)| name == label));
        if let Some(values) = values.collect::<Option<Vec<_>>>()
            && !labels.contains(label)
        {
            do_any_differ |= values.iter().any(|(_, other)| other != value);
            labels.push(label.clone());
        }
    }
    do_any_differ.then_some(Cure::FromAbove(labels))
}

/// Where several headings are periods, with figures under them.
pub(crate) fn periods_to_unpivot(table: &DesiredTable, settings: &Settings) -> Option<Cure> {
    if settings.read.rows.reshape.unpivot.is_some() || settings.read.privacy.is_on() {
        return None;
    }
    let schema = table.schema()?;
    let from_files = schema
        .columns
        .iter()
        .zip(&table.columns)
        .filter(|(column, _)| column.origin == Origin::File);
    let (periods, others): (Vec<_>, Vec<_>) =
        from_files.partition(|(_, shown)| shown.heading.as_deref().is_some_and(heads_a_period));
    if periods.iter().filter(|(_, shown)| shown.content.is_number_or_date()).count()
        < FEWEST_PERIODS
    {
        return None;
    }
    let kept = others.into_iter().map(|(column, _)| column.name.clone());
    let keep = Vec::from_iter(kept.filter(|name| !name.split('_').any(|word| word == "total")));
    let are_months = periods
        .iter()
        .all(|(column, _)| column.name.split('_').any(|word| month_named(word).is_some()));
    let names = [if are_months { "month" } else { "period" }, "value"]
        .map(|name| free_name(name, |name| keep.iter().any(|kept| kept == name)));
    Some(Cure::Unpivot(keep, names))
}
