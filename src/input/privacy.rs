//! The masks of a folder, as far as they bear on reading one file.

use std::collections::BTreeSet;

use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Privacy {
    pub masked: BTreeSet<String>,
    /// The columns that `_columns.csv` has a row for.
    pub listed: BTreeSet<String>,
}

impl Privacy {
    pub(crate) fn is_on(&self) -> bool {
        !self.masked.is_empty()
    }
}
