//! `sync`: the function's work, for every folder, from a terminal.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::error::{COULD_NOT_RUN, CommandError};
use super::print;
use super::target::{self, Target};
use crate::desired::DesiredFolder;
use crate::model::LooseFile;
use crate::naming::{Place, counted, printable};
use crate::reconcile::{Occasion, Progress, Reconciler, RunLog};
use crate::report::tally;
use crate::service_error::ServiceError;

/// How often a folder that keeps changing is tried.
const MAX_ROUNDS: usize = 5;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    target: target::Arguments,
    /// Print what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// What is said of one place, and what goes towards the summary.
#[derive(Default)]
struct Report {
    text: Vec<u8>,
    /// `None` if it has no uploads.
    needs_attention: Option<bool>,
    loose_files: usize,
    /// The folders that may be waiting for a table name that this one has given up.
    waiting: Vec<Place>,
}

#[derive(Default)]
struct Summary {
    /// Whether each folder with uploads needs attention.
    folders: BTreeMap<Place, bool>,
    loose_files: usize,
    faults: u64,
    has_shown_anything: bool,
}

pub(super) async fn run(arguments: Arguments) -> Result<ExitCode, CommandError> {
    let target = Target::open(&arguments.target).await?;
    let mut places = places(&target).await?;
    // Hidden unless standard error is a terminal.
    let style = ProgressStyle::with_template("{spinner} {pos}/{len} {elapsed} {wide_msg}")
        .unwrap_or(ProgressStyle::default_bar());
    let progress = ProgressBar::new(places.len() as u64).with_style(style);
    progress.enable_steady_tick(Duration::from_millis(200));
    let (mut summary, mut seen) = (Summary::default(), BTreeSet::new());
    while let Some(place) = places.pop_front() {
        progress.set_message(printable(&place.to_string()));
        let (mut report, woken_for_name) = (Report::default(), !seen.insert(place.clone()));
        let ended = match arguments.dry_run {
            true => preview(&target.reconciler, &place, &mut report).await,
            false => reconcile(&target.reconciler, &place, woken_for_name, &mut report).await,
        };
        progress.suspend(|| summary.add(&place, &report, ended))?;
        // At the front, so that the overview comes after them.
        for other in report.waiting {
            if !places.contains(&other) {
                progress.inc_length(1);
                places.push_front(other);
            }
        }
        progress.inc(1);
    }
    progress.finish_and_clear();
    if summary.has_shown_anything || summary.faults > 0 {
        summary.print(&mut io::stdout().lock())?;
    } else {
        eprintln!("{}", target.nothing_found().await?);
    }
    Ok(ExitCode::from(if summary.faults > 0 { COULD_NOT_RUN } else { 0 }))
}

async fn places(target: &Target) -> Result<VecDeque<Place>, CommandError> {
    if let Some(folder) = &target.folder {
        return Ok(
            [Place::Folder(folder.clone()), Place::Overview(folder.department().clone())].into()
        );
    }
    let mut places = VecDeque::new();
    for department in &target.departments {
        places.extend(target.reconciler.places(department).await?);
    }
    Ok(places)
}

async fn reconcile(
    reconciler: &Reconciler,
    place: &Place,
    woken_for_name: bool,
    report: &mut Report,
) -> Result<(), CommandError> {
    let (mut log, occasion) =
        (RunLog::default(), Occasion { is_resumed: true, ..Occasion::default() });
    let mut end = Ok(Progress::StillChanging);
    for _ in 0..MAX_ROUNDS {
        if matches!(end, Ok(Progress::StillChanging)) {
            end = reconciler.reconcile(place, occasion, &mut log).await;
        }
    }
    log.table_writes
        .iter()
        .try_for_each(|write| print::table_write(&mut report.text, write, true))?;
    if end? == Progress::StillChanging {
        return Err(ServiceError::changed("the folder").into());
    }
    report.describe(place, &log.desired, &log.loose_files)?;
    if log.may_have_freed_a_name(woken_for_name) {
        report.waiting = reconciler.waiting_for_name(place).await?;
    }
    Ok(())
}

async fn preview(
    reconciler: &Reconciler,
    place: &Place,
    report: &mut Report,
) -> Result<(), CommandError> {
    match place {
        Place::Overview(_) => {}
        Place::Department(department) => report.describe(
            place,
            &DesiredFolder::default(),
            &reconciler.loose_files(department).await?,
        )?,
        Place::Folder(folder) => {
            let preview = reconciler.preview(folder, None).await?;
            if !preview.plan.is_empty() || !preview.desired.files.is_empty() {
                print::plan(&mut report.text, &preview.plan)?;
            }
            report.describe(place, &preview.desired, &[])?;
        }
    }
    Ok(())
}

impl Report {
    fn describe(
        &mut self,
        place: &Place,
        desired: &DesiredFolder,
        loose: &[LooseFile],
    ) -> io::Result<()> {
        let out = &mut self.text;
        if !desired.files.is_empty() {
            self.needs_attention = Some(desired.needs_attention());
            print::tables(out, desired, &format!("{}.", place.department().database()))?;
            print::files(out, desired)?;
        }
        self.loose_files = loose.len();
        loose.iter().try_for_each(|LooseFile { object, problem, .. }| {
            writeln!(
                out,
                "  rejected  {}\n            {}",
                printable(&object.key),
                printable(&problem.to_string())
            )
        })
    }
}

impl Summary {
    /// Prints the report too.
    fn add(
        &mut self,
        place: &Place,
        report: &Report,
        ended: Result<(), CommandError>,
    ) -> io::Result<()> {
        let name = printable(&place.to_string());
        if let Err(error) = ended {
            self.faults += 1;
            eprintln!("upload-catalog: {name}: {}", printable(&error.to_string()));
        }
        self.folders.extend(report.needs_attention.map(|needs| (place.clone(), needs)));
        self.loose_files += report.loose_files;
        if report.text.is_empty() {
            return Ok(());
        }
        self.has_shown_anything = true;
        let mut out = io::stdout().lock();
        writeln!(out, "{name}")?;
        out.write_all(&report.text)
    }

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let broken: Vec<&Place> =
            self.folders.iter().filter(|(_, needs)| **needs).map(|(place, _)| place).collect();
        writeln!(out)?;
        broken.iter().try_for_each(|place| {
            writeln!(out, "Needs attention: {}", printable(&place.to_string()))
        })?;
        write!(out, "{}", tally(self.folders.len(), broken.len(), self.loose_files))?;
        match self.faults {
            0 => writeln!(out),
            faults => writeln!(out, " Stopped by {}, given above.", counted(faults, "fault")),
        }
    }
}
