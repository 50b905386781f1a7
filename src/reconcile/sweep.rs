//! Finds the places that no event has named.

use std::collections::BTreeSet;

use super::Reconciler;
use crate::fault::Fault;
use crate::naming::{Department, Place};

impl Reconciler {
    /// The department itself, and each folder that has uploads, a mirror or a table of ours.
    pub(crate) async fn places(&self, department: &Department) -> Result<BTreeSet<Place>, Fault> {
        let mut names = self.store.list_level(&department.prefix()).await?.folders;
        names.extend(self.store.list_level(&department.mirror_prefix()).await?.folders);
        let prefix = self.store.uri() + &department.prefix();
        for table in self.catalog.tables(&department.database(), "").await? {
            let owner = table.owner(&table.name).unwrap_or_default();
            names.extend(
                owner
                    .strip_prefix(&prefix)
                    .and_then(|name| name.strip_suffix('/'))
                    .map(str::to_owned),
            );
        }
        let folders = names.iter().filter_map(|name| department.folder(name)).map(Place::Folder);
        Ok(folders.chain([Place::Department(department.clone())]).collect())
    }

    /// The other folders with this one's table name, which may be waiting for a table that it gives up.
    pub(crate) async fn heirs(&self, place: &Place) -> Result<Vec<Place>, Fault> {
        let Place::Folder(folder) = place else { return Ok(Vec::new()) };
        let (department, name) = (folder.department(), folder.table_name());
        let names = self.store.list_level(&department.prefix()).await?.folders;
        let others = names.iter().filter_map(|name| department.folder(name));
        Ok(others
            .filter(|other| other != folder && other.table_name() == name)
            .map(Place::Folder)
            .collect())
    }
}
