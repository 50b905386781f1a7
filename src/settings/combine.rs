//! How a folder's files make one table.

use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Combine {
    /// Every file's rows count.
    Append {
        allows_overlap: bool,
    },
    /// Only the latest snapshot counts. `latest_by` takes the place of the upload's time.
    Replace {
        latest_by: Option<String>,
    },
    Upsert(Upsert),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Upsert {
    pub key: Vec<String>,
    /// The column that says which row is the latest, in place of the upload's time.
    pub latest_by: Option<String>,
    /// Each of these columns must have one of its values for a row to mean a deletion.
    pub delete_when: BTreeMap<String, Vec<String>>,
}

impl Default for Combine {
    fn default() -> Self {
        Self::Append { allows_overlap: false }
    }
}

impl Combine {
    pub(crate) fn replaces(&self) -> bool {
        matches!(self, Self::Replace { .. })
    }

    pub(crate) fn upsert(&self) -> Option<&Upsert> {
        if let Self::Upsert(upsert) = self { Some(upsert) } else { None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Update {
    #[default]
    Append,
    Replace,
    Upsert,
}

/// The keys as they are written, which need not go together.
#[derive(Default)]
pub(super) struct CombineKeys {
    pub update: Update,
    pub key: Vec<String>,
    pub latest_by: Option<String>,
    pub delete_when: BTreeMap<String, Vec<String>>,
    pub allows_overlap: bool,
}

impl CombineKeys {
    /// Leaves out the keys that do not apply, and gives each column its name after `rename`.
    pub(super) fn into_combine(self, rename: &BTreeMap<String, String>) -> Combine {
        let latest_by = self.latest_by.map(|name| renamed(name, rename));
        match self.update {
            Update::Append => Combine::Append { allows_overlap: self.allows_overlap },
            Update::Replace => Combine::Replace { latest_by },
            Update::Upsert => Combine::Upsert(Upsert {
                key: self.key.into_iter().map(|name| renamed(name, rename)).collect(),
                latest_by,
                delete_when: self
                    .delete_when
                    .into_iter()
                    .map(|(name, values)| (renamed(name, rename), values))
                    .collect(),
            }),
        }
    }
}

fn renamed(name: String, rename: &BTreeMap<String, String>) -> String {
    rename.get(&name).cloned().unwrap_or(name)
}
