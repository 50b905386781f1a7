//! Brings a department's overview in step with the statuses that its places have stored.

use std::collections::BTreeMap;

use futures::stream::{self, StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};

use super::services::{REQUESTS_AT_ONCE, Services, Writer, Written};
use super::state::cache::{MAX_BYTES, version_id};
use crate::digest::{digest_bytes, to_json};
use crate::model::Table;
use crate::naming::{Department, OVERVIEW_PAGE, Object};
use crate::plan::TableWrite;
use crate::report::status::MAX_SUMMARY_BYTES;
use crate::report::{Overview, STATUS_TABLES, TableStatus, status_tables, table_rows, tables_key};
use crate::service_error::ServiceError;
use crate::store::collect;

/// The first line of the object that `_upload_tables` reads, which Athena skips. With it, a pass
/// reads only the statuses that have changed.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// By the version of the status object.
    summaries: BTreeMap<String, Vec<TableStatus>>,
    page: Option<Written>,
    /// How many columns the tables were last seen to have between them.
    #[serde(default)]
    columns: usize,
}

pub(super) struct OverviewKeeper<'a> {
    services: &'a Services,
    department: &'a Department,
    record: Record,
    /// The ETag of the object that holds the record, and a digest of its contents.
    stored: Option<Written>,
    /// Whether the page and the tables must be looked at, and not taken to be as the record says.
    must_look: bool,
    has_updated: bool,
}

struct Listing {
    statuses: Vec<Object>,
    tables: Option<Object>,
}

impl<'a> OverviewKeeper<'a> {
    pub(super) fn new(services: &'a Services, department: &'a Department, must_look: bool) -> Self {
        Self {
            services,
            department,
            record: Record::default(),
            stored: None,
            must_look,
            has_updated: false,
        }
    }

    /// Those of one place are together.
    pub(super) async fn statuses(&mut self) -> Result<Vec<TableStatus>, ServiceError> {
        let listing = self.list().await?;
        self.read(&listing).await
    }

    pub(super) async fn pass(&mut self, writer: &Writer<'_>) -> Result<(), ServiceError> {
        // Until this pass ends well, the record is not to be trusted.
        let must_look = std::mem::replace(&mut self.must_look, true);
        let listing = self.list().await?;
        let statuses = self.read(&listing).await?;
        if listing.statuses.is_empty() {
            return self.erase(writer, listing.tables).await;
        }
        let overview = Overview::new(self.department, self.services.bucket().as_deref(), &statuses);
        // A run that finds nothing new was started by a deletion or a sweep.
        let is_unchanged =
            self.stored.as_ref().is_some_and(|stored| stored.fingerprint == self.text(&statuses).1);
        let columns =
            status_tables(self.department, "").iter().map(|table| table.columns.len()).sum();
        if must_look
            || self.record.columns != columns
            || self.stored.is_none()
            || (is_unchanged && !self.has_updated)
        {
            self.write_tables(writer, true).await?;
            self.record.columns = columns;
            self.record.page =
                self.services.find_written(&self.page_key(), self.record.page.clone()).await?;
        }
        let (page_key, fingerprint) = (self.page_key(), overview.fingerprint());
        let wrote_page = writer
            .replace(&page_key, &mut self.record.page, overview.to_string(), fingerprint)
            .await?;
        let (text, fingerprint) = self.text(&statuses);
        let wrote_rows = writer
            .replace(&tables_key(self.department), &mut self.stored, text, fingerprint)
            .await?;
        self.has_updated |= wrote_page || wrote_rows;
        self.must_look = false;
        Ok(())
    }

    fn page_key(&self) -> String {
        self.department.prefix() + OVERVIEW_PAGE
    }

    /// What `_upload_tables` reads, and a digest of it.
    fn text(&self, statuses: &[TableStatus]) -> (String, String) {
        let text = to_json(&self.record) + "\n" + &table_rows(statuses);
        let digest = digest_bytes(text.as_bytes(), 16);
        (text, digest)
    }

    async fn list(&self) -> Result<Listing, ServiceError> {
        let mut statuses = self.services.list(&self.department.overview_prefix()).await?;
        let (key, prefix) = (tables_key(self.department), self.department.statuses_prefix());
        let tables = statuses.iter().find(|object| object.key == key).cloned();
        statuses.retain(|object| object.key.starts_with(&prefix) && object.size > 0);
        Ok(Listing { statuses, tables })
    }

    async fn read(&mut self, listing: &Listing) -> Result<Vec<TableStatus>, ServiceError> {
        let mut known = std::mem::take(&mut self.record.summaries);
        match &listing.tables {
            None => self.stored = None,
            Some(object)
                if self.stored.as_ref().is_some_and(|stored| stored.etag == object.etag) => {}
            Some(object) => {
                let bytes = read_start(self.services, object, MAX_BYTES).await?;
                let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
                let mut record: Record = serde_json::from_slice(first_line).unwrap_or_default();
                known.append(&mut record.summaries);
                self.record = record;
                self.stored = Some(Written {
                    etag: object.etag.clone(),
                    fingerprint: digest_bytes(&bytes, 16),
                });
            }
        }
        let (services, known) = (self.services, &known);
        let reads = stream::iter(&listing.statuses).map(async |object| {
            let id = version_id(&object.key, &object.etag);
            let summary = match known.get(&id) {
                Some(summary) => summary.clone(),
                None => {
                    TableStatus::read_all(&read_start(services, object, MAX_SUMMARY_BYTES).await?)
                }
            };
            Ok::<_, ServiceError>((id, summary))
        });
        let summaries: Vec<_> = reads.buffered(REQUESTS_AT_ONCE).try_collect().await?;
        let statuses = summaries.iter().flat_map(|(_, summary)| summary.clone()).collect();
        self.record.summaries = summaries.into_iter().collect();
        Ok(statuses)
    }

    /// A table of either name that reads anything else is not ours, and is left alone.
    async fn write_tables(
        &self,
        writer: &Writer<'_>,
        are_wanted: bool,
    ) -> Result<(), ServiceError> {
        let existing = match self.services.tables(self.department, STATUS_TABLES).await {
            Err(ServiceError::DatabaseHidden { .. }) if !are_wanted => return Ok(()),
            tables => tables?,
        };
        for table in status_tables(self.department, &self.services.bucket_uri()) {
            let write = match existing.iter().find(|other| other.name == table.name) {
                None if are_wanted => TableWrite::Create(table),
                Some(in_the_catalog)
                    if !are_wanted && in_the_catalog.storage.location == table.storage.location =>
                {
                    TableWrite::Delete(in_the_catalog.clone())
                }
                Some(in_the_catalog)
                    if in_the_catalog.storage.location == table.storage.location
                        && in_the_catalog.columns.len() < table.columns.len() =>
                {
                    TableWrite::Update {
                        before: Box::new(in_the_catalog.clone()),
                        after: Table { columns: table.columns, ..in_the_catalog.clone() },
                    }
                }
                _ => continue,
            };
            writer.write_table(self.department, &write).await?;
        }
        Ok(())
    }

    async fn erase(
        &mut self,
        writer: &Writer<'_>,
        rows: Option<Object>,
    ) -> Result<(), ServiceError> {
        self.write_tables(writer, false).await?;
        for object in self.services.find(&self.page_key()).await?.iter().chain(&rows) {
            writer.remove(object).await?;
        }
        Ok(())
    }
}

async fn read_start(
    services: &Services,
    object: &Object,
    bytes: u64,
) -> Result<Vec<u8>, ServiceError> {
    match object.size.min(bytes) {
        0 => Ok(Vec::new()),
        length => collect(services.read(object, 0..length).await?).await,
    }
}
