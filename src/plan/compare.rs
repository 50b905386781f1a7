//! Compares what is there with what should be.

use std::collections::{BTreeMap, BTreeSet};

use super::fill::{Contents, Filling};
use super::partitions::plan_partitions;
use super::{MirrorRecord, Plan, TableWrite};
use crate::desired::{DesiredFolder, DesiredTable, Location, MirrorFile};
use crate::digest::digest;
use crate::model::{FolderSnapshot, Generation, Lineage, Table, upload_id, upload_id_of};

/// How long a prefix that its table has left is kept for queries that are still running.
const GRACE_SECONDS: i64 = 30 * 60;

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
        let is_ready = desired.is_ready(table);
        for (definition, location) in table.with_rows() {
            let mut definition = definition.clone();
            let contents;
            (definition.storage.location, contents) = match location {
                Location::Folder => (snapshot.location(), digest_of_uploads(table)),
                Location::Mirror(lineage, copies) => {
                    planner.fill_mirror(&definition, lineage, copies, desired.comes_in_batches)
                }
            };
            definition.set_rows_version(&contents);
            definition.set_ready(is_ready);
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
    /// Gives the location that the table is to read, and a digest of what that will hold.
    fn fill_mirror(
        &mut self,
        table: &Table,
        lineage: &Lineage,
        copies: &[MirrorFile],
        comes_in_batches: bool,
    ) -> (String, String) {
        let folder = &self.snapshot.folder;
        let next = lineage.generation_after(table.version.as_deref(), folder);
        let current = self
            .snapshot
            .generation_of(table)
            .filter(|generation| generation.lineage() == *lineage);
        let mut generation = current.unwrap_or_else(|| next.clone());
        let mut filling = self.filling(&generation, copies, &Contents::new());
        let partitions = self.snapshot.partitions.get(&table.name).map_or(&[][..], Vec::as_slice);
        if generation != next && filling.would_show_a_part(comes_in_batches, partitions) {
            let earlier = self.unclaimed.get(&generation).cloned().unwrap_or_default();
            filling = self.filling(&next, copies, &earlier);
            generation = next;
        }
        self.unclaimed.remove(&generation);
        self.plan.copies.append(&mut filling.writes);
        self.plan.strays.append(&mut filling.strays);
        self.plan.unknown.append(&mut filling.unknown);
        let contents = digest(&(lineage.as_str(), filling.contents), 20);
        (format!("{}{}", self.snapshot.bucket, generation.prefix(folder)), contents)
    }

    fn filling(
        &self,
        generation: &Generation,
        copies: &[MirrorFile],
        earlier: &Contents,
    ) -> Filling {
        let present = self.unclaimed.get(generation).cloned().unwrap_or_default();
        Filling::new(
            &generation.prefix(&self.snapshot.folder),
            copies,
            present,
            earlier,
            self.record,
        )
    }

    fn write_tables(&mut self, wanted: Vec<Table>) {
        let existing = self.snapshot.own_tables_and_views();
        let mut unwanted: BTreeMap<&str, &Table> =
            existing.map(|table| (table.name.as_str(), table)).collect();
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
    // A history may have a masked column that its table lacks.
    let has_all_masks = |table: &DesiredTable| {
        table
            .with_rows()
            .all(|(_, location)| location.lineage().is_some_and(|now| now.has_the_masks_of(&old)))
    };
    desired.has_masks && !desired.tables.iter().any(has_all_masks)
}

fn digest_of_uploads(table: &DesiredTable) -> String {
    let objects = table.sources().iter().map(|source| &source.file.object);
    digest(&BTreeSet::from_iter(objects.map(|object| (&object.key, &object.etag))), 20)
}
