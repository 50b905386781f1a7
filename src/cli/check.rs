//! `check`: what a file or a table folder on disk would become.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use serde_json::{Value, json};

use super::{Failure, print};
use crate::catalog::NoCatalog;
use crate::naming::{Department, Object, TableFolder, normalise};
use crate::reconcile::{Preview, Reconciler, Sources};
use crate::report::printable;
use crate::settings::SettingsFile;
use crate::store::DirectoryStore;
use crate::table::{Design, Outcome, TableDesign};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A file or a table folder. Settings files in the same folder apply.
    path: PathBuf,
    /// Print the table as a query would return it, as CSV with the column names first
    #[arg(long, conflicts_with = "json")]
    rows: bool,
    /// Print the columns and each file's verdict as JSON
    #[arg(long)]
    json: bool,
    /// The table meant, where `split` makes several
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
}

pub(super) async fn run(arguments: Arguments) -> Result<ExitCode, Failure> {
    let (directory, file) = locate(&arguments.path)?;
    let folder = stand_in(&directory)?;
    let store = DirectoryStore::mounted(&directory, &folder.prefix());
    let only = file.map(|file| with_settings(&store, &folder, &file)).transpose()?;
    let reconciler = Reconciler::new(Rc::new(store), Rc::new(NoCatalog), None);
    let preview = reconciler.preview(&folder, only).await?;
    let design = &preview.design;
    let table = choose(design, &arguments)?;

    let mut out = io::stdout().lock();
    if arguments.json {
        writeln!(out, "{:#}", to_json(design, table))?;
    } else if arguments.rows {
        print::notices(&mut io::stderr(), design)?;
        design
            .files
            .iter()
            .filter(|file| file.has_messages())
            .try_for_each(|file| print::file(&mut io::stderr(), file))?;
        if let Some(table) = table {
            print_rows(out, table, &preview, &reconciler).await?;
        }
    } else {
        writeln!(out, "{}", printable(&arguments.path.display().to_string()))?;
        print::tables(&mut out, design, "")?;
        print::files(&mut out, design)?;
    }
    Ok(ExitCode::from(u8::from(design.has_rejections())))
}

/// The table folder, and the name of the one file in it that is meant, if any.
fn locate(path: &Path) -> Result<(PathBuf, Option<String>), Failure> {
    let unreadable =
        |error: io::Error| Failure::Usage(format!("cannot read {}: {error}", path.display()));
    let metadata = path.metadata().map_err(unreadable)?;
    if metadata.is_dir() {
        return Ok((path.canonicalize().map_err(unreadable)?, None));
    }
    let name = path.file_name().and_then(|name| name.to_str()).filter(|_| metadata.is_file());
    let name = name.ok_or_else(|| {
        Failure::Usage(format!("{} is not an ordinary file with a UTF-8 name", path.display()))
    })?;
    let parent = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    // A settings file says nothing by itself, so its whole folder is checked.
    let is_settings = SettingsFile::BOTH.iter().any(|file| file.name() == name);
    Ok((parent.canonicalize().map_err(unreadable)?, (!is_settings).then(|| name.to_owned())))
}

/// A place in the bucket for `directory`. Where it happens to be on disk must not get a file rejected.
fn stand_in(directory: &Path) -> Result<TableFolder, Failure> {
    let name = |path: Option<&Path>| path?.file_name()?.to_str().map(str::to_owned);
    let department = name(directory.parent())
        .and_then(|name| Department::new(&name))
        .or_else(|| Department::new("department"));
    let own = name(Some(directory)).filter(|name| !normalise(name).is_empty()).unwrap_or_default();
    let folder = department
        .and_then(|d| d.folder(&own).filter(|_| !own.is_empty()).or_else(|| d.folder("table")));
    folder.ok_or_else(|| {
        Failure::Usage(format!("{} cannot stand for a table folder", directory.display()))
    })
}

fn with_settings(
    store: &DirectoryStore,
    folder: &TableFolder,
    file: &str,
) -> Result<Vec<Object>, Failure> {
    let names = SettingsFile::BOTH.map(SettingsFile::name).into_iter().chain([file]);
    Ok(names
        .filter_map(|name| store.find(&folder.key(name)).transpose())
        .collect::<Result<_, _>>()?)
}

fn choose<'a>(
    design: &'a Design,
    arguments: &Arguments,
) -> Result<Option<&'a TableDesign>, Failure> {
    let names = || {
        design
            .tables
            .iter()
            .map(|table| table.definition.name.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    };
    match &arguments.table {
        Some(name) => match design.tables.iter().find(|table| table.definition.name == *name) {
            None => Err(Failure::Usage(format!(
                "there is no table {name}. The tables are: {}",
                names()
            ))),
            table => Ok(table),
        },
        None if arguments.rows && design.tables.len() > 1 => Err(Failure::Usage(format!(
            "this makes several tables. Choose one with --table: {}",
            names()
        ))),
        None => Ok(design.tables.first()),
    }
}

fn to_json(design: &Design, table: Option<&TableDesign>) -> Value {
    let file = |file: &Outcome| {
        json!({
            "name": file.name,
            "status": file.status,
            "delimiter": file.sniffed.map(|(delimiter, _)| delimiter),
            "header_line": file.sniffed.map(|(_, line)| line),
            "rows": file.rows,
            "messages": file.messages(),
            "table": file.table,
        })
    };
    let summary = |TableDesign { definition, counts, .. }: &TableDesign| {
        let columns = definition.column_names();
        json!({"name": definition.name, "columns": columns, "rows": counts.rows})
    };
    json!({
        "columns": table.map(|table| table.definition.column_names()).unwrap_or_default(),
        "files": design.files.iter().map(file).collect::<Vec<_>>(),
        "tables": design.tables.iter().map(summary).collect::<Vec<_>>(),
        "messages": design.notices.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "needs_attention": design.needs_attention(),
    })
}

async fn print_rows(
    out: io::StdoutLock<'_>,
    table: &TableDesign,
    preview: &Preview,
    reconciler: &Reconciler,
) -> Result<(), Failure> {
    let Some((shape, files)) = &table.rows else { return Ok(()) };
    let on_terminal = out.is_terminal();
    let mut writer = csv::Writer::from_writer(out);
    let mut written = writer.write_record(table.definition.column_names());
    let sources = Sources::new(reconciler);
    for source in files {
        let write = |cells: &mut dyn Iterator<Item = &str>| {
            // CSV has no NULL, so a missing cell is an empty one.
            let cells = cells.chain(std::iter::repeat_with(|| "")).take(shape.columns.len());
            written = if on_terminal {
                writer.write_record(cells.map(printable))
            } else {
                writer.write_record(cells)
            };
            written.is_ok()
        };
        sources.each_row(source, shape, &preview.settings.read, write).await?;
        if written.is_err() {
            break;
        }
    }
    match written.map_err(csv::Error::into_kind) {
        Ok(()) => Ok(writer.flush()?),
        Err(csv::ErrorKind::Io(error)) => Err(error.into()),
        Err(other) => Err(io::Error::other(format!("{other:?}")).into()),
    }
}
