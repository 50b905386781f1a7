//! Cells that were ruined before they were uploaded.

use memchr::memchr_iter;

use crate::types::{NumberForm, Value};

/// What Windows-1252 shows for the bytes from 0x80 to 0x9F. The rest of a garbled character is from
/// 0xA0 to 0xBF.
const WINDOWS_SIGNS: &str = "€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ";

/// Excel switches to this form at twelve digits.
pub(super) fn is_ruined_number(cell: &str, value: &Value) -> bool {
    let Some(number) = value.number() else { return false };
    number.has(NumberForm::EXPONENT) && number.to_f64().abs() >= 1e11 && cell.contains("E+")
}

/// A quick test for a long text. What it passes over is never garbled.
pub(super) fn may_be_garbled(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr_iter(0xC3, bytes).any(|at| bytes.get(at + 2).is_some_and(|next| !next.is_ascii()))
        || memchr_iter(0xEF, bytes).any(|at| bytes[at..].starts_with("\u{fffd}".as_bytes()))
}

/// Whether `text` has UTF-8 that was once read as Windows-1252, such as `Â£`, or the sign for a
/// lost character.
pub(super) fn is_garbled(text: &str) -> bool {
    text.char_indices().any(|(at, first)| {
        let mut after = text[at..].chars().skip(1).take_while(|&next| could_continue(next));
        match first {
            '\u{fffd}' => true,
            'Â' | 'Ã' => after.next().is_some(),
            // These end words in real text too, and may then be followed by a closing quote.
            'Ä' | 'Å' | 'Ð' | 'Î' => {
                after.next().is_some_and(|next| !"’”“»…–—\u{a0}".contains(next))
            }
            'â' | 'ï' | 'ð' => after.nth(1).is_some(),
            _ => false,
        }
    })
}

fn could_continue(character: char) -> bool {
    ('\u{80}'..='\u{bf}').contains(&character) || WINDOWS_SIGNS.contains(character)
}
