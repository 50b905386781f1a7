//! Text that was saved in one encoding and read in another.

use memchr::memchr2_iter;

use super::interface::{Check, CheckContext, DataRow, FinalShape, Findings, RowCheck};
use crate::input::Row;
use crate::problem::{At, Cure, Problems, kinds};

pub(super) const CHECK: Check = Check { kinds: KINDS, start };

kinds! {
    GARBLED_TEXT: Doubt(Safe), "{At}: garbled text, such as Â£ in place of £.",
        "The file was saved in one encoding and read in another. Export it again from its source \
         as CSV UTF-8. If it looks right in Notepad, put encoding = \"utf-8\" in _table.toml.";
}

struct GarbledText {
    problems: Problems,
    /// Whether it may be our own reading that garbles it.
    may_be_utf_8: bool,
}

fn start<'a>(context: &CheckContext<'a, '_>) -> Option<Box<dyn RowCheck + 'a>> {
    let may_be_utf_8 =
        context.delimiter.is_some() && context.options.encoding != encoding_rs::UTF_8;
    Some(Box::new(GarbledText { problems: Problems::default(), may_be_utf_8 }))
}

impl GarbledText {
    #[inline]
    fn look(&mut self, row: &Row, at: At) {
        if may_be_garbled(row.raw.as_bytes()) && row.cells().any(is_garbled) {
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

    fn finish(self: Box<Self>, _: &FinalShape, found: &mut Findings) {
        let cure = self.may_be_utf_8.then(|| Cure::Encoding("utf-8".to_owned()));
        found.problems.extend(self.problems.0.into_iter().map(|own| own.cured_by(cure.clone())));
    }
}

/// What Windows-1252 shows for the bytes from 0x80 to 0x9F. The rest of a garbled character is from
/// 0xA0 to 0xBF.
const WINDOWS_SIGNS: &str = "€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ";

/// A quick test for a long text. What it passes over is never garbled.
fn may_be_garbled(bytes: &[u8]) -> bool {
    memchr2_iter(0xC3, 0xEF, bytes).any(|at| bytes.get(at + 2).is_some_and(|next| !next.is_ascii()))
}

/// Whether `text` has UTF-8 that was once read as Windows-1252, such as `Â£`, or the sign for a
/// lost character.
fn is_garbled(text: &str) -> bool {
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
