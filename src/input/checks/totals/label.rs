//! Whether a row calls itself a total.

use memchr::memmem;

use crate::input::row::{Row, is_filled};

const COMPANY_ENDINGS: [&str; 6] = ["ltd", "limited", "plc", "llp", "inc", "co"];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Label {
    /// Such as `Housing total` or `All wards`, which only the arithmetic can confirm.
    Among,
    /// `Total` or `Grand total`, and nothing else.
    Alone,
}

/// A quick test for a long text, for the labels that [`is_other_word_for_total`] does not cover.
pub(super) fn may_have_a_label(text: &[u8]) -> bool {
    ["otal", "OTAL"].iter().any(|word| memmem::find(text, word.as_bytes()).is_some())
}

/// These are too common in other cells, so they count only in a row's first.
#[inline]
pub(super) fn is_other_word_for_total(first: &str) -> bool {
    let is_all = first.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("all "));
    is_all || ["all", "sum", "overall"].iter().any(|word| first.eq_ignore_ascii_case(word))
}

pub(super) fn label(row: &Row) -> Option<Label> {
    let mut filled = row.cells().filter(|cell| is_filled(cell));
    let first = filled.next()?;
    let texts = row.cells().filter(|cell| cell.contains(char::is_alphabetic)).count();
    // Beside other text, `Total` may be an answer, as in "partial or total".
    let later = filled.find_map(of_cell).map(|label| if texts == 1 { label } else { Label::Among });
    of_cell(first).or(later).or(is_other_word_for_total(first.trim()).then_some(Label::Among))
}

fn of_cell(cell: &str) -> Option<Label> {
    if cell.len() > 200 || !may_have_a_label(cell.as_bytes()) {
        return None;
    }
    let lowercase = cell.to_lowercase();
    let words: Vec<&str> =
        lowercase.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_a_company = words.last().is_some_and(|word| COMPANY_ENDINGS.contains(word));
    if is_a_company || !words.iter().any(|word| is_total(word)) {
        return None;
    }
    let is_alone =
        words.iter().all(|word| is_total(word) || ["grand", "sub", "overall"].contains(word));
    Some(if is_alone { Label::Alone } else { Label::Among })
}

fn is_total(word: &str) -> bool {
    ["total", "subtotal", "grandtotal"].contains(&word.trim_end_matches('s'))
}
