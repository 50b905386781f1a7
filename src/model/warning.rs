//! Why a file that is in its table needs attention all the same, given the other files and the
//! settings.

use crate::input::SheetsLeftOut;
use crate::naming::listed;
use crate::types::Misfits;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Warning {
    #[error(
        "This file and {0} have largely the same rows, so a sum would count them twice. Delete \
         the one that is out of date. If both belong, put overlap = \"allow\" in _table.toml; if \
         each upload replaces the last, update = \"replace\"."
    )]
    Overlaps(String),
    #[error(
        "Only one sheet of a workbook is read, and rows on these are missing: {}. Move them onto \
         this sheet, or name the sheet that is meant in _table.toml, like sheet = \"Data\". To \
         read them all into the table, put sheet = \"*\" there, or for a table from each, split \
         = \"sheet\".", listed(&.0.missed))]
    SheetsMissed(SheetsLeftOut),
    #[error(
        "It has no rows, and has replaced a file that had some, so the table is empty. Upload it \
         with its rows. If it is meant to be empty, delete the earlier file, or where that has \
         gone, upload this one again."
    )]
    EmptySnapshot,
    #[error(
        "Some values of {0} are not the numbers or dates that others are, so latest_by counts \
         their rows as the oldest. Correct them, or give the column the type Text in \
         _columns.csv."
    )]
    Unordered(String),
    #[error(
        "It has {new} where {other} has {old}, so they are separate columns and a sum of one \
         misses the other. If the heading was reworded, put rename = {{ {new} = \"{old}\" }} in \
         _table.toml. If not, add an empty column {old} to this file."
    )]
    HeadingChanged { old: String, new: String, other: String },
    #[error(
        "{} not fit the type of {column} ({kind}){}. The typed view has NULL there. Correct or \
         empty the cells, or give the column another type in _columns.csv.{hint}",
        how_many(misfits),
        starting_with(misfits)
    )]
    Misfits { column: String, kind: String, misfits: Misfits, hint: &'static str },
}

fn how_many(misfits: &Misfits) -> String {
    match misfits.count {
        Some(1) => "1 value does".to_owned(),
        Some(count) => format!("{count} values do"),
        None => "Values do".to_owned(),
    }
}

/// Line 0 stands for a value in the file's name.
fn starting_with(misfits: &Misfits) -> String {
    match misfits.lines[..] {
        [0] => ", which comes from the file's name".to_owned(),
        _ => {
            let lines: Vec<String> =
                misfits.lines.iter().map(|line| format!("line {line}")).collect();
            format!(", starting with {}", listed(&lines))
        }
    }
}
