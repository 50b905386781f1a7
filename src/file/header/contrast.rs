//! Compares a row, column by column, with the rows under it.

use super::SampleRow;

const ROWS_COMPARED: usize = 50;
const PLACEHOLDERS: &str = "- ? n/a #n/a na nan nil null tbc unknown";
const MONTHS: &str = "jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july \
    august september october november december";
/// Words that often end a heading and seldom a value. They are the only clue where every column is text.
const HEADING_WORDS: &str = "address amount area category code comment contact cost count date department \
    description detail email forename id item location name no note number path phone postcode price purpose \
    quantity reason ref reference region role site status supplier surname tag team title type value ward zone";
/// These are headings only by themselves: `High Street` is a value.
const LONE_HEADING_WORDS: &str = "holder officer owner remark road service street uprn";
const EXPORT_VERBS: &str = "created exported extracted generated printed produced run";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|own| own.eq_ignore_ascii_case(word))
}

pub(super) fn is_heading_word(cell: &str) -> bool {
    let mut words = cell.rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let Some(last) = words.next() else { return false };
    let is_answer = last.eq_ignore_ascii_case("no") && words.next().is_none();
    let singular = last.strip_suffix(['s', 'S']).unwrap_or(last);
    let is_lone_heading = last == cell && is_among(LONE_HEADING_WORDS, singular);
    cell.len() <= 40
        && !is_answer
        && (is_among(HEADING_WORDS, last) || is_among(HEADING_WORDS, singular) || is_lone_heading)
}

pub(super) fn is_export_label(cell: &str) -> bool {
    cell.split(' ').take(2).any(|word| is_among(EXPORT_VERBS, word))
}

/// What a cell looks like.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Words,
    Number,
    Moment,
    Code,
    Email,
}

impl Sort {
    const ALL: [Self; 5] = [Self::Words, Self::Number, Self::Moment, Self::Code, Self::Email];

    /// `None` for an empty cell and for what people type in place of a value.
    pub(super) fn of(cell: &str) -> Option<Self> {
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

    /// The sort of most of a column's cells.
    fn usual(column: &[&str]) -> Option<Self> {
        let sorts: Vec<Self> = column.iter().copied().filter_map(Self::of).collect();
        Self::ALL
            .into_iter()
            .find(|&sort| sorts.iter().filter(|&&other| other == sort).count() * 2 > sorts.len())
    }
}

/// `WD22CD` is letters, digits, letters; `E05009367` is not.
fn pattern(code: &str) -> Vec<(bool, bool)> {
    let mut runs: Vec<_> = code.chars().map(|c| (c.is_alphabetic(), c.is_numeric())).collect();
    runs.dedup();
    runs
}

fn is_year(cell: &str) -> bool {
    cell.parse().is_ok_and(|year: u16| (1900..2100).contains(&year))
}

#[derive(Clone, Copy, Default)]
pub(super) struct Contrast {
    /// Cells such as a word above numbers.
    pub unlike: usize,
    /// Cells such as a number above numbers, or a word that comes again.
    pub alike: usize,
    /// Whether much of the row is worded as headings are, and its columns are not.
    pub named: bool,
}

impl Contrast {
    pub(super) fn of(row: &SampleRow, below: &[SampleRow]) -> Self {
        let below: Vec<&SampleRow> =
            below.iter().filter(|other| other.cells != row.cells).take(ROWS_COMPARED).collect();
        let numbered = row.has_numbered_headings();
        let (mut contrast, mut named) = (Self::default(), 0);
        for (position, cell) in row.cells.iter().enumerate() {
            let Some(sort) = Sort::of(cell) else { continue };
            let column: Vec<&str> = below
                .iter()
                .filter_map(|other| other.cells.get(position))
                .map(String::as_str)
                .collect();
            let mostly = |test: fn(&str) -> bool| {
                column.iter().filter(|other| test(other)).count() * 2 > column.len()
            };
            named += usize::from(is_heading_word(cell) && !mostly(is_heading_word));
            match (sort, Sort::usual(&column)) {
                (Sort::Number, _) if is_year(cell) && !mostly(is_year) => {
                    contrast.unlike += usize::from(numbered)
                }
                (Sort::Number, _) if numbered && !is_year(cell) => {}
                (Sort::Number, _)
                    if cell.ends_with('%') && !mostly(|other| other.ends_with('%')) => {}
                (Sort::Words, Some(Sort::Words) | None) => {
                    contrast.alike += usize::from(column.contains(&cell.as_str()))
                }
                (Sort::Code, _) => {
                    contrast.alike +=
                        usize::from(column.iter().any(|other| pattern(other) == pattern(cell)))
                }
                (Sort::Number | Sort::Email, None) => contrast.alike += 1,
                (_, Some(usual)) if usual == sort => contrast.alike += 1,
                (Sort::Words, Some(_)) | (Sort::Moment, Some(Sort::Number)) => contrast.unlike += 1,
                _ => {}
            }
        }
        Self { named: named >= 2 && named * 3 >= row.filled, ..contrast }
    }

    pub(super) fn says_header(self) -> bool {
        self.unlike + 2 * usize::from(self.named) > self.alike
    }

    pub(super) fn says_data(self) -> bool {
        self.alike > 0 && !self.says_header()
    }
}
