//! The catalog as JSON files: `.glue/<database>/<table>.json`.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use async_trait::async_trait;

use super::Catalog;
use crate::fault::Fault;
use crate::store::replace_file;
use crate::table::Table;

pub(crate) struct DirectoryCatalog {
    root: PathBuf,
}

fn fault(action: &'static str, path: &Path, error: &io::Error) -> Fault {
    let resource = path.display().to_string();
    match error.kind() {
        ErrorKind::InvalidFilename => {
            Fault::Refused { action, resource, detail: error.to_string() }
        }
        _ => Fault::failed(action, resource, error),
    }
}

fn load(path: &Path) -> Result<Option<Table>, Fault> {
    let damaged =
        |error| io::Error::other(format!("it is damaged ({error}); delete it to have it rebuilt"));
    match fs::read(path).and_then(|json| serde_json::from_slice(&json).map_err(damaged)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        loaded => loaded.map(Some).map_err(|error| fault("reading", path, &error)),
    }
}

impl DirectoryCatalog {
    pub(crate) fn new(bucket: &Path) -> Self {
        Self { root: bucket.join(".glue") }
    }

    fn path(&self, database: &str, name: &str) -> PathBuf {
        self.root.join(database).join(format!("{name}.json"))
    }

    fn save(&self, database: &str, table: &Table, replaces: Option<&str>) -> Result<(), Fault> {
        let path = self.path(database, &table.name);
        if load(&path)?.map(|stored| stored.version.unwrap_or_default()).as_deref() != replaces {
            return Err(Fault::changed(&table.name));
        }
        let version = replaces
            .and_then(|version| version.parse::<u64>().ok())
            .map_or(0, |v| v.wrapping_add(1));
        let json = serde_json::to_string_pretty(&Table {
            version: Some(version.to_string()),
            ..table.clone()
        });
        let written =
            json.map_err(io::Error::from).and_then(|json| replace_file(&path, &(json + "\n")));
        written.map_err(|error| fault("writing", &path, &error))
    }
}

#[async_trait(?Send)]
impl Catalog for DirectoryCatalog {
    async fn tables(&self, database: &str, prefix: &str) -> Result<Vec<Table>, Fault> {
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

    async fn create(&self, database: &str, table: &Table) -> Result<(), Fault> {
        self.save(database, table, None)
    }

    async fn update(&self, database: &str, table: &Table) -> Result<(), Fault> {
        self.save(database, table, Some(table.version.as_deref().unwrap_or_default()))
    }

    async fn delete(&self, database: &str, name: &str) -> Result<(), Fault> {
        let path = self.path(database, name);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(fault("removing", &path, &error))
            }
            _ => Ok(()),
        }
    }
}
