//! Whether a cell calls its row a total.

use memchr::memmem;

use crate::types::month_named;

/// Words that can stand with `total` without making it a name, as `gas` does in `Total Gas`.
const PLAIN_WORDS: [&str; 24] = [
    "grand",
    "sub",
    "overall",
    "net",
    "gross",
    "amount",
    "spend",
    "cost",
    "costs",
    "expenditure",
    "value",
    "paid",
    "payments",
    "for",
    "the",
    "of",
    "all",
    "month",
    "year",
    "period",
    "report",
    "gbp",
    "sum",
    "due",
];

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Label {
    None,
    /// It could as well be a name, such as `Total Gas` or `All Saints`.
    Weak,
    /// Such as `Housing total`, `Total for April` or `All`.
    Clear,
    /// `Total` or `Grand total`, and nothing else.
    Alone,
}

/// A quick test for a long text, for the labels that have the word `total`.
pub(super) fn may_have_a_label(text: &[u8]) -> bool {
    ["otal", "OTAL"].iter().any(|word| memmem::find(text, word.as_bytes()).is_some())
}

impl Label {
    pub(super) fn of(cell: &str) -> Self {
        let cell = cell.trim().trim_end_matches(':');
        if ["all", "sum", "overall"].iter().any(|word| cell.eq_ignore_ascii_case(word)) {
            return Self::Clear;
        }
        if cell.len() > 200
            || !cell.as_bytes().windows(4).any(|four| four == b"otal" || four == b"OTAL")
        {
            let starts_with_all =
                cell.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("all "));
            return if starts_with_all { Self::Weak } else { Self::None };
        }
        let lowercase = cell.to_lowercase();
        let words: Vec<&str> =
            lowercase.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        let others: Vec<&str> = words.iter().copied().filter(|word| !is_total(word)).collect();
        if others.len() == words.len() {
            Self::None
        } else if others.iter().all(|word| ["grand", "sub", "overall"].contains(word)) {
            Self::Alone
        } else if words.last().is_some_and(|word| is_total(word))
            || others.first() == Some(&"for")
            || others.iter().all(|word| PLAIN_WORDS.contains(word) || month_named(word).is_some())
        {
            Self::Clear
        } else {
            Self::Weak
        }
    }
}

fn is_total(word: &str) -> bool {
    ["total", "subtotal", "grandtotal"].contains(&word.trim_end_matches('s'))
}
