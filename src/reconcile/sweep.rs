//! Finds the places that no event has named.

use std::collections::BTreeSet;

use super::services::Services;
use crate::naming::{Department, Place, SHARED_FOLDER, TableFolder};
use crate::service_error::ServiceError;

pub(super) async fn places(
    services: &Services,
    department: &Department,
) -> Result<BTreeSet<Place>, ServiceError> {
    let mut names = services.list_level(&department.prefix()).await?.folders;
    let mirrors = services.list_level(&department.mirror_prefix()).await?.folders;
    names.extend(mirrors.into_iter().filter(|name| name != SHARED_FOLDER));
    let tables = match services.tables(department, "").await {
        // Most likely it has none yet. If it has uploads, their folders will find out.
        Err(ServiceError::DatabaseHidden { .. }) => Vec::new(),
        tables => tables?,
    };
    let prefix = services.bucket_uri() + &department.prefix();
    for table in tables {
        let owner = table.owner(&table.name).unwrap_or_default();
        names.extend(
            owner.strip_prefix(&prefix).and_then(|name| name.strip_suffix('/')).map(str::to_owned),
        );
    }
    let folders = names.iter().filter_map(|name| department.folder(name)).map(Place::Folder);
    let statuses = services.list(&department.statuses_prefix()).await?;
    let with_a_status = statuses
        .iter()
        .filter_map(|status| Place::of(&status.key, std::slice::from_ref(department)));
    let whole = [Place::Department, Place::Overview].map(|place| place(department.clone()));
    Ok(folders.chain(with_a_status).chain(whole).collect())
}

/// The other folders that have the same table name as `folder`.
pub(super) async fn namesakes(
    services: &Services,
    folder: &TableFolder,
) -> Result<Vec<Place>, ServiceError> {
    let (department, name) = (folder.department(), folder.table_name());
    let names = services.list_level(&department.prefix()).await?.folders;
    let others = names.iter().filter_map(|name| department.folder(name));
    Ok(others
        .filter(|other| other != folder && other.table_name() == name)
        .map(Place::Folder)
        .collect())
}
