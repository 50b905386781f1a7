//! The marks that go between the parts of a number or a date.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub(crate) enum DecimalMark {
    #[default]
    Point,
    Comma,
}

impl DecimalMark {
    #[inline(always)]
    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }

    /// The one that then sets off thousands.
    #[inline(always)]
    pub(super) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

/// A space of any width, but no line break.
#[inline(always)]
pub(super) fn is_space(character: char) -> bool {
    character.is_whitespace()
        && !matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}
