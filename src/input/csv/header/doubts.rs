//! Says when the row taken as the header may be something else.

use super::cell_kind::{CellKind, is_heading_word};
use super::contrast::Contrast;
use super::find::MAX_DETAIL_ROWS;
use super::row::SampleRow;

/// What is odd about the header, which is the first of `rows`.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::input::csv) struct Doubts {
    pub looks_like_data: bool,
    pub looks_like_title: bool,
    /// The line of a row of units or further headings.
    pub second_header: Option<u64>,
}

pub(in crate::input::csv) fn doubts(rows: &[SampleRow]) -> Doubts {
    let Some((header, body)) = rows.split_first() else { return Doubts::default() };
    let own = Contrast::of(header, body);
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
        second_header.is_some_and(|(next, _)| is_fuller(next, header)) && !own.named;
    Doubts {
        looks_like_data: own.says_data()
            && own.unlike == 0
            && header.filled_cells().any(|c| CellKind::of(c) != Some(CellKind::Words)),
        looks_like_title: over_a_wide_table || (lone_title && over_a_table) || over_a_fuller_header,
        second_header: second_header.map(|(next, _)| next.line),
    }
}

fn is_fuller(next: &SampleRow, header: &SampleRow) -> bool {
    next.filled > header.filled || (next.filled == header.filled && next.after_blank)
}
