//! Changes to `_table.toml` that the status page can offer. None of them lifts a mask, or only
//! silences a warning.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::naming::listed;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Cure {
    Encoding(String),
    /// The names to add.
    Formats(Vec<String>),
    AnyCase,
    DropTotals,
    Rename(Vec<Renaming>),
    ByName,
    LatestByName,
    EverySheet,
    Sheet(String),
    /// 0 for none.
    HeaderRow(u64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Renaming {
    pub from: String,
    pub to: String,
    /// The same two, as the uploader knows them.
    pub typed: [String; 2],
}

/// What it will do, in the uploader's words.
impl fmt::Display for Cure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sentence = match self {
            Self::Encoding(label) if label == "utf-8" => {
                "Read the text as UTF-8, so that £ signs and accents come out right."
            }
            Self::Encoding(_) => {
                "Read £ signs and accents the way that Excel's plain CSV saves them. Files that \
                 Excel saves as CSV UTF-8 will still be read."
            }
            Self::Formats(names) => &format!("Read {} files too.", listed(names)),
            Self::AnyCase => "Read files whose names end in capitals, such as .CSV.",
            Self::DropTotals => "Leave out the rows that are totals of other rows.",
            Self::Rename(renamings) => {
                let pairs = renamings.iter().map(|Renaming { typed: [from, to], .. }| {
                    format!("\"{from}\" into the column \"{to}\"")
                });
                &format!(
                    "Put {}. Use this only if they mean the same thing.",
                    Vec::from_iter(pairs).join(", and ")
                )
            }
            Self::ByName => {
                "Match columns by their headings, in any order. A column that a file lacks is \
                 empty in its rows."
            }
            Self::LatestByName => {
                "Go by the dates in the files' names, whenever they were uploaded."
            }
            Self::EverySheet => "Read every visible sheet of a workbook into the table.",
            Self::Sheet(name) => &format!("Read the sheet called {name} in place of the first."),
            Self::HeaderRow(0) => {
                "Read the first line as data, and number the columns in place of headings."
            }
            Self::HeaderRow(line) => {
                &format!("Take the headings from line {line}, and skip the lines above it.")
            }
        };
        out.write_str(sentence)
    }
}
