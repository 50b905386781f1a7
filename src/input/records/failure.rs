//! Why a file of records is rejected, and where in it.

use std::fmt;

use crate::input::FileError;

/// Lists and objects may be nested this deep.
pub(super) const MAX_DEPTH: usize = 64;

pub(super) const CUT_SHORT: &str = "it is cut short";
pub(super) const TOO_DEEP: &str = "64 levels of nesting";
pub(super) const TOO_LONG: &str = "8 MiB for one record";
pub(super) const TOO_WIDE: &str = "1,500 different keys";

#[derive(Clone, Copy)]
pub(super) enum At {
    Line(u64),
    Record(u64),
}

impl fmt::Display for At {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Line(line) => write!(out, "line {line}"),
            Self::Record(record) => write!(out, "record {record}"),
        }
    }
}

impl At {
    /// `cause` must hold no text from the file.
    pub(super) fn damaged(self, cause: &str) -> FileError {
        FileError::RecordsDamaged { place: self.to_string(), cause: cause.to_owned() }
    }

    pub(super) fn over(self, limit: &str) -> FileError {
        FileError::RecordsOverLimit { place: self.to_string(), limit: limit.to_owned() }
    }
}
