//! What a plan is made of.

use std::collections::BTreeMap;

use crate::desired::MirrorFile;
use crate::model::{PartitionWrite, StoredSchema, Table};
use crate::naming::Object;

#[derive(Debug)]
pub(crate) struct CopyWrite {
    pub key: String,
    /// The ETag that is being replaced.
    pub replaces: Option<String>,
    /// An object that already has the contents, and need only be copied.
    pub same_as: Option<Object>,
    pub copy: MirrorFile,
}

#[derive(Debug)]
pub(crate) enum TableWrite {
    Create(Table),
    Update { before: Box<Table>, after: Table },
    Delete(Table),
}

impl TableWrite {
    pub(crate) fn table(&self) -> &Table {
        match self {
            Self::Create(table) | Self::Update { after: table, .. } | Self::Delete(table) => table,
        }
    }

    /// What the write changes, without naming a column: a missing header would make that a cell
    /// value.
    pub(crate) fn summary(&self) -> String {
        match self {
            Self::Create(table) => format!("it has {} columns", table.columns.len()),
            Self::Delete(_) => "no file or setting calls for it any more".to_owned(),
            Self::Update { before, after } if before.column_names() != after.column_names() => {
                "its columns changed".to_owned()
            }
            Self::Update { before, after } if before.storage.location != after.storage.location => {
                format!("it now reads {}", after.storage.location)
            }
            Self::Update { .. } => "its files or details changed".to_owned(),
        }
    }

    /// Whether acting on a stale listing would lose something that a later pass could not bring
    /// back.
    pub(crate) fn is_risky(&self) -> bool {
        match self {
            Self::Create(_) => false,
            Self::Delete(_) => true,
            Self::Update { before, after } => {
                let (before, after) =
                    (StoredSchema::inferred(before), StoredSchema::inferred(after));
                before.header != after.header
                    || !before.masked.is_subset(&after.masked)
                    || !after.hashed.is_subset(&before.hashed)
            }
        }
    }
}

/// In the order in which they are to be done.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// What does not belong in a prefix that a table reads. It goes first, or a renamed file's rows
    /// would show twice.
    pub strays: Vec<Object>,
    /// Before the tables, which must never point at a mirror that is still filling.
    pub copies: Vec<CopyWrite>,
    pub tables: Vec<TableWrite>,
    pub partitions: Vec<(Table, Vec<PartitionWrite>)>,
    /// What no table needs once the tables are written.
    pub leftovers: Vec<Object>,
    /// Since when each prefix that is being kept has had no table.
    pub retired: BTreeMap<String, i64>,
    /// Copies whose fingerprints are not on record. Once they have been fetched, plan again.
    pub unknown: Vec<Object>,
}

impl Plan {
    pub(crate) fn is_empty(&self) -> bool {
        self.copies.is_empty()
            && self.strays.is_empty()
            && self.tables.is_empty()
            && self.partitions.is_empty()
            && self.leftovers.is_empty()
    }
}
