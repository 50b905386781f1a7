//! From our tables and partitions to Glue's, and back.

use std::collections::{BTreeMap, HashMap};

use aws_sdk_glue::error::BuildError;
use aws_sdk_glue::types::{self, PartitionInput, SerDeInfo, StorageDescriptor, TableInput};

use crate::model::{CatalogColumn, Partition, Storage, Table};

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

pub(super) fn from_glue(table: types::Table) -> Table {
    let descriptor =
        table.storage_descriptor.unwrap_or_else(|| StorageDescriptor::builder().build());
    let serde = descriptor.serde_info.unwrap_or_else(|| SerDeInfo::builder().build());
    let partition_keys = columns_from_glue(table.partition_keys);
    Table {
        name: table.name,
        columns: [columns_from_glue(descriptor.columns), partition_keys.clone()].concat(),
        storage: Storage {
            location: descriptor.location.unwrap_or_default(),
            serde: filled(serde.serialization_library),
            serde_parameters: sorted(serde.parameters),
            parameters: sorted(descriptor.parameters),
            partition_keys,
        },
        parameters: sorted(table.parameters),
        view_text: filled(table.view_original_text),
        description: filled(table.description),
        keeper: filled(table.owner),
        version: table.version_id,
    }
}

/// A view has no `location`.
fn descriptor(table: &Table, location: Option<&str>) -> Result<StorageDescriptor, BuildError> {
    let (storage, keys) = (&table.storage, table.partition_names());
    let columns: Vec<_> =
        table.columns.iter().filter(|column| !keys.contains(&&column.name)).cloned().collect();
    let serde = SerDeInfo::builder().set_serialization_library(storage.serde.clone());
    let descriptor = StorageDescriptor::builder()
        .set_columns(Some(columns_to_glue(&columns)?))
        .serde_info(serde.set_parameters(unless_empty(&storage.serde_parameters)).build())
        .set_parameters(unless_empty(&storage.parameters))
        .number_of_buckets(-1);
    let [input_format, output_format] = storage.formats();
    Ok(match location {
        Some(location) => descriptor
            .location(location)
            .input_format(input_format)
            .output_format(output_format)
            .build(),
        None => descriptor.build(),
    })
}

pub(super) fn to_glue(table: &Table) -> Result<TableInput, BuildError> {
    let location = (!table.is_view()).then_some(table.storage.location.as_str());
    let input = TableInput::builder()
        .name(&table.name)
        .set_description(table.description.clone())
        .set_owner(table.keeper.clone())
        .set_parameters(unless_empty(&table.parameters))
        .set_partition_keys(Some(columns_to_glue(&table.storage.partition_keys)?))
        .storage_descriptor(descriptor(table, location)?);
    match &table.view_text {
        Some(text) => input
            .table_type("VIRTUAL_VIEW")
            .view_original_text(text)
            .view_expanded_text("/* Presto View */"),
        None => input.table_type("EXTERNAL_TABLE"),
    }
    .build()
}

pub(super) fn partition_from_glue(partition: types::Partition) -> Partition {
    let location = partition.storage_descriptor.and_then(|descriptor| descriptor.location);
    Partition {
        values: partition.values.unwrap_or_default(),
        location: location.unwrap_or_default(),
    }
}

pub(super) fn partition_to_glue(
    partition: &Partition,
    table: &Table,
) -> Result<PartitionInput, BuildError> {
    let input = PartitionInput::builder().set_values(Some(partition.values.clone()));
    Ok(input.storage_descriptor(descriptor(table, Some(&partition.location))?).build())
}
