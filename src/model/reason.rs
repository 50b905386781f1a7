//! Why a file gives no rows: it cannot be read, or it has no place in a table.

use std::fmt;

use crate::input::{Delimiter, FileError};
use crate::naming::{listed, shorten};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Reason {
    #[error(transparent)]
    Unreadable(#[from] FileError),
    #[error(
        "The file is in a subfolder. Move it up into the table's folder, or to a folder of its \
         own. To read subfolders, put subfolders = true in _table.toml."
    )]
    Subfolder,
    #[error(
        "If this is meant to hold settings, rename it to exactly {0}. Notepad may have added .txt."
    )]
    MisnamedSettings(&'static str),
    #[error(
        "The folder is over the limit of 20,000 files. Join small files together, or delete old \
         ones."
    )]
    TooManyFiles,
    #[error("The folder is at the limit of 200 tables. Move some files to another folder.")]
    TooManyTables,
    #[error(
        "With this file the table would pass the limit of 1,500 columns. Give it a folder of its \
         own."
    )]
    TooManyColumns,
    #[error(
        "The name does not match name_pattern in _table.toml. Rename the file, or correct the \
         pattern."
    )]
    NameMismatch,
    #[error(
        "No table name can be made from \"{0}\". It needs a letter from a to z or a digit, and \
         the whole name must be at most 255 characters. Rename it."
    )]
    NoTableName(String),
    #[error(
        "The folder's name is over the limit of about 800 bytes. Move the files to a folder with \
         a shorter name."
    )]
    FolderNameTooLong,
    #[error(
        "\"{own}\" and \"{other}\" would both make the table {table}, and \"{other}\" has it. \
         Rename one of them."
    )]
    PartClash { own: String, other: String, table: String },
    #[error("The table name {table} is taken by {}. Move the files to a folder with another name.",
        .by.as_ref().map_or(
            "a table that this service did not make"
.into(), |by| format!("the folder {by}")))]
    NameTaken { table: String, by: Option<String> },
    #[error("The catalog refused the table ({0}). Show this to the platform team.")]
    Refused(String),
    #[error("{0}")]
    HeaderMismatch(Box<Difference>),
    #[error(
        "The file has {found} columns, but _columns.csv lists {listed}, so it is not certain \
         which to mask. Give every column a named row there, in the file's order."
    )]
    ColumnsUnlisted { found: usize, listed: usize },
    #[error(
        "The heading that is {before} in the other files would be {now} in this one. Headings \
         that differ only in symbols, or have no letter from a to z, are told apart by their \
         order. Put them in the same places as in the other files, or reword them."
    )]
    HeadingsSwapped { before: String, now: String },
    #[error(
        "The file has no column {0}, which _table.toml gives as a key. Add it, or if it has \
         another heading here, set rename in _table.toml."
    )]
    NoKey(String),
    #[error(
        "This is a .{own} file, but the table is made of .{table} files. Save it as .{table}, or \
         give it a folder of its own."
    )]
    ExtensionMismatch { own: &'static str, table: String },
    #[error(
        "Its values are separated by a {own}, but the table's files use a {table}. Save it the \
         same way as the others, or put match_columns = \"by_name\" in _table.toml."
    )]
    DelimiterMismatch { own: Delimiter, table: Delimiter },
    #[error(
        "It has no column in common with the other files. Give it the same headings as they have, \
         or a folder of its own."
    )]
    Unrelated,
    #[error(
        "It has no keys, so there are no columns yet. The table will appear with the first file \
         that has some."
    )]
    NoColumns,
    #[error("Left out by {0} in the settings.")]
    NotChosen(&'static str),
    #[error("Replaced by a later file, as the settings say.")]
    Replaced,
    #[error("Waiting for a {0} that is at least as new as it, in its own directory.")]
    AwaitsMarker(String),
    #[error("Waiting for the marker of {0}, with which it must arrive.")]
    AwaitsOther(String),
    #[error("Its snapshot is not used, because {0} in it cannot be. Mend or delete that file.")]
    SnapshotBroken(String),
    #[error("Waiting until the folder's problem is mended.")]
    Waiting,
}

impl Reason {
    pub(super) fn was_asked_for(&self) -> bool {
        matches!(self, Self::NotChosen(_) | Self::Replaced) || self.is_a_wait()
    }

    /// Whether the file is only waiting for its batch to end.
    pub(super) fn is_a_wait(&self) -> bool {
        matches!(self, Self::AwaitsMarker(_) | Self::AwaitsOther(_))
    }

    /// Whether the file is simply not ours to read, as opposed to rejected.
    pub(super) fn means_ignored(&self) -> bool {
        match self {
            Self::Unreadable(error) => error.means_ignored(),
            Self::MisnamedSettings(_)
            | Self::NotChosen(_)
            | Self::Replaced
            | Self::Waiting
            | Self::SnapshotBroken(_) => true,
            other => other.is_a_wait(),
        }
    }
}

/// How a file's header differs from the table's.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Difference {
    pub line: u64,
    /// A file that has the table's header.
    pub to_match: String,
    /// Whether the added "headings" may be data, which must stay out of logs and alerts.
    pub hides_added: bool,
    pub added: Vec<Heading>,
    pub missing: Vec<Heading>,
    pub moved: Vec<Heading>,
    pub shared: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Heading {
    pub typed: String,
    pub name: String,
    pub position: usize,
}

impl fmt::Display for Heading {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.typed.trim() {
            "" => out.write_str(&self.name),
            typed if typed.to_lowercase() == self.name => write!(out, "\"{typed}\""),
            typed => write!(out, "\"{}\" ({})", shorten(typed, 200), self.name),
        }
    }
}

fn headings(list: &[Heading]) -> String {
    listed(&Vec::from_iter(list.iter().map(ToString::to_string)))
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            0 => out.write_str("The columns do not match the table's.")?,
            line => write!(out, "The header on line {line} does not match the table's.")?,
        }
        if self.hides_added {
            out.write_str(" Its headings are not shown, in case they are data.")?;
        } else if !self.added.is_empty() {
            write!(out, " Added: {}.", headings(&self.added))?;
        }
        if self.added.iter().any(|heading| heading.name.starts_with("unnamed_")) {
            out.write_str(
                " An unnamed column has values but no heading; it may be a note beside the table.",
            )?;
        }
        if !self.missing.is_empty() {
            write!(out, " Missing: {}.", headings(&self.missing))?;
        }
        if !self.moved.is_empty() {
            write!(out, " Moved, so in another order: {}.", headings(&self.moved))?;
        }
        write!(
            out,
            " Give it the same headings in the same order as {}, or a folder of its own. To \
             allow differences, put match_columns = \"by_name\" in _table.toml.",
            self.to_match
        )
    }
}
