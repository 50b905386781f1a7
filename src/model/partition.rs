//! The partitions of a table. Each reads one folder of its table's generation.

use serde::{Deserialize, Serialize};

use super::Table;
use crate::digest::{digest, to_json};

/// Glue takes no empty value. This one reads as NULL.
const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Partition {
    pub values: Vec<String>,
    pub location: String,
}

impl Partition {
    pub(crate) fn value(captured: &str) -> String {
        (if captured.is_empty() { NO_VALUE } else { captured }).to_owned()
    }

    /// A value may hold any character, and a location may not.
    pub(crate) fn folder_for(values: &[String]) -> String {
        if values.is_empty() { String::new() } else { format!("p-{}/", digest(values, 20)) }
    }
}

/// One request to the catalog.
#[derive(Clone, Debug)]
pub(crate) enum PartitionWrite {
    Create(Vec<Partition>),
    Update(Vec<Partition>),
    Delete(Vec<Partition>),
}

impl PartitionWrite {
    /// Glue's limit for one request.
    pub(crate) const DELETIONS: usize = 25;

    /// How many go in any other request. Each repeats the table's columns, and a large request is
    /// the likeliest to time out.
    pub(crate) fn batch_size(table: &Table) -> usize {
        const MOST: usize = 100;
        const BYTES: usize = 400_000;
        (BYTES / to_json(&table.columns).len()).clamp(1, MOST)
    }

    pub(crate) fn partitions(&self) -> &[Partition] {
        match self {
            Self::Create(all) | Self::Update(all) | Self::Delete(all) => all,
        }
    }

    /// For a catalog that keeps its own list. False if the list is not as the write expects.
    pub(crate) fn apply_to(&self, stored: &mut Vec<Partition>) -> bool {
        for partition in self.partitions() {
            match (self, stored.binary_search_by(|other| other.values.cmp(&partition.values))) {
                (Self::Create(_), Err(at)) => stored.insert(at, partition.clone()),
                (Self::Update(_), Ok(at)) => stored[at] = partition.clone(),
                (Self::Delete(_), found) => drop(found.map(|at| stored.remove(at))),
                _ => return false,
            }
        }
        true
    }
}
