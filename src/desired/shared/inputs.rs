//! What is known about a folder beyond its listings.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::markers_seen::MarkersSeen;
use crate::input::{Comparison, PartVerdict};
use crate::model::problems::left_out::{TABLE_NAME_TAKEN, TABLE_REFUSED};
use crate::model::{FolderSnapshot, LastResult, LoadLog, StoredSchema, Table};
use crate::output::LatestOfFile;
use crate::problem::Problem;
use crate::settings::Settings;

pub(crate) struct Findings<'a> {
    /// By key, for each file that `to_read` names.
    pub verdicts: HashMap<&'a str, &'a [PartVerdict]>,
    /// How each file stood after the last finished pass, by its id.
    pub last_results: &'a BTreeMap<String, LastResult>,
    pub markers_seen: &'a MarkersSeen,
    pub loads: &'a LoadLog,
    /// By the id of their pair.
    pub comparisons: &'a HashMap<String, Comparison>,
    /// By the id of the request for them, the first values of each of its columns.
    pub samples: &'a HashMap<String, Vec<Vec<String>>>,
    /// By the id of the request for them, what each file gives a view of the latest rows.
    pub tallies: &'a HashMap<String, Vec<LatestOfFile>>,
    /// Tables that the catalog refused, with its reason.
    pub refused: &'a BTreeMap<String, String>,
    /// Seconds since 1970.
    pub now: i64,
}

/// All that the stages go by.
#[derive(Clone, Copy)]
pub(in crate::desired) struct Inputs<'a> {
    pub snapshot: &'a FolderSnapshot,
    pub settings: &'a Settings,
    pub findings: &'a Findings<'a>,
}

impl<'a> Inputs<'a> {
    /// The table called `name` as it is now, if it holds rows as text.
    pub(in crate::desired) fn existing_table(&self, name: &str) -> Option<&'a Table> {
        self.snapshot.table(name).filter(|table| table.is_text_table())
    }

    /// The schema that `table` has stored, with its columns listed by their identities.
    pub(in crate::desired) fn stored_schema(&self, table: &Table) -> Option<StoredSchema> {
        Some(StoredSchema::of(table)?.with_ids(self.settings.sql_names.get(&table.name)))
    }

    /// Whether this folder may have a table or view called `name`.
    pub(in crate::desired) fn check_available(&self, name: &str) -> Result<(), Problem> {
        let snapshot = self.snapshot;
        match (snapshot.table(name), self.findings.refused.get(name)) {
            (Some(table), _) if !snapshot.owns(table) => {
                let by = table.owner(&snapshot.folder.table_name());
                let by = by.map(|by| by.strip_prefix(&snapshot.bucket).unwrap_or(&by).to_owned());
                let owner = by.map_or("a table that this service did not make".into(), |by| {
                    format!("the folder {by}")
                });
                Err(TABLE_NAME_TAKEN.with("table", name).with("owner", owner))
            }
            (_, Some(detail)) => Err(TABLE_REFUSED.with("detail", detail)),
            _ => Ok(()),
        }
    }
}
