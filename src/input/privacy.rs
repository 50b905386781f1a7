//! The masks of a folder, as far as they bear on reading one file.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Header;
use crate::naming::{normalise, spelling};

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Privacy {
    pub masked: BTreeSet<String>,
    /// The columns that `_columns.csv` has a row for.
    pub listed: BTreeSet<String>,
}

impl Privacy {
    /// Whether the column at `at` may be masked. `holders` are the headings that could hold a masked field.
    pub(super) fn may_cover(
        &self,
        header: &Header,
        at: usize,
        holders: &BTreeMap<String, String>,
    ) -> bool {
        if !self.is_on() {
            return false;
        }
        let heading = normalise(&header.headings[at]);
        let own = [spelling(&header.names[at]), spelling(&heading)];
        self.masked.iter().any(|name| own.contains(&spelling(name)))
            || holders.contains_key(&heading)
    }

    pub(crate) fn is_on(&self) -> bool {
        !self.masked.is_empty()
    }
}
