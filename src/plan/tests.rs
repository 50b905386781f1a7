//! What is planned for a desired folder, given what is there.

use std::collections::BTreeMap;

use super::{MirrorRecord, Plan, TableWrite, plan};
use crate::model::{Generation, Table};
use crate::naming::Object;
use crate::testing::pure::{Files, work_out};

const CLEAN: (&str, &str) = ("a.csv", "id,v\n1,a\n");
const REPAIRED: (&str, &str) = ("b.csv", "id,v\n\n2,b\n");

/// What earlier plans have written.
#[derive(Default)]
struct Written {
    tables: BTreeMap<String, Table>,
    /// Each copy's fingerprint, by its key.
    copies: BTreeMap<String, String>,
    retired: BTreeMap<String, i64>,
}

impl MirrorRecord for Written {
    fn fingerprint(&self, object: &Object) -> Option<&str> {
        self.copies.get(&object.key).map(String::as_str)
    }

    fn retired_at(&self, generation: &Generation) -> Option<i64> {
        self.retired.get(generation.name()).copied()
    }
}

impl Written {
    /// Plans for a folder of `files` at the time `now`, and takes the plan as done.
    fn follow(&mut self, files: Files, now: i64) -> Plan {
        let mut folder = work_out(files, self.tables.values().cloned().collect());
        folder.snapshot.mirror = self.copies.keys().map(|key| listed(key)).collect();
        let plan = plan(&folder.snapshot, &folder.desired, self, now);
        for object in plan.strays.iter().chain(&plan.leftovers) {
            self.copies.remove(&object.key);
        }
        for write in &plan.copies {
            self.copies.insert(write.key.clone(), write.copy.fingerprint.clone());
        }
        for write in &plan.tables {
            match write {
                TableWrite::Delete(table) => self.tables.remove(&table.name),
                other => self.tables.insert(other.table().name.clone(), other.table().clone()),
            };
        }
        self.retired.clone_from(&plan.retired);
        plan
    }
}

fn listed(key: &str) -> Object {
    Object { key: key.to_owned(), etag: "1".to_owned(), size: 1, modified: 0, archived: false }
}

#[test]
fn clean_folder_needs_only_its_table() {
    let plan = Written::default().follow(&[CLEAN], 0);
    let [TableWrite::Create(table)] = &plan.tables[..] else { panic!("{plan:?}") };
    assert_eq!((table.storage.location.as_str(), plan.copies.len()), ("s3://b/parking/t/", 0));
}

#[test]
fn one_repair_copies_every_file_once() {
    let mut written = Written::default();
    assert_eq!(written.follow(&[CLEAN, REPAIRED], 0).copies.len(), 2);
    assert!(written.follow(&[CLEAN, REPAIRED], 0).is_empty());
}

#[test]
fn copy_of_a_deleted_upload_is_a_stray() {
    let mut written = Written::default();
    written.follow(&[REPAIRED, CLEAN], 0);
    let plan = written.follow(&[REPAIRED], 0);
    assert_eq!((plan.strays.len(), plan.copies.len()), (1, 0));
}

#[test]
fn generation_that_its_table_has_left_stays_half_an_hour() {
    let mut written = Written::default();
    written.follow(&[CLEAN, ("_table.toml", "always_copy = true")], 0);
    assert_eq!(written.follow(&[CLEAN], 0).leftovers.len(), 0);
    assert_eq!(written.follow(&[CLEAN], 1_799).leftovers.len(), 0);
    assert_eq!(written.follow(&[CLEAN], 1_800).leftovers.len(), 1);
}

#[test]
fn generation_that_shows_a_newly_masked_column_goes_at_once() {
    let mut written = Written::default();
    written.follow(&[REPAIRED], 0);
    let plan = written.follow(&[REPAIRED, ("_columns.csv", "Header Name,PII Data\nv,Y\n")], 0);
    assert_eq!((plan.copies.len(), plan.leftovers.len()), (1, 1));
}
