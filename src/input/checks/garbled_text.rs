//! Text that was saved in one encoding and read in another.

use encoding_rs::WINDOWS_1252;
use memchr::memchr2_iter;

use super::interface::{Check, CheckContext, DataRow, FileSummary, FinalShape, Outcome, RowCheck};
use crate::input::cells::{Names, Row};
use crate::problem::{At, Cure, Problems, kinds};

pub(super) const CHECK: Check = Check { kinds: KINDS, start };

kinds! {
    GARBLED_TEXT: Doubt(Safe), "{At}: garbled text in {column}, such as Â£ in place of £.",
        "The file was saved in one encoding and read in another. Export it again from its source \
         as CSV UTF-8. If it looks right in Notepad, put encoding = \"utf-8\" in _table.toml.";
    SAVED_AS_UTF_8: Doubt(Safe),
        "It seems to be UTF-8, but was read in the encoding that the settings give, which would \
        garble its accents and signs.",
        "Put encoding = \"utf-8\" in _table.toml, or save it from Excel as CSV UTF-8.";
}

struct GarbledText {
    problems: Problems,
    names: Names,
    /// The place of the first column that has any.
    column: Option<usize>,
    /// Whether it may be our own reading that garbles it.
    may_be_utf_8: bool,
}

fn start<'a>(context: &CheckContext<'a, '_>) -> Option<Box<dyn RowCheck + 'a>> {
    let may_be_utf_8 =
        context.delimiter.is_some() && context.plan.rows.encoding != encoding_rs::UTF_8;
    Some(Box::new(GarbledText {
        problems: Problems::default(),
        names: context.header.names.clone(),
        column: None,
        may_be_utf_8,
    }))
}

impl GarbledText {
    #[inline]
    fn look(&mut self, row: &Row, at: At) {
        if may_be_garbled(row.raw.as_bytes())
            && let Some(column) =
                row.cells().position(|cell| is_garbled(without_a_cut_end(cell, at)))
        {
            self.column.get_or_insert(column);
            self.problems.note(&GARBLED_TEXT, at);
        }
    }
}

impl RowCheck for GarbledText {
    fn header(&mut self, row: &Row) {
        self.look(row, At::Line(row.line));
    }

    fn look_ahead(&mut self, text: &[u8]) -> bool {
        may_be_garbled(text)
    }

    fn row(&mut self, data: &DataRow) {
        self.look(data.row, data.at);
    }

    fn finish(self: Box<Self>, _: &FinalShape, _: &mut FileSummary) -> Outcome {
        let name = self
            .column
            .and_then(|at| self.names.iter().nth(at))
            .map_or("a heading", String::as_str);
        let cure = self.may_be_utf_8.then(|| Cure::Encoding("utf-8".to_owned()));
        Outcome::of(
            self.problems
                .0
                .into_iter()
                .map(|problem| problem.in_column(name).cured_by(cure.clone())),
        )
    }
}

/// Programs cut a record's text to length, even inside a character.
fn without_a_cut_end(cell: &str, at: At) -> &str {
    match at {
        At::Record(_) => cell.strip_suffix('\u{fffd}').unwrap_or(cell),
        At::Line(_) => cell,
    }
}

/// What can follow a word's last letter in real text.
const AFTER_A_WORD: &str = "’‘”“»«›‹…–—®™°²³¹·\u{a0}";

/// A quick test for a long text. What it passes over is never garbled.
fn may_be_garbled(bytes: &[u8]) -> bool {
    memchr2_iter(0xC3, 0xEF, bytes).any(|at| bytes.get(at + 2).is_some_and(|next| !next.is_ascii()))
}

/// Whether `text` has the sign for a lost character, or UTF-8 that was once read as Windows-1252.
/// Turned back into those bytes, such text is valid UTF-8, which real text seldom is.
fn is_garbled(text: &str) -> bool {
    let bytes = WINDOWS_1252.encode(text).0;
    text.contains('\u{fffd}')
        || bytes.utf8_chunks().any(|chunk| has_a_hidden_character(chunk.valid()))
}

fn has_a_hidden_character(restored: &str) -> bool {
    restored.char_indices().filter(|(_, letter)| !letter.is_ascii()).any(|(at, letter)| {
        let before = restored[..at].chars().next_back().unwrap_or(' ');
        let after = restored[at + letter.len_utf8()..].chars().next().unwrap_or(' ');
        letter <= 'ÿ' || !after.is_ascii() || !may_be_chance(before, letter, after)
    })
}

/// `CAFÉ’S` and `“UMEÅ”` make one character of UTF-8 each, but not one that belongs where it is.
fn may_be_chance(before: char, decoded: char, after: char) -> bool {
    let mut buffer = [0; 4];
    let later_bytes = &decoded.encode_utf8(&mut buffer).as_bytes()[1..];
    let shown = WINDOWS_1252.decode_without_bom_handling(later_bytes).0;
    let ends_a_word =
        !after.is_lowercase() && shown.chars().all(|sign| AFTER_A_WORD.contains(sign));
    let suits_latin_text = matches!(decoded, 'Ā'..='\u{24f}' | '\u{1e00}'..='\u{2bff}' | '\u{feff}' | '\u{fffd}' | '\u{1f000}'..);
    let is_among_latin = before.is_ascii_alphanumeric() || after.is_ascii_alphanumeric();
    ends_a_word || (is_among_latin && !suits_latin_text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf_8_read_as_windows_1252_is_found_in_any_script() {
        for text in
            ["£5", "Ștefan", "Nguyễn", "Łukasz", "Иван", "محمد", "王", "Ελένη", "it’s", "ok 👍"]
        {
            let garbled = WINDOWS_1252.decode_without_bom_handling(text.as_bytes()).0;
            assert!(may_be_garbled(garbled.as_bytes()) && is_garbled(&garbled), "{garbled}");
            assert!(!is_garbled(text), "{text}");
        }
    }

    #[test]
    fn accents_beside_signs_are_not_garbled() {
        for text in
            ["CAFÉ’S", "“UMEÅ”", "„Fuß“", "«\u{a0}été\u{a0}»", "2×£5", "PROHLÍŽEČ", "NESCAFÉ®"]
        {
            assert!(!is_garbled(text), "{text}");
        }
    }
}
