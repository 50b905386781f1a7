//! The bucket, and the part of it, that a command is about.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::error::CommandError;
use crate::catalog::DirectoryCatalog;
use crate::config::{self, environment};
use crate::connect::{connect, policy};
use crate::naming::{Department, Place, TableFolder, listed, normalise, printable};
use crate::reconcile::Reconciler;
use crate::store::{DirectoryStore, Store};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// Only this department or folder, such as parking or parking/permits
    prefix: Option<String>,
    /// Use DIR as the bucket and DIR/.glue as the catalog, with no AWS
    #[arg(long)]
    dir: Option<PathBuf>,
}

pub(super) struct Target {
    pub reconciler: Reconciler,
    /// Those that the prefix leaves.
    pub departments: Vec<Department>,
    pub folder: Option<TableFolder>,
}

impl Target {
    pub(super) async fn open(arguments: &Arguments) -> Result<Self, CommandError> {
        let (reconciler, departments) = match &arguments.dir {
            Some(dir) => on_directory(dir).await?,
            None => {
                let connection = connect().await.map_err(CommandError::Usage)?;
                (connection.reconciler, connection.config.departments)
            }
        };
        let Some(prefix) = arguments.prefix.as_deref().filter(|prefix| !prefix.is_empty()) else {
            return Ok(Self { reconciler, departments, folder: None });
        };
        let Some(place) = Place::of(&format!("{}/", prefix.trim_end_matches('/')), &departments)
        else {
            let near = suggestion(
                prefix.split('/').next().unwrap_or_default(),
                departments.iter().map(Department::name),
            );
            return Err(CommandError::Usage(format!(
                "{prefix} is not under a department in DEPARTMENTS. Give a prefix like \
                 parking/permits.{near}"
            )));
        };
        let departments = vec![place.department().clone()];
        Ok(Self {
            reconciler,
            departments,
            folder: if let Place::Folder(folder) = place { Some(folder) } else { None },
        })
    }

    /// For when the prefix turns out to hold nothing.
    pub(super) async fn nothing_found(&self) -> Result<String, CommandError> {
        let Some(folder) = &self.folder else {
            let names: Vec<&str> = self.departments.iter().map(Department::name).collect();
            return Ok(format!(
                "No uploads found. They go in <department>/<table>/, and the departments are: {}.",
                names.join(", ")
            ));
        };
        let places = self.reconciler.places(folder.department()).await?;
        let others = places.iter().filter_map(|place| match place {
            Place::Folder(other) if other != folder => Some(other.name()),
            _ => None,
        });
        Ok(printable(&format!(
            "No uploads found in {}.{}",
            folder.prefix(),
            suggestion(folder.name(), others)
        )))
    }
}

/// A further sentence, if any of `names` is near to `given`.
fn suggestion<'a>(given: &str, names: impl Iterator<Item = &'a str>) -> String {
    let given = normalise(given);
    let mut near: Vec<_> = names
        .map(|name| (strsim::jaro_winkler(&given, &normalise(name)), name))
        .filter(|(likeness, _)| *likeness > 0.8)
        .collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let nearest: Vec<&str> = near.iter().take(3).map(|(_, name)| *name).collect();
    if nearest.is_empty() { String::new() } else { format!(" Did you mean {}?", listed(&nearest)) }
}

async fn on_directory(dir: &Path) -> Result<(Reconciler, Vec<Department>), CommandError> {
    if !dir.is_dir() {
        return Err(CommandError::Usage(format!(
            "{} is not a directory. Give --dir one that stands for the bucket.",
            dir.display()
        )));
    }
    let (store, departments) =
        (DirectoryStore::new(dir), config::departments(&environment).map_err(CommandError::Usage)?);
    for name in store.list_level("").await?.folders.iter().filter(|name| !name.starts_with('.')) {
        if !departments.iter().any(|department| department.name() == name) {
            eprintln!("Skipping {}/, which is not in DEPARTMENTS.", printable(name));
        }
    }
    let reconciler = Reconciler::new(Rc::new(store), Rc::new(DirectoryCatalog::new(dir)), None);
    Ok((reconciler.with_policy(policy(&departments)), departments))
}
