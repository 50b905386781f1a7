//! The kinds of problem. Each module declares those that it finds, with [`kinds!`].

use serde::{Deserialize, Serialize};

/// What a problem does to its file or folder. The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Effect {
    /// The folder cannot be brought in step until this is mended.
    Blocked,
    /// The file gives no rows, because it is unclear or does not fit.
    Rejected,
    /// The file gives no rows, because it is not ours to read. Nobody asked for that.
    Ignored,
    /// The rows are in the table, but a sum may be wrong.
    Doubt(UnderMasks),
    /// It was a doubt, but the uploader has said that the file is right.
    Checked,
    /// The file gives no rows until its batch ends.
    Waiting,
    /// The file gives no rows, as the settings ask.
    AsAsked,
    /// Athena would misread the upload, so it reads a copy.
    Repair,
    /// It changes no answer.
    Note(UnderMasks),
}

/// A mask only hides a value that is in the right column, so each kind that leaves its file's rows
/// in the table must say whether they may stay there in a folder with masks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum UnderMasks {
    Safe,
    /// A value may be in the wrong column, so the file is rejected.
    Unsafe,
}

impl Effect {
    /// Whether it turns the page red.
    pub(crate) fn needs_attention(self) -> bool {
        matches!(self, Self::Blocked | Self::Rejected | Self::Ignored | Self::Doubt(_))
    }

    pub(crate) fn is_unsafe_under_masks(self) -> bool {
        matches!(self, Self::Doubt(UnderMasks::Unsafe) | Self::Note(UnderMasks::Unsafe))
    }
}

/// In its two texts, `{line}` and `{Line}` are the problem's place, `{At}` is that place with the
/// number of rows, `{column}` is its column, and any other name in braces is one of its facts.
#[derive(Debug)]
pub(crate) struct Kind {
    /// In lowercase this is the code, which programs rely on.
    pub name: &'static str,
    pub effect: Effect,
    /// What is wrong. The status tables show this alone.
    pub cause: &'static str,
    /// What to do about it. It must not say whether the file is in the table, since a trial or a
    /// mask can change that.
    pub advice: &'static str,
}

impl Kind {
    pub(crate) fn code(&self) -> String {
        self.name.to_ascii_lowercase()
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Declares each `NAME: effect, cause, advice;` as a static, and `KINDS` as the list of them.
macro_rules! kinds {
    ($($name:ident: $effect:expr, $cause:literal, $advice:literal;)*) => {
        $(pub(crate) static $name: $crate::problem::Kind = {
            #[allow(unused_imports)]
            use $crate::problem::{Effect::*, UnderMasks::*};
            let name = stringify!($name);
            $crate::problem::Kind { name, effect: $effect, cause: $cause, advice: $advice }
        };)*

        #[allow(dead_code, reason = "only the tests list the kinds that are never stored")]
        pub(crate) static KINDS: &[&$crate::problem::Kind] = &[$(&$name),*];
    };
}

pub(crate) use kinds;
