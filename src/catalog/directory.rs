//! The catalog as JSON files: `.glue/<database>/<table>.json`, and `<table>.partitions`.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Catalog;
use crate::digest::to_json;
use crate::model::{Partition, PartitionWrite, Table};
use crate::service_error::ServiceError;
use crate::store::replace_file;

pub(crate) struct DirectoryCatalog {
    root: PathBuf,
}

fn fault(action: &'static str, path: &Path, error: &io::Error) -> ServiceError {
    let resource = path.display().to_string();
    match error.kind() {
        ErrorKind::InvalidFilename => {
            ServiceError::Refused { action, resource, detail: error.to_string() }
        }
        _ => ServiceError::failed(action, resource, error),
    }
}

/// What a file holds.
#[derive(Serialize)]
struct Saved {
    #[serde(flatten)]
    table: Table,
    partitioned: bool,
}

fn damaged(error: serde_json::Error) -> io::Error {
    io::Error::other(format!("it is damaged ({error}); delete it to have it rebuilt"))
}

fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, ServiceError> {
    match fs::read(path).and_then(|json| serde_json::from_slice(&json).map_err(damaged)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        loaded => loaded.map(Some).map_err(|error| fault("reading", path, &error)),
    }
}

fn remove(path: &Path) -> Result<(), ServiceError> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(fault("removing", path, &error)),
        _ => Ok(()),
    }
}

impl DirectoryCatalog {
    pub(crate) fn new(bucket: &Path) -> Self {
        Self { root: bucket.join(".glue") }
    }

    fn path(&self, database: &str, name: &str) -> PathBuf {
        self.root.join(database).join(format!("{name}.json"))
    }

    fn partitions_path(&self, database: &str, name: &str) -> PathBuf {
        self.path(database, name).with_extension("partitions")
    }

    fn save(
        &self,
        database: &str,
        table: &Table,
        replaces: Option<&str>,
    ) -> Result<(), ServiceError> {
        let path = self.path(database, &table.name);
        if load::<Table>(&path)?.map(|stored| stored.version.unwrap_or_default()).as_deref()
            != replaces
        {
            return Err(ServiceError::changed(&table.name));
        }
        let version = replaces
            .and_then(|version| version.parse::<u64>().ok())
            .map_or(0, |v| v.wrapping_add(1));
        let partitioned = !table.storage.partition_keys.is_empty();
        let table = Table { version: Some(version.to_string()), ..table.clone() };
        let json = serde_json::to_string_pretty(&Saved { table, partitioned });
        let written =
            json.map_err(io::Error::from).and_then(|json| replace_file(&path, &(json + "\n")));
        written.map_err(|error| fault("writing", &path, &error))
    }
}

#[async_trait(?Send)]
impl Catalog for DirectoryCatalog {
    async fn tables(&self, database: &str, prefix: &str) -> Result<Vec<Table>, ServiceError> {
        let folder = self.root.join(database);
        let mut paths: Vec<PathBuf> =
            match fs::read_dir(&folder).and_then(|all| all.map(|e| Ok(e?.path())).collect()) {
                Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
                listed => listed.map_err(|error| fault("listing", &folder, &error))?,
            };
        paths.retain(|path| {
            path.file_name()
                .and_then(|name| name.to_str()?.strip_prefix(prefix))
                .is_some_and(|r| r.ends_with(".json"))
        });
        paths.sort();
        paths.iter().filter_map(|path| load(path).transpose()).collect()
    }

    async fn create_database(&self, database: &str) -> Result<bool, ServiceError> {
        let path = self.root.join(database);
        let is_new = !path.exists();
        fs::create_dir_all(&path).map(|()| is_new).map_err(|error| fault("creating", &path, &error))
    }

    async fn create(&self, database: &str, table: &Table) -> Result<(), ServiceError> {
        self.save(database, table, None)
    }

    async fn update(&self, database: &str, table: &Table) -> Result<(), ServiceError> {
        self.save(database, table, Some(table.version.as_deref().unwrap_or_default()))
    }

    async fn delete(&self, database: &str, name: &str) -> Result<(), ServiceError> {
        remove(&self.path(database, name))
            .and_then(|()| remove(&self.partitions_path(database, name)))
    }

    async fn partitions(
        &self,
        database: &str,
        table: &str,
    ) -> Result<Vec<Partition>, ServiceError> {
        Ok(load(&self.partitions_path(database, table))?.unwrap_or_default())
    }

    async fn write_partitions(
        &self,
        database: &str,
        table: &Table,
        write: &PartitionWrite,
    ) -> Result<(), ServiceError> {
        let path = self.partitions_path(database, &table.name);
        let mut stored = self.partitions(database, &table.name).await?;
        if !write.apply_to(&mut stored) {
            return Err(ServiceError::changed(&table.name));
        }
        replace_file(&path, &(to_json(&stored) + "\n"))
            .map_err(|error| fault("writing", &path, &error))
    }
}
