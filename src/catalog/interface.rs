//! What the loop needs of a catalog.

use async_trait::async_trait;

use crate::model::{Partition, PartitionWrite, Table};
use crate::service_error::ServiceError;

#[async_trait(?Send)]
pub(crate) trait Catalog {
    /// The tables and views whose names start with `prefix`, a normalised name. A missing database
    /// has none.
    async fn tables(&self, database: &str, prefix: &str) -> Result<Vec<Table>, ServiceError>;
    /// False if it was there already.
    async fn create_database(&self, database: &str) -> Result<bool, ServiceError>;

    /// Makes the database too if need be. [`ServiceError::Changed`] if the name is taken.
    async fn create(&self, database: &str, table: &Table) -> Result<(), ServiceError>;
    /// [`ServiceError::Changed`] unless `table.version` is the current one.
    async fn update(&self, database: &str, table: &Table) -> Result<(), ServiceError>;
    /// Has no version condition. It is no fault if the table has already gone.
    async fn delete(&self, database: &str, name: &str) -> Result<(), ServiceError>;

    /// [`ServiceError::Changed`] if the table has gone.
    async fn partitions(&self, database: &str, table: &str)
    -> Result<Vec<Partition>, ServiceError>;

    /// Has no version condition. [`ServiceError::Changed`] if one to create exists, or one to
    /// update does not.
    async fn write_partitions(
        &self,
        database: &str,
        table: &Table,
        write: &PartitionWrite,
    ) -> Result<(), ServiceError>;
}

/// Holds nothing and takes nothing, for working out what a folder would become by itself.
pub(crate) struct NoCatalog;

impl NoCatalog {
    fn refuse(name: &str) -> Result<(), ServiceError> {
        Err(ServiceError::Refused {
            action: "writing",
            resource: name.to_owned(),
            detail: "there is no catalog".to_owned(),
        })
    }
}

#[async_trait(?Send)]
impl Catalog for NoCatalog {
    async fn tables(&self, _: &str, _: &str) -> Result<Vec<Table>, ServiceError> {
        Ok(Vec::new())
    }

    async fn create_database(&self, database: &str) -> Result<bool, ServiceError> {
        Self::refuse(database).map(|()| false)
    }

    async fn create(&self, _: &str, table: &Table) -> Result<(), ServiceError> {
        Self::refuse(&table.name)
    }

    async fn update(&self, _: &str, table: &Table) -> Result<(), ServiceError> {
        Self::refuse(&table.name)
    }

    async fn delete(&self, _: &str, name: &str) -> Result<(), ServiceError> {
        Self::refuse(name)
    }

    async fn partitions(&self, _: &str, _: &str) -> Result<Vec<Partition>, ServiceError> {
        Ok(Vec::new())
    }

    async fn write_partitions(
        &self,
        _: &str,
        table: &Table,
        _: &PartitionWrite,
    ) -> Result<(), ServiceError> {
        Self::refuse(&table.name)
    }
}
