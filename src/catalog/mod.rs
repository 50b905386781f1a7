//! The tables.

mod directory;
mod glue;

use async_trait::async_trait;
pub(crate) use directory::DirectoryCatalog;
pub(crate) use glue::GlueCatalog;

use crate::fault::Fault;
use crate::table::Table;

#[async_trait(?Send)]
pub(crate) trait Catalog {
    /// The tables and views whose names start with `prefix`, a normalised name. A missing database has none.
    async fn tables(&self, database: &str, prefix: &str) -> Result<Vec<Table>, Fault>;
    /// Makes the database too if need be. [`Fault::Changed`] if the name is taken.
    async fn create(&self, database: &str, table: &Table) -> Result<(), Fault>;
    /// [`Fault::Changed`] unless `table.version` is the current one.
    async fn update(&self, database: &str, table: &Table) -> Result<(), Fault>;
    /// Has no version condition. It is no fault if the table has already gone.
    async fn delete(&self, database: &str, name: &str) -> Result<(), Fault>;
}

/// Holds nothing and takes nothing, for working out what a folder would become by itself.
pub(crate) struct NoCatalog;

impl NoCatalog {
    fn refuse(name: &str) -> Result<(), Fault> {
        Err(Fault::Refused {
            action: "writing",
            resource: name.to_owned(),
            detail: "there is no catalog".to_owned(),
        })
    }
}

#[async_trait(?Send)]
impl Catalog for NoCatalog {
    async fn tables(&self, _: &str, _: &str) -> Result<Vec<Table>, Fault> {
        Ok(Vec::new())
    }

    async fn create(&self, _: &str, table: &Table) -> Result<(), Fault> {
        Self::refuse(&table.name)
    }

    async fn update(&self, _: &str, table: &Table) -> Result<(), Fault> {
        Self::refuse(&table.name)
    }

    async fn delete(&self, _: &str, name: &str) -> Result<(), Fault> {
        Self::refuse(name)
    }
}
