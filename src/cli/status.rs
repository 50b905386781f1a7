//! `status`: how each table stands, from what the function has stored.

use std::io::{self, Write};
use std::process::ExitCode;

use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};

use super::error::CommandError;
use super::target::{self, Target};
use crate::naming::{Department, counted, printable, printable_json};
use crate::report::{TableStatus, summary, timestamp};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    target: target::Arguments,
    /// List only what needs attention
    #[arg(long)]
    problems: bool,
    /// Print JSON, with the columns of _upload_tables
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(arguments: Arguments) -> Result<ExitCode, CommandError> {
    let target = Target::open(&arguments.target).await?;
    let mut all = Vec::new();
    for department in &target.departments {
        let mut statuses = target.reconciler.statuses(department).await?;
        statuses.retain(|status| {
            target.folder.as_ref().is_none_or(|only| status.folder.as_deref() == Some(only.name()))
        });
        all.extend((!statuses.is_empty()).then_some((department, statuses)));
    }
    if all.is_empty() {
        let advice = format!(
            "{} A folder has a status once the function or sync has seen it.",
            target.nothing_found().await?
        );
        if target.folder.is_some() {
            return Err(CommandError::Usage(advice));
        }
        eprintln!("{advice}");
    }
    let mut rows: Vec<_> = all
        .iter()
        .flat_map(|(department, in_department)| {
            in_department.iter().map(move |status| (*department, status))
        })
        .collect();
    rows.sort_by_key(|&(department, status)| {
        (status.problem.is_none(), department, &status.folder)
    });
    let needs_attention = rows.iter().any(|(_, status)| status.problem.is_some());
    rows.retain(|(_, status)| status.problem.is_some() || !arguments.problems);
    let mut out = io::stdout().lock();
    if arguments.json {
        let report = json!({"tables": Vec::from_iter(rows.into_iter().map(to_json)), "needs_attention": needs_attention});
        writeln!(out, "{}", printable_json(&format!("{report:#}")))?;
    } else {
        rows.into_iter().try_for_each(|row| print(&mut out, row))?;
        all.iter().try_for_each(|(department, in_department)| {
            writeln!(out, "{} {}", department.prefix(), summary(in_department))
        })?;
    }
    Ok(ExitCode::from(u8::from(needs_attention)))
}

fn to_json((department, status): (&Department, &TableStatus)) -> Value {
    let last_upload = status.last_upload.and_then(|seconds| DateTime::from_timestamp(seconds, 0));
    json!({
        "department": department.name(),
        "folder": status.folder,
        "table_name": status.table_name,
        "status": status.word(),
        "file_count": status.file_count,
        "row_count": status.row_count,
        "files_left_out": status.files_left_out,
        "last_upload": last_upload.map(|moment| moment.to_rfc3339_opts(SecondsFormat::Secs, true)),
        "problem": status.problem,
    })
}

fn print(
    out: &mut impl Write,
    (department, status): (&Department, &TableStatus),
) -> io::Result<()> {
    let place = department.prefix()
        + &status.folder.as_ref().map(|name| format!("{name}/")).unwrap_or_default();
    let mut facts = match &status.table_name {
        Some(name) => format!(
            "{name}, {} from {}",
            counted(status.row_count, "row"),
            counted(status.file_count as u64, "file")
        ),
        None => "no table".to_owned(),
    };
    facts.extend(
        (status.files_left_out > 0).then(|| format!(", {} left out", status.files_left_out)),
    );
    facts.extend(
        status.last_upload.and_then(timestamp).map(|time| format!(", last upload {time} UTC")),
    );
    writeln!(out, "{:<9}  {}: {}", status.word(), printable(&place), printable(&facts))?;
    status.problem.iter().try_for_each(|problem| writeln!(out, "           {}", printable(problem)))
}
