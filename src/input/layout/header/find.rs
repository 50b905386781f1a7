//! Chooses the row that heads the table.

use super::cell_kind::CellKind;
use super::contrast::Contrast;
use super::row::SampleRow;

const MAX_ROWS_ABOVE: usize = 100;
/// More unlabelled rows than this are a table of their own, not export details.
pub(super) const MAX_DETAIL_ROWS: usize = 8;

/// The header's place among `rows`: the last row that has only titles and details above it.
pub(in crate::input) fn find(rows: &[SampleRow]) -> usize {
    (1..rows.len().min(MAX_ROWS_ABOVE + 1))
        .rev()
        .find(|&at| Candidate::new(rows, at).heads_the_table())
        .unwrap_or(0)
}

struct Candidate<'a> {
    above: &'a [SampleRow],
    /// The last of `above`.
    previous: &'a SampleRow,
    row: &'a SampleRow,
    below: &'a [SampleRow],
}

impl<'a> Candidate<'a> {
    fn new(rows: &'a [SampleRow], at: usize) -> Self {
        Self { above: &rows[..at], previous: &rows[at - 1], row: &rows[at], below: &rows[at + 1..] }
    }

    fn heads_the_table(&self) -> bool {
        let above = self.above;
        if !above.iter().all(|other| self.could_be_preamble(other)) || holds_a_table(above) {
            return false;
        }
        let contrast = Contrast::of(self.row, self.below);
        let under_a_cross_table = above.iter().any(|other| {
            other.lacks_only_its_corner()
                && other.extent() == self.row.extent()
                && !other.is_sentence()
        });
        let unmistakable = contrast.named || contrast.unlike >= 2;
        if !unmistakable && (under_a_cross_table || holds_a_list(above)) {
            return false;
        }
        // One row with an unquoted comma does not make a one-column file wider.
        let supported = match self.below.len() {
            0 => {
                contrast.named
                    || ((self.row.after_blank || self.row.filled >= 3) && !self.may_be_a_sign_off())
            }
            rows => {
                self.below.iter().filter(|other| other.len * 2 > self.row.extent()).count() * 2
                    >= rows
            }
        };
        match contrast {
            _ if !supported => false,
            _ if contrast.says_header() => self.outweighs_the_rows_above(contrast),
            // The header is missing or numeric. Taking the title instead could only give a worse
            // answer.
            _ if contrast.says_data() => {
                let set_apart =
                    self.row.after_blank || (self.previous.len == 1 && self.row.filled >= 3);
                self.row.filled > 1
                    && self.above.iter().all(SampleRow::is_sentence)
                    && set_apart
                    && !self.row.reads_as_prose
            }
            _ => self.rows_above_are_plainly_titles(),
        }
    }

    /// A last row such as `Checked by,Jo`, under rows that are no titles.
    fn may_be_a_sign_off(&self) -> bool {
        self.above.iter().filter(|other| other.filled > 1 && !other.is_labelled()).count() >= 3
    }

    fn could_be_preamble(&self, other: &SampleRow) -> bool {
        let row = self.row;
        if other.filled == 1 {
            let set_apart = row.after_blank || row.is_short_heading();
            let cross_table =
                row.lacks_only_its_corner() && other.starts_at_the_left() && row.after_blank;
            return row.filled > 1
                || cross_table
                || (set_apart && other.is_sentence())
                || other.is_labelled();
        }
        let dated_details = row.after_blank && self.above.len() <= 3 && other.has_values();
        // A title with commas in it can be as wide as its table.
        let wordy = other.first().contains(' ') || other.has_values();
        let prose = other.reads_as_prose && !row.reads_as_prose && wordy && self.sets_the_width();
        let shape = other.filled < row.filled
            || (other.filled == row.filled && (other.is_labelled() || dated_details));
        (shape || prose) && CellKind::of(other.first()) != Some(CellKind::Number)
    }

    /// `Parking costs` with a gap under it is a title all the same.
    fn previous_is_worded_as_headings(&self) -> bool {
        (self.previous.is_short_heading() && !self.row.after_blank)
            || Contrast::of(self.previous, &[]).named
    }

    fn sets_the_width(&self) -> bool {
        !self.below.is_empty() && self.below.iter().all(|other| other.len == self.row.len)
    }

    /// For a row that looks like a header. So can a first row of data that says "pending" where
    /// numbers follow.
    fn outweighs_the_rows_above(&self, contrast: Contrast) -> bool {
        let Self { above, previous, row, below } = *self;
        let clean = contrast.alike == 0 && !row.has_repeats();
        if clean && contrast.named {
            return true;
        }
        let has_a_rival =
            above.len() == 1 && previous.len >= row.extent() && !previous.is_labelled();
        if has_a_rival {
            let covers_the_data =
                !below.is_empty() && below.iter().all(|other| other.extent() <= previous.extent());
            if previous.filled == 1 {
                let stands_out = row.filled > 2 || !covers_the_data || row.is_short_heading();
                let is_no_heading =
                    previous.starts_at_the_left() || (previous.is_sentence() && row.filled > 2);
                return row.after_blank || (is_no_heading && stands_out);
            }
            let has_headings =
                previous.has_numbered_headings() || self.previous_is_worded_as_headings();
            if has_headings || (covers_the_data && row.after_blank && !previous.has_values()) {
                return false;
            }
            // Group names and a title's corner notes leave gaps; a header that stops short does
            // not.
            let spread_out = previous.starts_at_the_left()
                && (previous.filled < previous.extent() || previous.reads_as_prose);
            return row.after_blank || (clean && contrast.unlike >= 2 && spread_out);
        }
        let all_plainly_less = above.iter().all(|other| {
            let too_short =
                other.len < row.extent() && contrast.alike == 0 && self.sets_the_width();
            other.filled * 2 <= row.filled || too_short || other.is_labelled() || row.after_blank
        });
        let under_periods =
            previous.filled > 1 && previous.has_numbered_headings() && row.has_repeats();
        (all_plainly_less || (clean && contrast.unlike >= 2)) && !under_periods
    }

    /// For words above words, where the row itself gives no clue.
    fn rows_above_are_plainly_titles(&self) -> bool {
        let Self { above, previous, row, below } = *self;

        if row.filled == 1 {
            return above.iter().all(|other| other.first().starts_with('#'));
        }
        if above.len() == 1 && self.previous_is_worded_as_headings() {
            return false;
        }
        if row.after_blank {
            return above.iter().all(|other| other.filled < row.filled || other.is_labelled());
        }
        let titles = above.iter().all(|other| {
            other.filled == 1
                || (other.is_labelled() && (other.filled < row.filled || other.has_values()))
        });
        let too_short_for_a_header = previous.len == 1 && row.filled >= 3;
        let wordy = previous.is_sentence()
            && previous.starts_at_the_left()
            && (previous.len == 1 || row.filled >= 3);
        // A list with a note beside one entry has lone cells under that row as well as over it.
        let lone_below = below.iter().filter(|other| other.filled == 1).count() * 2 > below.len();
        let stacked = above.len() > 1 && !(lone_below && row.filled == 2 && previous.len > 1);
        titles
            && !row.reads_as_prose
            && (wordy || stacked || previous.is_labelled() || too_short_for_a_header)
    }
}

fn holds_a_table(rows: &[SampleRow]) -> bool {
    let details: Vec<&SampleRow> =
        rows.iter().filter(|row| row.filled > 1 && !row.is_labelled()).collect();
    let Some((first, rest)) = details.split_first() else { return false };
    let heads_numbers = (0..first.extent())
        .any(|at| !first.has_a_number_at(at) && rest.iter().all(|row| row.has_a_number_at(at)));
    details.len() > MAX_DETAIL_ROWS || (rest.len() >= 2 && heads_numbers)
}

/// Whether there is a heading with a column of short entries under it.
fn holds_a_list(rows: &[SampleRow]) -> bool {
    rows.chunk_by(|_, next| next.could_be_a_list_entry() && !next.after_blank).any(|run| {
        let entries = &run[1..];
        let alike = [CellKind::Number, CellKind::Email]
            .into_iter()
            .any(|kind| entries.iter().all(|entry| CellKind::of(entry.first()) == Some(kind)));
        let headed = run[0].is_short_heading() && !entries.is_empty();
        headed || entries.len() > MAX_DETAIL_ROWS || (entries.len() >= 2 && alike)
    })
}
