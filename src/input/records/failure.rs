//! Why a file of records is rejected, and where in it.

use crate::digest::to_json;
use crate::input::rejections::{
    NO_SUCH_RECORDS, RECORDS_DAMAGED, RECORDS_OVER_LIMIT, SEVERAL_LISTS,
};
use crate::naming::listed;
use crate::problem::{At, Problem};

/// Lists and objects may be nested this deep.
pub(super) const MAX_DEPTH: usize = 64;

pub(super) const CUT_SHORT: &str = "it is cut short";
pub(super) const TOO_DEEP: &str = "64 levels of nesting";
pub(super) const TOO_LONG: &str = "8 MiB for one record";
pub(super) const TOO_WIDE: &str = "1,500 different keys";

impl At {
    /// `cause` must hold no text from the file.
    pub(in crate::input::records) fn damaged(self, cause: &str) -> Problem {
        RECORDS_DAMAGED.at(self).with("cause", cause)
    }

    pub(in crate::input::records) fn over(self, limit: &str) -> Problem {
        RECORDS_OVER_LIMIT.at(self).with("limit", limit)
    }
}

pub(super) fn several_lists(found: &[String]) -> Problem {
    SEVERAL_LISTS.with("lists", listed(found)).with("first", to_json(&found.first()))
}

pub(super) fn no_such_records(wanted: &str, found: &[String]) -> Problem {
    let lists = if found.is_empty() { "no list of records".to_owned() } else { listed(found) };
    NO_SUCH_RECORDS.with("wanted", wanted).with("lists", lists)
}
