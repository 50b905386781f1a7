//! What the uploader is told about a folder as a whole.

use crate::settings::{Interval, SettingsError, SettingsFile};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Notice {
    #[error("{0}")]
    Mistake(SettingsError),
    #[error("The catalog refused a change to the table ({0}). Show this to the platform team.")]
    Refused(String),
    #[error(
        "Until this is mended the table keeps the files that it had. New uploads wait, and \
         deletions still apply."
    )]
    Frozen,
    #[error(
        "The view {0} could not be made, because its name is taken or too long, or the catalog \
         refused it."
    )]
    ViewBlocked(String),
    #[error(
        "{table} has no column {column}, so the view of its latest rows could not be made. Check \
         key and latest_by in _table.toml."
    )]
    KeyMissing { table: String, column: String },
    #[error(
        "The dates in {0} could be day-first or month-first, so they stay text. To settle it, put \
         dates = \"day_first\" in _table.toml, or give the column the type Date and a format such \
         as dd/MM/yyyy in _columns.csv."
    )]
    EitherWay(String),
    #[error("_columns.csv, line {line}: no file has a column {name}, so that line has no effect.")]
    UnusedColumn { name: String, line: u64 },
    #[error("{0} stays masked until _columns.csv says N for it under PII Data.")]
    StillMasked(String),
    #[error(
        "Nothing has been uploaded since {since}, but the settings expect a file every {interval}. \
         Upload the next one, or change expect_every."
    )]
    Overdue { since: String, interval: Interval },
    #[error(
        "The dates in {0} could be day-first or month-first, so latest_by cannot tell which is \
         latest. Put dates = \"day_first\" or dates = \"month_first\" in _table.toml."
    )]
    OrderUnclear(String),
    #[error("{0} keeps the rows that it had, because one of its files is waiting for a marker.")]
    HeldForMarker(String),
    #[error(
        "The rows that {0} had could not be kept while it waits, so they are missing from the \
         table. Upload its marker once its batch is whole."
    )]
    Withheld(String),
    #[error("No file has had {0} yet, so delete_when leaves nothing out.")]
    NothingDeleted(String),
    #[error(
        "latest_by compares {0} as text. If it holds dates, give it the type Date and their format \
         in _columns.csv."
    )]
    OrderedAsText(String),
    #[error(
        "name_pattern has a group with no name, so it makes no column. To make one, name the \
         group: write (?<year>...) in place of (...)."
    )]
    UnnamedGroup,
    #[error(
        "{name} is masked too, because it could hold {field} in another shape. If it does not, \
         list it in _columns.csv with N under PII Data."
    )]
    MaskedToo { name: String, field: String },
    #[error("{name}{} is not read. To apply it to every table beneath it, rename it to exactly \
     {}.", meant.place(), meant.name())]
    MisnamedDefaults { name: String, meant: SettingsFile },
}

impl Notice {
    pub(crate) fn settings_file(&self) -> Option<SettingsFile> {
        if let Self::Mistake(mistake) = self { Some(mistake.file) } else { None }
    }

    pub(crate) fn needs_attention(&self) -> bool {
        matches!(
            self,
            Self::Mistake(_)
                | Self::Refused(_)
                | Self::Frozen
                | Self::Withheld(_)
                | Self::Overdue { .. }
                | Self::OrderUnclear(_)
                | Self::ViewBlocked(_)
                | Self::KeyMissing { .. }
        )
    }
}
