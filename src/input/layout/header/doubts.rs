//! Says when the row taken as the header may be something else.

use super::cell_kind::{CellKind, is_heading_word};
use super::contrast::Contrast;
use super::find::MAX_DETAIL_ROWS;
use super::row::SampleRow;
use crate::input::cells::HeaderEvidence;

/// What is odd about the header, which is the first of `rows`.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::input) struct Doubts {
    pub looks_like_data: bool,
    pub looks_like_title: bool,
    /// The row above it holds part of the headings.
    pub has_upper_row: bool,
    /// The line of a row of units or further headings.
    pub second_header: Option<u64>,
    /// The line of a fuller row of words just below it.
    pub likelier_header: Option<u64>,
}

pub(in crate::input) fn doubts(above: &[SampleRow], rows: &[SampleRow]) -> Doubts {
    let Some((header, body)) = rows.split_first() else { return Doubts::default() };
    let of_header = Contrast::of(header, body);
    let next = body.split_first().map(|(next, rest)| (next, Contrast::of(next, rest)));
    let second_header = next.filter(|(next, contrast)| {
        contrast.says_header() && contrast.alike == 0 && !next.has_values()
    });
    let over_a_wide_table = header.is_sentence() && body.iter().any(|row| row.filled > 2);
    // Further right, it is more often the heading beside an unnamed first column.
    let lone_title = header.filled == 1
        && !header.is_short_heading()
        && (header.starts_at_the_left()
            || (header.is_worded_as_a_title() && !is_heading_word(header.first())));
    let after_more_titles =
        body.iter().take(MAX_DETAIL_ROWS).position(|row| row.filled > 1).is_some_and(|at| at > 0);
    let over_a_table = after_more_titles
        || next.is_some_and(|(next, contrast)| next.filled > 1 && !contrast.says_data())
        || (header.is_worded_as_a_title() && body.first().is_some_and(|next| next.after_blank));
    let over_a_fuller_header =
        second_header.is_some_and(|(next, _)| is_fuller(next, header)) && !of_header.named;
    Doubts {
        looks_like_data: of_header.says_data()
            && of_header.unlike == 0
            && (of_header.alike > 1
                || header.filled_cells().any(|c| CellKind::of(c) != Some(CellKind::Words))),
        looks_like_title: over_a_wide_table || (lone_title && over_a_table) || over_a_fuller_header,
        has_upper_row: above.last().is_some_and(|upper| completes(upper, header)),
        second_header: second_header
            .filter(|&(next, contrast)| is_no_data(next, contrast))
            .map(|(next, _)| next.line),
        likelier_header: likelier_header(header, body),
    }
}

fn likelier_header(header: &SampleRow, body: &[SampleRow]) -> Option<u64> {
    let at = body.iter().take(MAX_DETAIL_ROWS).position(|row| is_fuller(row, header))?;
    let (row, below) = (&body[at], &body[at + 1..]);
    (!row.has_values() && !Contrast::of(row, below).says_data()).then_some(row.line)
}

fn is_fuller(next: &SampleRow, header: &SampleRow) -> bool {
    next.filled > header.filled || (next.filled == header.filled && next.after_blank)
}

/// Whether `upper` is a row of headings too, without which `header` does not tell its columns
/// apart.
pub(super) fn completes(upper: &SampleRow, header: &SampleRow) -> bool {
    let is_headings = upper.filled > 1
        && !upper.is_labelled()
        && !upper.reads_as_prose
        && (!upper.has_values() || upper.has_numbered_headings());
    let is_needed = header.has_repeats()
        || header.filled < header.extent()
        || upper.filled >= header.filled.max(3);
    (is_headings && is_needed
        || (upper.filled == 1 && !upper.starts_at_the_left() && header.has_repeats()))
        && !header.after_blank
}

/// A first row of words over numbers can be data, such as `Ann,pending`. This needs more than that.
fn is_no_data(row: &SampleRow, contrast: Contrast) -> bool {
    let has_units = row.filled_cells().any(|cell| cell.starts_with(['(', '[', '£', '%']));
    let is_a_group_name = row.filled == 1 && row.starts_at_the_left();
    let has_headings = row.filled_cells().skip(1).any(is_heading_word) && contrast.unlike > 0;
    !is_a_group_name
        && (contrast.named || has_units || has_headings || contrast.unlike == row.filled)
}

/// Whether a table of one column has the same separator in its heading and in most of its rows.
pub(in crate::input) fn is_unsplit(rows: &[SampleRow]) -> bool {
    let Some((header, body)) = rows.split_first().filter(|(header, _)| header.extent() == 1) else {
        return false;
    };
    [",", ";", "|", "\t", "^", "~", "¦", ":", "\u{1f}", "  "].iter().any(|separator| {
        let count = pieces(header, separator);
        // `Surname, forename` is one heading.
        let is_prose = count == 2
            && header.first().contains(&format!("{} ", separator.trim_matches(' ')))
            && *separator != "  ";
        // A time of day has colons of its own.
        let split = body.iter().filter(|row| *separator != ":" || !row.has_values());
        let alike = split.filter(|row| pieces(row, separator) >= count).count();
        count > 1 && !is_prose && alike * 4 >= body.len() * 3 && !header.has_values()
    })
}

fn pieces(row: &SampleRow, separator: &str) -> usize {
    let pieces = row.first().split(separator);
    if separator == "  " {
        pieces.filter(|piece| !piece.is_empty()).count()
    } else {
        pieces.count()
    }
}

/// For the first of `rows`.
pub(in crate::input) fn evidence(rows: &[SampleRow]) -> HeaderEvidence {
    let Some((header, body)) = rows.split_first() else { return HeaderEvidence::AllWords };
    let is_all_words =
        header.filled_cells().filter_map(CellKind::of).all(|kind| kind == CellKind::Words);
    let contrast = Contrast::of(header, body);
    // Headings are typed in one style, and `Okafor,pending` is not.
    let capitals =
        header.filled_cells().filter(|cell| cell.starts_with(char::is_uppercase)).count();
    let stands_out = contrast.unlike >= 2
        || (contrast.unlike == 1 && (capitals == 0 || capitals == header.filled));
    match is_all_words {
        false => HeaderEvidence::HasValues,
        true if contrast.alike == 0 && !header.is_joined && (contrast.named || stands_out) => {
            HeaderEvidence::BeyondDoubt
        }
        true => HeaderEvidence::AllWords,
    }
}
