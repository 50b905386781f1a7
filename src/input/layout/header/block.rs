//! Headings that take several rows. They become one row of the sample, so none of them is data.

use super::cell_kind::{CellKind, is_heading_word};
use super::contrast::Contrast;
use super::doubts::completes;
use super::row::SampleRow;
use crate::naming::{heading_key, spelling};

const MOST_ROWS: usize = 4;
const ROWS_COMPARED: usize = 50;

/// The place of a row that has most of the `usual` spellings, and more of them than the row at `found`.
pub(in crate::input) fn like_the_others(
    rows: &[SampleRow],
    found: usize,
    usual: &[String],
) -> Option<usize> {
    if usual.len() < 2 {
        return None;
    }
    let counts = rows.iter().map(|row| {
        row.cells.iter().filter(|cell| usual.contains(&spelling(&heading_key(cell)))).count()
    });
    let counts: Vec<usize> = counts.collect();
    (0..rows.len()).find(|&at| {
        counts[at] >= 2 && counts[at] * 4 >= usual.len() * 3 && counts[at] >= counts[found]
    })
}

/// Makes one row of the header at `at` and the headings next to it, and gives that row's place.
pub(in crate::input) fn join(rows: &mut Vec<SampleRow>, mut at: usize) -> usize {
    for _ in 1..MOST_ROWS {
        if at > 0 && at < rows.len() && is_above_its_headings(&rows[at - 1], &rows[at]) {
            at -= 1;
        } else if !is_followed_by_headings(rows.get(at..).unwrap_or_default()) {
            break;
        }
        let upper = rows.remove(at);
        let cells = joined(&upper, &rows[at]);
        if !are_both_full(&upper, &rows[at]) {
            rows[at].first_line = upper.first_line;
        }
        rows[at].set_headings(cells, upper.after_blank);
    }
    at
}

fn is_above_its_headings(upper: &SampleRow, header: &SampleRow) -> bool {
    let mut gaps = (0..header.extent()).filter(|&at| header.cells[at].is_empty()).peekable();
    let fills_its_gaps = gaps.peek().is_some() && gaps.all(|at| !upper.cell(at).is_empty());
    completes(upper, header)
        && (header.has_repeats() || fills_its_gaps || are_both_full(upper, header))
}

/// `rows` start with the header.
fn is_followed_by_headings(rows: &[SampleRow]) -> bool {
    let [header, next, body @ ..] = rows else { return false };
    let needs_years = header.has_repeats() || next.extent() > header.filled;
    if needs_years
        && next.filled >= 2
        && next.is_all_years()
        && !next.starts_at_the_left()
        && !next.after_blank
    {
        return !body.is_empty() && !body[0].is_all_years();
    }
    if body.is_empty() || next.after_blank || next.has_values() || next.cells == header.cells {
        return false;
    }
    let contrast = Contrast::of(next, body);
    let is_over_values = contrast.alike == 0 && contrast.unlike > 0;
    let has_headings = contrast.named
        || (contrast.unlike >= 2
            && (contrast.unlike == next.filled || next.filled_cells().any(is_heading_word)));
    (is_over_values
        && (has_headings || next.filled_cells().all(is_a_unit) || is_for_programs(next)))
        || is_under_questions(header, next, body)
}

/// A survey names its answers under each question, and leaves empty the ids and dates that every
/// response has.
fn is_under_questions(header: &SampleRow, next: &SampleRow, body: &[SampleRow]) -> bool {
    let lacks_a_value = (0..header.extent()).any(|at| {
        let mut kinds = body
            .iter()
            .take(ROWS_COMPARED)
            .filter(|row| row.has_values())
            .map(|row| CellKind::of(row.cell(at)))
            .peekable();
        next.cell(at).is_empty()
            && kinds.peek().is_some()
            && kinds.all(|kind| matches!(kind, Some(CellKind::Number | CellKind::Moment)))
    });
    let has_no_heading =
        (0..next.extent()).any(|at| header.cell(at).is_empty() && !next.cell(at).is_empty());
    lacks_a_value
        && next.filled >= 2
        && !next.starts_at_the_left()
        && (has_no_heading || next.filled_cells().any(|cell| cell.ends_with("Response")))
}

fn is_a_unit(cell: &str) -> bool {
    cell.starts_with(['(', '[', '£', '%'])
}

/// Such as `{"ImportId":"startDate"}`.
fn is_for_programs(row: &SampleRow) -> bool {
    row.filled_cells().all(|cell| cell.starts_with('{'))
}

/// Then each names the columns by itself, as a system's names and their labels do.
fn are_both_full(upper: &SampleRow, lower: &SampleRow) -> bool {
    let fills_gaps = (0..lower.extent())
        .filter(|&at| upper.cell(at).is_empty() && !lower.cell(at).is_empty())
        .count();
    lower.filled * 4 >= upper.filled * 3
        && fills_gaps == 0
        && !lower.has_repeats()
        && !lower.filled_cells().all(is_a_unit)
        && !lower.is_all_years()
        && !upper.is_all_years()
}

/// A group's name goes before each of the headings under it.
fn joined(upper: &SampleRow, lower: &SampleRow) -> Vec<String> {
    if is_for_programs(lower) {
        return upper.cells.clone();
    } else if are_both_full(upper, lower) {
        return lower.cells.clone();
    }
    let mut group = "";
    let mut cells = Vec::new();
    for at in 0..upper.extent().max(lower.extent()) {
        let lower_heading = lower.cell(at);
        let stands_alone = lower.has_repeats()
            && !lower.is_all_years()
            && lower.filled_cells().filter(|other| *other == lower_heading).count() == 1;
        if !upper.cell(at).is_empty() || lower_heading.is_empty() || stands_alone {
            group = upper.cell(at);
        }
        cells.push(if group == lower_heading {
            lower_heading.to_owned()
        } else {
            format!("{group} {lower_heading}").trim().to_owned()
        });
        group = if lower_heading.is_empty() || group == lower_heading { "" } else { group };
    }
    cells
}
