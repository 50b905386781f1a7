//! Holds each file against the others of its table. Only the set of files matters, and not the order
//! in which they came.

use std::rc::Rc;

use foldhash::HashSet;

use crate::desired::shared::{DescribedColumn, Warnings};
use crate::input::{Amounts, Content};
use crate::model::problems::doubts::{EMPTY_COLUMN, NO_ROWS, ODD_SIZE, OTHER_SIGN};
use crate::model::{Source, distinct_headers};
use crate::naming::grouped;
use crate::output::OutputSchema;

const FEWEST_NEIGHBOURS: usize = 3;
/// A smaller file shows nothing of what is usual.
const FEWEST_ROWS: u64 = 10;
const ODD_FACTOR: f32 = 20.0;
/// A few amounts in a few files vary more by chance.
const ODD_FACTOR_FOR_FEW: f32 = 50.0;

pub(in crate::desired) fn odd_files(
    sources: &[Rc<Source>],
    schema: &OutputSchema,
    columns: &[DescribedColumn],
) -> Warnings {
    let mut warnings = Warnings::new();
    if sources.iter().filter(|source| is_full(source)).count() >= FEWEST_NEIGHBOURS {
        let without_rows = sources.iter().enumerate().filter(|(_, source)| source.scan.rows == 0);
        warnings.extend(without_rows.map(|(at, _)| (at, NO_ROWS.problem())));
    }
    let ever_empty = ever_empty(sources);
    let all = schema.columns.iter().zip(columns).zip(sized_amounts(sources, schema));
    for ((column, described), mut by_size) in all {
        if described.is_summed() {
            by_size.sort_by(|a, b| a.1.median.total_cmp(&b.1.median));
            warnings.extend(odd_sizes(&by_size, sources, &column.name));
            warnings.extend(odd_signs(&by_size, sources, &column.name));
        }
        if described.may_be_shown()
            && described.content.is_number_or_date()
            && ever_empty.contains(&column.name)
        {
            warnings.extend(left_empty(sources, &column.name));
        }
    }
    warnings
}

/// For each of the table's columns, the figures that have a median, each with its file's position.
fn sized_amounts<'a>(
    sources: &'a [Rc<Source>],
    schema: &OutputSchema,
) -> Vec<Vec<(usize, &'a Amounts)>> {
    let mut by_column = vec![Vec::new(); schema.columns.len()];
    for (at, source) in sources.iter().enumerate() {
        for amounts in source.scan.figures.amounts.iter().filter(|amounts| amounts.median > 0.0) {
            if let Some(place) = schema.place_of(&source.column_names()[amounts.column]) {
                by_column[place].push((at, amounts));
            }
        }
    }
    by_column
}

/// The names of the columns that some file has, with no value in them.
fn ever_empty(sources: &[Rc<Source>]) -> HashSet<&String> {
    let columns =
        distinct_headers(sources).flat_map(|header| header.names.iter().zip(&header.contents));
    columns.filter(|(_, content)| **content == Content::Empty).map(|(name, _)| name).collect()
}

fn is_full(source: &Source) -> bool {
    source.scan.rows >= FEWEST_ROWS
}

/// The files on the smaller side of a wide gap between their middle amounts.
fn odd_sizes(by_size: &[(usize, &Amounts)], sources: &[Rc<Source>], name: &str) -> Warnings {
    let ratio = |at: usize| by_size[at].1.median / by_size[at - 1].1.median;
    let Some(gap) = (1..by_size.len()).max_by(|&a, &b| ratio(a).total_cmp(&ratio(b))) else {
        return Warnings::new();
    };
    let (low, high) = by_size.split_at(gap);
    let (odd, usual) = if low.len() < high.len() { (low, high) } else { (high, low) };
    let has_pence =
        |side: &[(usize, &Amounts)]| side.iter().any(|(_, amounts)| amounts.sum.number().scale > 0);
    let is_well_founded = usual.iter().filter(|(at, _)| is_full(&sources[*at])).count()
        >= FEWEST_NEIGHBOURS
        || (has_pence(low) && !has_pence(high));
    if ratio(gap) < if is_well_founded { ODD_FACTOR } else { ODD_FACTOR_FOR_FEW } {
        return Warnings::new();
    }
    let [least, most] =
        [usual[0], usual[usual.len() - 1]].map(|(_, amounts)| roughly(amounts.median));
    let doubts = odd.iter().map(|(at, amounts)| {
        let evidence = format!(
            "Its middle amount is {}, and theirs run from {least} to {most}.",
            roughly(amounts.median)
        );
        (*at, ODD_SIZE.in_column(name).with_evidence(evidence))
    });
    doubts.collect()
}

fn odd_signs(all: &[(usize, &Amounts)], sources: &[Rc<Source>], name: &str) -> Warnings {
    let full = all
        .iter()
        .filter(|(at, _)| is_full(&sources[*at]))
        .map(|(_, amounts)| amounts.percent_negative);
    let negative = full.clone().filter(|percent| *percent >= 75).count();
    let positive = full.clone().filter(|percent| *percent <= 25).count();
    let full = full.count();
    let odd = all.iter().filter(|(at, amounts)| {
        let others = full - usize::from(is_full(&sources[*at]));
        others >= FEWEST_NEIGHBOURS
            && ((amounts.percent_negative >= 90 && positive == others)
                || (amounts.percent_negative <= 10 && negative == others))
    });
    odd.map(|(at, amounts)| {
        (*at, OTHER_SIGN.in_column(name).with_evidence(format!("It adds up to {}.", amounts.sum)))
    })
    .collect()
}

fn roughly(size: f32) -> String {
    if size < 100.0 { format!("{size:.2}") } else { grouped(size.round() as u64) }
}

fn left_empty(sources: &[Rc<Source>], name: &str) -> Warnings {
    let contents: Vec<Option<Content>> = sources
        .iter()
        .map(|source| source.place_of(name).map(|at| source.scan.header.content(at)))
        .collect();
    let neighbours = sources.iter().zip(&contents).filter(|(source, _)| is_full(source));
    let filled = neighbours
        .clone()
        .filter(|(_, content)| content.is_some_and(Content::is_number_or_date))
        .count();
    let all = neighbours.count();
    let empty = (0..sources.len())
        .filter(|&at| contents[at] == Some(Content::Empty) && sources[at].scan.rows > 0);
    let odd = empty.filter(|&at| {
        filled >= FEWEST_NEIGHBOURS && filled == all - usize::from(is_full(&sources[at]))
    });
    odd.map(|at| (at, EMPTY_COLUMN.in_column(name))).collect()
}
