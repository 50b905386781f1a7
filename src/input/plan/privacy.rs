//! The masks of a folder, as far as they bear on reading one file.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::input::cells::Header;
use crate::naming::{column_name, heading_key, spelling};

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Privacy {
    pub masked: BTreeSet<String>,
    /// The columns that `_columns.csv` has a row for.
    pub listed: BTreeSet<String>,
    /// Whether the file is known to be in a table, so that its figures may be kept.
    pub is_admitted: bool,
}

impl Privacy {
    /// Whether the column at `at` may be masked. `holders` are the headings that could hold a masked field.
    pub(in crate::input) fn may_cover(
        &self,
        header: &Header,
        at: usize,
        holders: &BTreeMap<String, String>,
    ) -> bool {
        if !self.is_on() {
            return false;
        }
        let heading = heading_key(&header.headings[at]);
        // The settings may call it by its SQL name, before any table has given it that.
        let sql_name = column_name(&header.headings[at], at);
        let spellings = [&header.names[at], &heading, &sql_name].map(|name| spelling(name));
        self.masked.iter().any(|name| spellings.contains(&spelling(name)))
            || holders.contains_key(&heading)
    }

    pub(crate) fn is_on(&self) -> bool {
        !self.masked.is_empty()
    }
}
