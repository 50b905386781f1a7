//! Every write to the bucket or the catalog.

use std::cell::Cell;

use super::{Services, Written};
use crate::model::{PartitionWrite, Table};
use crate::naming::{Department, Object};
use crate::plan::TableWrite;
use crate::service_error::ServiceError;
use crate::store::{Chunks, Target, chunks_of};

/// Notes each write before it is tried, since one that fails may have landed all the same.
pub(in crate::reconcile) struct Writer<'a> {
    services: &'a Services,
    wrote: Cell<bool>,
}

impl<'a> Writer<'a> {
    pub(in crate::reconcile) fn new(services: &'a Services) -> Self {
        Self { services, wrote: Cell::new(false) }
    }

    /// Whether anything has been written since the last time of asking.
    pub(in crate::reconcile) fn take_wrote(&self) -> bool {
        self.wrote.take()
    }

    fn about_to_write(&self) -> &Services {
        self.wrote.set(true);
        self.services
    }

    /// Gives the new ETag.
    pub(in crate::reconcile) async fn write(
        &self,
        target: Target<'_>,
        body: Chunks<'_>,
    ) -> Result<String, ServiceError> {
        self.about_to_write().store.write(target, body).await
    }

    /// Gives the new ETag.
    pub(in crate::reconcile) async fn copy(
        &self,
        source: &Object,
        target: Target<'_>,
    ) -> Result<String, ServiceError> {
        self.about_to_write().store.copy(source, target).await
    }

    /// Writes `text` in place of `there`, unless that has the same fingerprint. Says whether it
    /// did.
    pub(in crate::reconcile) async fn replace(
        &self,
        key: &str,
        there: &mut Option<Written>,
        text: String,
        fingerprint: String,
    ) -> Result<bool, ServiceError> {
        if there.as_ref().is_some_and(|there| there.fingerprint == fingerprint) {
            return Ok(false);
        }
        let target = Target {
            key,
            replaces: there.as_ref().map(|there| there.etag.as_str()),
            fingerprint: &fingerprint,
        };
        let etag = self.write(target, chunks_of(text)).await?;
        *there = Some(Written { etag, fingerprint });
        Ok(true)
    }

    pub(in crate::reconcile) async fn remove(&self, object: &Object) -> Result<(), ServiceError> {
        self.about_to_write().store.remove(object).await
    }

    /// False if it was there already.
    pub(in crate::reconcile) async fn create_database(
        &self,
        department: &Department,
    ) -> Result<bool, ServiceError> {
        self.about_to_write().catalog.create_database(&department.database()).await
    }

    pub(in crate::reconcile) async fn write_partitions(
        &self,
        department: &Department,
        table: &Table,
        write: &PartitionWrite,
    ) -> Result<(), ServiceError> {
        self.about_to_write().catalog.write_partitions(&department.database(), table, write).await
    }

    pub(in crate::reconcile) async fn write_table(
        &self,
        department: &Department,
        write: &TableWrite,
    ) -> Result<(), ServiceError> {
        let (catalog, database) = (&self.about_to_write().catalog, department.database());
        match write {
            TableWrite::Create(table) => catalog.create(&database, table).await,
            TableWrite::Update { after, .. } => catalog.update(&database, after).await,
            TableWrite::Delete(table) => catalog.delete(&database, &table.name).await,
        }
    }
}
