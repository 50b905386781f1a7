//! The catalog on Glue.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_sdk_glue::config::http::HttpResponse;
use aws_sdk_glue::error::{BuildError, ProvideErrorMetadata, SdkError};
use aws_sdk_glue::types::{self, DatabaseInput, SerDeInfo, StorageDescriptor, TableInput};

use super::Catalog;
use crate::aws;
use crate::model::{CatalogColumn, Storage, Table};
use crate::service_error::ServiceError;

const NOT_FOUND: Option<&str> = Some("EntityNotFoundException");
const EXISTS: Option<&str> = Some("AlreadyExistsException");
const CONCURRENT: Option<&str> = Some("ConcurrentModificationException");

pub(crate) struct GlueCatalog {
    client: aws_sdk_glue::Client,
}

impl GlueCatalog {
    pub(crate) fn new(sdk: &SdkConfig) -> Self {
        Self { client: aws_sdk_glue::Client::new(sdk) }
    }
}

fn fault<E>(
    action: &'static str,
    database: &str,
    name: &str,
    error: SdkError<E, HttpResponse>,
) -> ServiceError
where
    E: ProvideErrorMetadata + Error + 'static,
{
    let resource = format!("table/{database}/{name}");
    if [NOT_FOUND, EXISTS, CONCURRENT].contains(&error.code()) {
        ServiceError::changed(resource)
    } else {
        aws::fault(action, &resource, &error)
    }
}

#[async_trait(?Send)]
impl Catalog for GlueCatalog {
    async fn tables(&self, database: &str, prefix: &str) -> Result<Vec<Table>, ServiceError> {
        let expression = (!prefix.is_empty()).then(|| format!("{prefix}*"));
        let mut pages = self
            .client
            .get_tables()
            .database_name(database)
            .set_expression(expression)
            .into_paginator()
            .send();
        let mut tables = Vec::new();
        while let Some(page) = pages.next().await {
            match page {
                Ok(page) => tables.extend(page.table_list.into_iter().flatten().map(from_glue)),
                Err(error) if error.code() == NOT_FOUND => return Ok(Vec::new()),
                Err(error)
                    if error.message().is_some_and(|text| text.contains("Lake Formation")) =>
                {
                    return Err(ServiceError::DatabaseHidden { database: database.to_owned() });
                }
                Err(error) => return Err(fault("glue:GetTables", database, "*", error)),
            }
        }
        tables.retain(|table| table.name.starts_with(prefix));
        Ok(tables)
    }

    async fn create_database(&self, database: &str) -> Result<bool, ServiceError> {
        let input = DatabaseInput::builder()
            .name(database)
            .description("Tables kept in step with uploaded files")
            .build();
        let input =
            input.map_err(|error| ServiceError::failed("glue:CreateDatabase", database, &error))?;
        match self.client.create_database().database_input(input).send().await {
            Err(error) if ![EXISTS, CONCURRENT].contains(&error.code()) => {
                Err(aws::fault("glue:CreateDatabase", &format!("database/{database}"), &error))
            }
            created => Ok(created.is_ok()),
        }
    }

    async fn create(&self, database: &str, table: &Table) -> Result<(), ServiceError> {
        let input = to_glue(table)
            .map_err(|error| ServiceError::failed("glue:CreateTable", &table.name, &error))?;
        let request = self.client.create_table().database_name(database).table_input(input);
        let mut created = request.clone().send().await;
        if created.as_ref().is_err_and(|error| error.code() == NOT_FOUND) {
            self.create_database(database).await?;
            created = request.send().await;
        }
        if created.as_ref().is_err_and(|error| error.code() == EXISTS) {
            // Lake Formation leaves a table that we may not see out of listings. Asking for it says
            // so.
            let seen =
                self.client.get_table().database_name(database).name(&table.name).send().await;
            seen.map_err(|error| match fault("glue:GetTable", database, &table.name, error) {
                ServiceError::Changed { resource } => ServiceError::Denied {
                    action: "DESCRIBE",
                    resource,
                    detail: "it exists but is not found, so Lake Formation may be hiding it"
                        .to_owned(),
                },
                other => other,
            })?;
        }
        created.map(drop).map_err(|error| fault("glue:CreateTable", database, &table.name, error))
    }

    async fn update(&self, database: &str, table: &Table) -> Result<(), ServiceError> {
        let input = to_glue(table)
            .map_err(|error| ServiceError::failed("glue:UpdateTable", &table.name, &error))?;
        let request = self.client.update_table().database_name(database).table_input(input);
        // The counts change with every upload, and archived versions have a quota.
        let updated = request.set_version_id(table.version.clone()).skip_archive(true).send().await;
        updated.map(drop).map_err(|error| fault("glue:UpdateTable", database, &table.name, error))
    }

    async fn delete(&self, database: &str, name: &str) -> Result<(), ServiceError> {
        match self.client.delete_table().database_name(database).name(name).send().await {
            Err(error) if error.code() != NOT_FOUND => {
                Err(fault("glue:DeleteTable", database, name, error))
            }
            _ => Ok(()),
        }
    }
}

fn sorted(map: Option<HashMap<String, String>>) -> BTreeMap<String, String> {
    map.into_iter().flatten().collect()
}

fn unless_empty(map: &BTreeMap<String, String>) -> Option<HashMap<String, String>> {
    (!map.is_empty()).then(|| map.clone().into_iter().collect())
}

/// Glue may give back an empty text for one that was left out.
fn filled(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}

fn columns_from_glue(columns: Option<Vec<types::Column>>) -> Vec<CatalogColumn> {
    let columns = columns.into_iter().flatten().map(|column| CatalogColumn {
        name: column.name,
        kind: column.r#type.unwrap_or_default(),
        comment: filled(column.comment),
        parameters: sorted(column.parameters),
    });
    columns.collect()
}

fn columns_to_glue(columns: &[CatalogColumn]) -> Result<Vec<types::Column>, BuildError> {
    let columns = columns.iter().map(|column| {
        let builder = types::Column::builder().name(&column.name).r#type(&column.kind);
        builder
            .set_comment(column.comment.clone())
            .set_parameters(unless_empty(&column.parameters))
            .build()
    });
    columns.collect()
}

fn from_glue(table: types::Table) -> Table {
    let descriptor =
        table.storage_descriptor.unwrap_or_else(|| StorageDescriptor::builder().build());
    let serde = descriptor.serde_info.unwrap_or_else(|| SerDeInfo::builder().build());
    Table {
        name: table.name,
        columns: columns_from_glue(descriptor.columns),
        storage: Storage {
            location: descriptor.location.unwrap_or_default(),
            serde: filled(serde.serialization_library),
            serde_parameters: sorted(serde.parameters),
            parameters: sorted(descriptor.parameters),
            partition_keys: columns_from_glue(table.partition_keys),
        },
        parameters: sorted(table.parameters),
        view_text: filled(table.view_original_text),
        description: filled(table.description),
        keeper: filled(table.owner),
        version: table.version_id,
    }
}

fn to_glue(table: &Table) -> Result<TableInput, BuildError> {
    let storage = &table.storage;
    let serde = SerDeInfo::builder().set_serialization_library(storage.serde.clone());
    let descriptor = StorageDescriptor::builder()
        .set_columns(Some(columns_to_glue(&table.columns)?))
        .serde_info(serde.set_parameters(unless_empty(&storage.serde_parameters)).build())
        .set_parameters(unless_empty(&storage.parameters))
        .number_of_buckets(-1);
    let input = TableInput::builder()
        .name(&table.name)
        .set_description(table.description.clone())
        .set_owner(table.keeper.clone())
        .set_parameters(unless_empty(&table.parameters))
        .set_partition_keys(Some(columns_to_glue(&storage.partition_keys)?));
    match &table.view_text {
        Some(text) => input
            .table_type("VIRTUAL_VIEW")
            .view_original_text(text)
            .view_expanded_text("/* Presto View */")
            .storage_descriptor(descriptor.build()),
        None => input.table_type("EXTERNAL_TABLE").storage_descriptor(
            descriptor
                .location(&storage.location)
                .input_format(Storage::INPUT_FORMAT)
                .output_format(Storage::OUTPUT_FORMAT)
                .build(),
        ),
    }
    .build()
}
