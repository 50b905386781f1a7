//! What the settings ask of the typed table.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{DateOrder, DecimalMark, MomentFormat, Type};

/// Which columns the scan profiles for the typed table.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Typing {
    pub detect: bool,
    pub declared: BTreeMap<String, Declared>,
    /// `None` means a point, unless the file suggests otherwise.
    pub decimal: Option<DecimalMark>,
    /// The order of day and month, where it is set for this file alone.
    pub dates: Option<DateOrder>,
    /// The column that `latest_by` compares.
    pub ordering: Option<String>,
}

impl Typing {
    pub(crate) fn mark(&self) -> DecimalMark {
        self.decimal.unwrap_or_default()
    }

    pub(crate) fn has_decimal_commas(&self) -> bool {
        self.decimal == Some(DecimalMark::Comma)
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.detect || !self.declared.is_empty()
    }

    pub(crate) fn needs_profiles(&self) -> bool {
        self.is_wanted() || self.ordering.is_some()
    }

    pub(crate) fn profiles(&self, name: &String) -> bool {
        self.detect || self.declared.contains_key(name) || self.ordering.as_ref() == Some(name)
    }
}

/// A type from `_columns.csv`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Declared {
    pub of: Type,
    pub format: Option<MomentFormat>,
}
