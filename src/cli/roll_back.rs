//! `roll-back`: makes sure that a function which knows nothing of masks finds no masked folder.

use std::io::{self, Write};
use std::process::ExitCode;

use super::error::CommandError;
use super::target::{self, Target};
use crate::naming::{Place, counted, listed, printable};
use crate::reconcile::{MaskedFolder, Occasion, RunLog};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    target: target::Arguments,
    /// Only list the masked folders, and take no table away
    #[arg(long)]
    dry_run: bool,
}

pub(super) async fn run(arguments: Arguments) -> Result<ExitCode, CommandError> {
    let target = Target::open(&arguments.target).await?;
    let (reconciler, mut out) = (&target.reconciler, io::stdout());
    let mut left = 0;
    for department in &target.departments {
        for place in reconciler.places(department).await? {
            let Place::Folder(folder) = &place else { continue };
            if target.folder.as_ref().is_some_and(|only| only != folder) {
                continue;
            }
            let Some(before) = reconciler.masked_folder(folder).await? else { continue };
            let tables_before = listed(&before.tables);
            let after = if before.uploads == 0 && !arguments.dry_run {
                reconciler.reconcile(&place, Occasion::default(), &mut RunLog::default()).await?;
                reconciler.masked_folder(folder).await?
            } else {
                Some(before)
            };
            let line = match after {
                Some(MaskedFolder { uploads, tables }) => {
                    left += 1;
                    format!(
                        "masked   {} has {}. Its tables: {}.",
                        folder.prefix(),
                        counted(uploads as u64, "upload"),
                        listed(&tables)
                    )
                }
                None => format!("removed  {}: {tables_before}", folder.prefix()),
            };
            writeln!(out, "{}", printable(&line))?;
        }
    }
    match left {
        0 => writeln!(out, "No masked folder is left.")?,
        _ => writeln!(
            out,
            "Move each masked folder out of the bucket, and run this again. Do not switch another function on yet."
        )?,
    }
    Ok(ExitCode::from(u8::from(left > 0)))
}
