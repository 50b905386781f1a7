//! What one cell looks like: a number, a date, a code, or the words of a heading.

const PLACEHOLDERS: &[&str] =
    &["-", "?", "n/a", "#n/a", "na", "nan", "nil", "null", "tbc", "unknown"];
#[rustfmt::skip]
const MONTHS: &[&str] = &[
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec",
    "january", "february", "march", "april", "june", "july", "august", "september", "october",
    "november", "december",
];
/// Words that often end a heading and seldom a value. They are the only clue where every column is
/// text.
#[rustfmt::skip]
const HEADING_WORDS: &[&str] = &[
    "address", "amount", "area", "category", "code", "comment", "contact", "cost", "count", "date",
    "department", "description", "detail", "email", "forename", "id", "item", "location", "name",
    "no", "note", "number", "path", "phone", "postcode", "price", "purpose", "quantity", "reason",
    "ref", "reference", "region", "role", "site", "status", "supplier", "surname", "tag", "team",
    "title", "type", "value", "ward", "zone",
];
/// These are headings only by themselves: `High Street` is a value.
const LONE_HEADING_WORDS: &[&str] =
    &["holder", "officer", "owner", "remark", "road", "service", "street", "uprn"];
const EXPORT_VERBS: &[&str] =
    &["created", "exported", "extracted", "generated", "printed", "produced", "run"];

fn is_among(words: &[&str], word: &str) -> bool {
    words.iter().any(|own| own.eq_ignore_ascii_case(word))
}

pub(in crate::input::csv) fn is_heading_word(cell: &str) -> bool {
    let mut words = cell.rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let Some(last) = words.next() else { return false };
    let is_answer = last.eq_ignore_ascii_case("no") && words.next().is_none();
    let singular = last.strip_suffix(['s', 'S']).unwrap_or(last);
    let is_lone_heading = last == cell && is_among(LONE_HEADING_WORDS, singular);
    cell.len() <= 40
        && !is_answer
        && (is_among(HEADING_WORDS, last) || is_among(HEADING_WORDS, singular) || is_lone_heading)
}

pub(in crate::input::csv) fn is_export_label(cell: &str) -> bool {
    cell.split(' ').take(2).any(|word| is_among(EXPORT_VERBS, word))
}

/// What a cell looks like.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::input::csv) enum CellKind {
    Words,
    Number,
    Moment,
    Code,
    Email,
}

impl CellKind {
    const ALL: [Self; 5] = [Self::Words, Self::Number, Self::Moment, Self::Code, Self::Email];

    /// `None` for an empty cell and for what people type in place of a value.
    pub(in crate::input::csv) fn of(cell: &str) -> Option<Self> {
        if cell.is_empty() || (cell.len() < 8 && is_among(PLACEHOLDERS, cell)) {
            return None;
        }
        if cell.contains('@') && cell.contains('.') && !cell.contains(' ') {
            return Some(Self::Email);
        }
        let is_a_unit = matches!(cell, "£000" | "£'000" | "£000s");
        if is_a_unit || !cell.bytes().any(|byte| byte.is_ascii_digit()) {
            return Some(Self::Words);
        }
        let mut words = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        Some(
            if cell.replace(['£', '$', '€', '%', ',', '(', ')', ' '], "").parse::<f64>().is_ok()
            {
                Self::Number
            } else if words.all(|word| word == "T" || word == "Z" || is_among(MONTHS, word)) {
                Self::Moment
            } else if cell.chars().any(char::is_lowercase) {
                Self::Words
            } else {
                Self::Code
            },
        )
    }

    /// The kind of most of a column's cells.
    pub(in crate::input::csv) fn usual(column: &[&str]) -> Option<Self> {
        let kinds: Vec<Self> = column.iter().copied().filter_map(Self::of).collect();
        Self::ALL
            .into_iter()
            .find(|&kind| kinds.iter().filter(|&&other| other == kind).count() * 2 > kinds.len())
    }
}
