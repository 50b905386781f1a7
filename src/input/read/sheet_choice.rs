//! Finds the table among a workbook's sheets, by their shapes and never by their names.

use std::cmp::Reverse;

use super::verdict::Scan;
use crate::input::cells::Content;
use crate::input::cells::HeaderEvidence;
use crate::input::cells::remarks::SHEETS_MISSED;
use crate::naming::{listed, spelling};
use crate::problem::{Cure, Problem};

/// Covers, contents and notes are no larger than this.
const MOST_ROWS_OF_NOTES: u64 = 80;
const MOST_COLUMNS_OF_NOTES: usize = 3;
/// So few rows of words are the details on a cover, whatever stands over them.
const MOST_ROWS_OF_A_COVER: u64 = 4;
const SHEETS_OFFERED: usize = 10;

/// Takes each sheet's name, with its scan if it can be read. Gives the place of the one to read, and a
/// doubt if the uploader is likely to miss another. `usual` is the header of the folder's other files.
pub(crate) fn choose_sheet(
    sheets: &[(String, Option<Scan>)],
    usual: &[String],
) -> (usize, Option<Problem>) {
    let readable = (0..sheets.len()).filter_map(|at| Some((at, sheets[at].1.as_ref()?)));
    let tables = Vec::from_iter(readable.clone().filter(|(_, scan)| !is_front_matter(scan)));
    let has_tables = !tables.is_empty();
    let candidates = if has_tables { tables } else { readable.clone().collect() };
    // A first sheet that cannot be read may well be the table, and its uploader must hear why.
    let first = if sheets[0].1.is_some() { candidates.first() } else { None };
    let is_usual = |scan: &Scan| {
        has_the_columns(scan, usual)
            && first.is_none_or(|(_, first)| has_sums(scan) || !has_sums(first))
    };
    let as_usual = readable.clone().find(|(_, scan)| is_usual(scan));
    let Some((chosen, read)) = as_usual.or(first.copied()) else { return (0, None) };

    let is_missed = |other: &Scan| {
        is_alike(read, other)
            || (as_usual.is_none()
                && !(has_tables && is_front_matter(other))
                && cells(other) > cells(read))
    };
    let mut missed =
        Vec::from_iter(readable.filter(|&(at, other)| at != chosen && is_missed(other)));
    if missed.is_empty() {
        return (chosen, None);
    }
    let problem = SHEETS_MISSED
        .with("sheets", listed(&Vec::from_iter(missed.iter().map(|(at, _)| &sheets[*at].0))));
    let every = missed.iter().any(|(_, other)| is_alike(read, other)).then_some(Cure::EverySheet);
    missed.sort_by_key(|(_, other)| Reverse(cells(other)));
    let singly = missed.iter().map(|(at, _)| *at).take(SHEETS_OFFERED).chain([chosen]);
    (
        chosen,
        Some(problem.cured_by(every).cured_by(singly.map(|at| Cure::Sheet(sheets[at].0.clone())))),
    )
}

fn is_front_matter(scan: &Scan) -> bool {
    let header = &scan.header;
    let is_small =
        scan.rows <= MOST_ROWS_OF_NOTES && header.filled_names().count() <= MOST_COLUMNS_OF_NOTES;
    let is_headed = scan.header_evidence == HeaderEvidence::BeyondDoubt
        && header.headings.iter().all(|heading| !heading.trim().is_empty());
    let headings = header.headings.iter().filter(|heading| !heading.trim().is_empty()).count();
    let has_figures = header.contents.iter().any(|content| content.is_number_or_date());
    let is_slight = scan.rows <= MOST_ROWS_OF_A_COVER
        || scan.figures.has_prose
        || (headings < 2 && !has_figures);
    let is_a_list_of_notes = scan.figures.has_prose && !has_figures;
    is_small
        && is_slight
        && (!is_headed || is_a_list_of_notes)
        && (scan.rows <= 1 || !has_sums(scan))
}

fn has_sums(scan: &Scan) -> bool {
    scan.header.contents.contains(&Content::Quantity)
}

fn has_the_columns(scan: &Scan, usual: &[String]) -> bool {
    let shared = scan.header.names.iter().filter(|name| usual.contains(&spelling(name))).count();
    shared >= 2 && shared * 4 >= usual.len() * 3
}

fn cells(scan: &Scan) -> u64 {
    scan.rows * scan.header.names.len() as u64
}

/// Whether it has mostly the same headings, or the same kinds of value in the same places.
fn is_alike(read: &Scan, other: &Scan) -> bool {
    let [chosen, others] = [read, other].map(|scan| &scan.header);
    let shared = chosen.names.iter().filter(|name| others.names.contains(name)).count();
    let has_its_shape = chosen.contents == others.contents
        && chosen.contents.len() > 1
        && chosen.contents.iter().any(|content| content.is_number_or_date());
    other.rows > 0 && (shared * 2 > chosen.names.len().max(others.names.len()) || has_its_shape)
}
