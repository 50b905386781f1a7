//! Compares what is there with what should be.

use std::collections::{BTreeMap, BTreeSet};

use super::partitions::plan_partitions;
use super::{CopyWrite, Plan, TableWrite};
use crate::desired::{CopySource, DesiredFolder, Location, MirrorFile};
use crate::model::{
    FolderSnapshot, Generation, Lineage, PLACEHOLDER, Table, upload_id, upload_id_of,
};
use crate::naming::Object;

/// How long a prefix that its table has left is kept for queries that are still running.
const GRACE_SECONDS: i64 = 30 * 60;

/// What earlier passes noted about the mirror.
pub(crate) trait MirrorRecord {
    fn fingerprint(&self, object: &Object) -> Option<&str>;
    /// Since when no table has read `generation`.
    fn retired_at(&self, generation: &Generation) -> Option<i64>;
}

/// A generation's objects, by name.
type Contents<'a> = BTreeMap<&'a str, &'a Object>;

struct Planner<'a> {
    snapshot: &'a FolderSnapshot,
    record: &'a dyn MirrorRecord,
    /// The generations that no table has been found to need so far.
    unclaimed: BTreeMap<Generation, Contents<'a>>,
    plan: Plan,
}

pub(crate) fn plan(
    snapshot: &FolderSnapshot,
    desired: &DesiredFolder,
    record: &dyn MirrorRecord,
    now: i64,
) -> Plan {
    let mut planner =
        Planner { snapshot, record, unclaimed: BTreeMap::new(), plan: Plan::default() };
    for (generation, name, object) in snapshot.copies() {
        planner.unclaimed.entry(generation).or_default().insert(name, object);
    }
    let mut wanted = Vec::new();
    for table in &desired.tables {
        for (definition, location) in table.with_typed() {
            let mut definition = definition.clone();
            definition.storage.location = match location {
                Location::Folder => snapshot.location(),
                Location::Mirror(lineage, copies) => {
                    planner.fill_mirror(&definition, lineage, copies)
                }
            };
            let writes = plan_partitions(&mut definition, location, table, snapshot);
            planner
                .plan
                .partitions
                .extend((!writes.is_empty()).then(|| (definition.clone(), writes)));
            wanted.push(definition);
        }
        wanted.extend(table.views.iter().cloned());
    }
    planner.write_tables(wanted);
    planner.retire_unclaimed(desired, now);
    planner.plan
}

impl Planner<'_> {
    /// Gives the location that the table is to read.
    fn fill_mirror(&mut self, table: &Table, lineage: &Lineage, copies: &[MirrorFile]) -> String {
        let current =
            self.snapshot.generation_of(table).filter(|current| current.lineage() == *lineage);
        let generation = current.unwrap_or_else(|| {
            lineage.generation_after(table.version.as_deref(), &self.snapshot.folder)
        });
        let prefix = generation.prefix(&self.snapshot.folder);
        let mut present = self.unclaimed.remove(&generation).unwrap_or_default();
        let placeholder = [MirrorFile::placeholder()];
        for copy in if copies.is_empty() { &placeholder } else { copies } {
            let there = present.remove(copy.name.as_str());
            match there.map(|object| (object, self.record.fingerprint(object))) {
                Some(_) if matches!(copy.source, CopySource::Kept | CopySource::Nothing) => {
                    continue;
                }
                Some((object, Some(found))) if found == copy.fingerprint && !object.archived => {
                    continue;
                }
                Some((object, None)) => self.plan.unknown.push(object.clone()),
                _ => {}
            }
            let replaces = there.map(|object| object.etag.clone());
            self.plan.copies.push(CopyWrite {
                key: format!("{prefix}{}", copy.name),
                replaces,
                copy: copy.clone(),
            });
        }
        present.remove(PLACEHOLDER);
        self.plan.strays.extend(present.into_values().cloned());
        format!("{}{prefix}", self.snapshot.bucket)
    }

    fn write_tables(&mut self, wanted: Vec<Table>) {
        let own = self.snapshot.own_tables_and_views();
        let mut unwanted: BTreeMap<&str, &Table> =
            own.map(|table| (table.name.as_str(), table)).collect();
        let writes = &mut self.plan.tables;
        for table in wanted {
            match unwanted.remove(table.name.as_str()) {
                Some(before)
                    if before.is_view() != table.is_view()
                        || before.is_typed_table() != table.is_typed_table() =>
                {
                    writes.extend([TableWrite::Delete(before.clone()), TableWrite::Create(table)]);
                }
                Some(before) if *before == table => {}
                Some(before) => writes
                    .push(TableWrite::Update { before: Box::new(before.clone()), after: table }),
                None => writes.push(TableWrite::Create(table)),
            }
        }
        // In reverse, so that views go before their tables.
        writes.extend(unwanted.into_values().rev().cloned().map(TableWrite::Delete));
    }

    /// A generation that its table has left stays for running queries, less anything that must not
    /// be seen.
    fn retire_unclaimed(&mut self, desired: &DesiredFolder, now: i64) {
        if self.unclaimed.is_empty() {
            return;
        }
        let uploads: BTreeSet<String> =
            self.snapshot.uploads().into_iter().map(|(path, _)| upload_id(path)).collect();
        for (generation, objects) in std::mem::take(&mut self.unclaimed) {
            let since = self.record.retired_at(&generation).map_or(now, |since| since.min(now));
            let expired =
                now.saturating_sub(since) >= GRACE_SECONDS || may_be_unmasked(&generation, desired);
            for (name, object) in objects {
                if expired || !uploads.contains(upload_id_of(name)) {
                    self.plan.leftovers.push(object.clone());
                } else {
                    self.plan.retired.insert(generation.name().to_owned(), since);
                }
            }
        }
    }
}

fn may_be_unmasked(generation: &Generation, desired: &DesiredFolder) -> bool {
    let old = generation.lineage();
    desired.has_masks && !desired.tables.iter().any(|table| {
        matches!(&table.location, Location::Mirror(own, _) if own.has_the_masks_of(&old))
    })
}
