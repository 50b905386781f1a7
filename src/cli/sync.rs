//! `sync`: the function's work, for every folder, from a terminal.

use std::collections::{BTreeSet, VecDeque};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use indicatif::{ProgressBar, ProgressStyle};

use super::error::{COULD_NOT_RUN, CommandError};
use super::print;
use crate::catalog::DirectoryCatalog;
use crate::config::{self, environment};
use crate::connect::{connect, policy};
use crate::desired::DesiredFolder;
use crate::model::LooseFile;
use crate::naming::{Department, Place, printable};
use crate::reconcile::{Occasion, Progress, Reconciler, RunLog};
use crate::service_error::ServiceError;
use crate::store::{DirectoryStore, Store};

/// How often a folder that keeps changing is tried.
const MAX_ROUNDS: usize = 5;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Only this department or folder, such as parking or parking/permits
    prefix: Option<String>,
    /// Use DIR as the bucket and DIR/.glue as the catalog, with no AWS
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Print what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) async fn run(arguments: Arguments) -> Result<ExitCode, CommandError> {
    let (reconciler, departments) = match &arguments.dir {
        Some(dir) => on_directory(dir).await?,
        None => {
            let connection = connect().await.map_err(CommandError::Usage)?;
            (connection.reconciler, connection.config.departments)
        }
    };
    let mut places = chosen(&reconciler, &departments, arguments.prefix.as_deref()).await?;
    // Hidden unless standard error is a terminal.
    let style = ProgressStyle::with_template("{spinner} {pos}/{len} {elapsed} {wide_msg}")
        .unwrap_or(ProgressStyle::default_bar());
    let progress = ProgressBar::new(places.len() as u64).with_style(style);
    progress.enable_steady_tick(std::time::Duration::from_millis(200));
    let (mut faults, mut shown) = (0, false);
    let mut seen = BTreeSet::new();
    while let Some(place) = places.pop_front() {
        let name = printable(&place.to_string());
        progress.set_message(name.clone());
        let mut text = Vec::new();
        let woken_for_name = !seen.insert(place.clone());
        let ended = match arguments.dry_run {
            true => preview(&reconciler, &place, &mut text).await,
            false => reconcile(&reconciler, &place, woken_for_name, &mut text).await.map(
                |mut waiting| {
                    waiting.extend(
                        waiting.first().map(|other| Place::Overview(other.department().clone())),
                    );
                    waiting.retain(|other| !places.contains(other));
                    progress.inc_length(waiting.len() as u64);
                    // Before the overview, which is to show them.
                    waiting.into_iter().rev().for_each(|other| places.push_front(other));
                },
            ),
        };
        shown |= !text.is_empty();
        progress.suspend(|| {
            if let Err(error) = &ended {
                faults += 1;
                eprintln!("upload-catalog: {name}: {}", printable(&error.to_string()));
            }
            let mut out = io::stdout().lock();
            if text.is_empty() {
                Ok(())
            } else {
                writeln!(out, "{name}").and_then(|()| out.write_all(&text))
            }
        })?;
        progress.inc(1);
    }
    progress.finish_and_clear();
    if !shown && faults == 0 {
        let names: Vec<&str> = departments.iter().map(Department::name).collect();
        eprintln!(
            "No uploads found. They go in <department>/<table>/, and the departments are: {}.",
            names.join(", ")
        );
    }
    Ok(ExitCode::from(if faults > 0 { COULD_NOT_RUN } else { 0 }))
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

async fn chosen(
    reconciler: &Reconciler,
    departments: &[Department],
    prefix: Option<&str>,
) -> Result<VecDeque<Place>, CommandError> {
    let only = prefix.filter(|prefix| !prefix.is_empty()).map(|prefix| {
        Place::of(&format!("{}/", prefix.trim_end_matches('/')), departments).ok_or_else(|| {
            CommandError::Usage(format!(
                "{prefix} is not under a department in DEPARTMENTS. Give a prefix like \
                 parking/permits."
            ))
        })
    });
    let departments = match only.transpose()? {
        Some(Place::Folder(folder)) => {
            let overview = Place::Overview(folder.department().clone());
            return Ok([Place::Folder(folder), overview].into());
        }
        Some(Place::Department(department) | Place::Overview(department)) => vec![department],
        None => departments.to_vec(),
    };
    let mut places = VecDeque::new();
    for department in &departments {
        places.extend(reconciler.places(department).await?);
    }
    Ok(places)
}

/// Returns the folders that may be waiting for a table name that this one has given up.
async fn reconcile(
    reconciler: &Reconciler,
    place: &Place,
    woken_for_name: bool,
    out: &mut Vec<u8>,
) -> Result<Vec<Place>, CommandError> {
    let mut log = RunLog::default();
    let mut end = Ok(Progress::StillChanging);
    for _ in 0..MAX_ROUNDS {
        if matches!(end, Ok(Progress::StillChanging)) {
            end = reconciler
                .reconcile(place, Occasion { is_resumed: true, ..Occasion::default() }, &mut log)
                .await;
        }
    }
    log.table_writes.iter().try_for_each(|write| print::table_write(out, write, true))?;
    if end? == Progress::StillChanging {
        return Err(ServiceError::changed("the folder").into());
    }
    print_place(out, place, &log.desired, &log.loose_files)?;
    Ok(if log.may_have_freed_a_name(woken_for_name) {
        reconciler.waiting_for_name(place).await?
    } else {
        Vec::new()
    })
}

async fn preview(
    reconciler: &Reconciler,
    place: &Place,
    out: &mut Vec<u8>,
) -> Result<(), CommandError> {
    match place {
        Place::Overview(_) => Ok(()),
        Place::Department(department) => print_place(
            out,
            place,
            &DesiredFolder::default(),
            &reconciler.loose_files(department).await?,
        ),
        Place::Folder(folder) => {
            let preview = reconciler.preview(folder, None).await?;
            if !preview.plan.is_empty() || !preview.desired.files.is_empty() {
                print::plan(out, &preview.plan)?;
            }
            print_place(out, place, &preview.desired, &[])
        }
    }
}

fn print_place(
    out: &mut Vec<u8>,
    place: &Place,
    desired: &DesiredFolder,
    loose: &[LooseFile],
) -> Result<(), CommandError> {
    if !desired.files.is_empty() {
        print::tables(out, desired, &format!("{}.", place.department().database()))?;
        print::files(out, desired)?;
    }
    for LooseFile { object, problem, .. } in loose {
        writeln!(
            out,
            "  rejected  {}\n            {}",
            printable(&object.key),
            printable(problem)
        )?;
    }
    Ok(())
}
