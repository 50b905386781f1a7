//! What the settings ask of the typed view.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{MomentForm, Type};

/// Which columns the scan profiles for the typed view.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Typing {
    pub detect: bool,
    pub declared: BTreeMap<String, Declared>,
}

impl Typing {
    pub(crate) fn is_wanted(&self) -> bool {
        self.detect || !self.declared.is_empty()
    }
}

/// A type from `_columns.csv`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Declared {
    pub of: Type,
    /// Empty when no format is given.
    pub forms: Vec<MomentForm>,
}

impl Declared {
    pub(crate) fn upload_time() -> Self {
        Self {
            of: Type::Timestamp,
            forms: MomentForm::new("yyyy-MM-dd'T'HH:mm:ss'Z'").into_iter().collect(),
        }
    }
}
