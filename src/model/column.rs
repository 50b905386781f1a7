//! A column of a table: where its values come from, and whether they may be seen.

use std::rc::Rc;

use crate::naming::FILE_COLUMNS;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column {
    /// Its identity, which files, masks and types are matched by.
    pub name: String,
    /// Its SQL name.
    pub catalog_name: Rc<str>,
    pub origin: Origin,
    pub mask: Mask,
    pub is_partition_key: bool,
}

impl AsRef<str> for Column {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// The files' own column of this name.
    File,
    /// The named group of `name_pattern` at this position.
    NameGroup(usize),
    Added(FileColumn),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mask {
    Shown,
    /// Every value reads `***`.
    Hidden,
    /// Every value is replaced by its keyed hash.
    Hashed,
}

impl Mask {
    pub(crate) fn is_on(self) -> bool {
        self != Self::Shown
    }
}

/// What `file_columns` adds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FileColumn {
    Source,
    File,
    UploadedAt,
    Line,
    Sheet,
    /// What the views of the latest rows sort on, where the others are not enough.
    Order,
    /// The date of its snapshot, in a history.
    AsAt,
}

impl FileColumn {
    pub(crate) const ALL: [Self; 6] =
        [Self::Source, Self::File, Self::UploadedAt, Self::Line, Self::Sheet, Self::Order];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Order => "_order",
            Self::AsAt => "_as_at",
            _ => FILE_COLUMNS[self as usize],
        }
    }
}
