//! Which columns the copy of one file has, and where each one's values come from. Parquet is read
//! by name, so a copy has no column that its file lacks, and other files make no difference to it.

use std::borrow::Cow;
use std::rc::Rc;

use serde::Serialize;

use super::OutputSchema;
use crate::model::{FileColumn, Mask, Origin, Partition, Source};
use crate::types::{ColumnType, Conversion, Known, NameOrder, Profile, Resolved, Type, Typed};

const MASK: &str = "***";
/// Sorts before any character of a value or a name.
pub(super) const END_OF_PART: char = '\u{1}';

/// What the copies of one table have in common.
#[derive(Debug)]
pub(crate) struct CopyFormat {
    pub schema: Rc<OutputSchema>,
    /// One for each column, in the typed table.
    pub types: Option<Vec<Resolved>>,
    /// The column that `latest_by` names, and how its values compare.
    pub latest_by: Option<(usize, Resolved)>,
    /// Set when that column is `_file`.
    pub name_order: Option<NameOrder>,
}

#[derive(Serialize)]
pub(crate) struct CopyColumn {
    /// Its place in the table, which a new column can change.
    #[serde(skip)]
    pub place: usize,
    pub name: Rc<str>,
    pub(super) cell: Cell,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_hashed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) conversion: Option<Conversion>,
}

/// Where one value comes from.
#[derive(Serialize)]
pub(super) enum Cell {
    /// The file's cell at this place.
    InFile(usize),
    Fixed(String),
    Null,
    Line,
    /// Text that sorts the latest row last: the value of `latest_by`, then `source`, then the line.
    Order {
        latest_by: Option<Box<(Cell, Conversion)>>,
        source: String,
    },
}

impl CopyColumn {
    pub(crate) fn column_type(&self) -> ColumnType {
        self.conversion.as_ref().map_or(Type::Text.into(), |conversion| conversion.to)
    }
}

impl CopyFormat {
    /// The one that comes from the file's own cells at `at`, unless the table hides it. It depends only
    /// on that column's name and profile, and on the file's decimal mark.
    pub(super) fn own_column(&self, source: &Source, at: usize) -> Option<CopyColumn> {
        let place = self.schema.place_of_own(&source.column_names()[at])?;
        let profile = source.scan.profiles.get(at).map(|profile| Cow::Borrowed(&**profile));
        (self.schema.columns[place].mask != Mask::Hidden)
            .then(|| self.column(place, Cell::InFile(at), source, || profile))
    }

    /// The columns that every copy has, whatever its file holds.
    pub(crate) fn added_columns(&self, source: &Source) -> Vec<CopyColumn> {
        let places = self.schema.places_of_added().iter();
        let columns = places.map(|&place| {
            self.column(place, self.cell(place, source), source, || {
                source.profile(&self.schema.columns[place])
            })
        });
        columns.collect()
    }

    /// The values of the file's partition, as the catalog takes them. Empty if there are none.
    pub(crate) fn partition_of(&self, added: &[CopyColumn]) -> Vec<String> {
        let keys = added.iter().filter(|column| self.schema.columns[column.place].is_partition_key);
        let values = keys.map(|key| match (&key.cell, &key.conversion) {
            (Cell::Fixed(text), Some(conversion)) => conversion.convert(text, Known::Nothing),
            (Cell::Fixed(text), None) => Typed::Text(text),
            _ => Typed::Null,
        });
        values.map(|value| Partition::value(&value.to_string())).collect()
    }

    fn column<'s>(
        &self,
        place: usize,
        cell: Cell,
        source: &Source,
        profile: impl FnOnce() -> Option<Cow<'s, Profile>>,
    ) -> CopyColumn {
        let column = &self.schema.columns[place];
        let conversion = self
            .types
            .as_ref()
            .map(|types| types[place].conversion(&profile().unwrap_or_default(), source.mark()));
        CopyColumn {
            place,
            name: column.catalog_name.clone(),
            cell,
            is_hashed: column.mask == Mask::Hashed,
            conversion,
        }
    }

    fn cell(&self, place: usize, source: &Source) -> Cell {
        let column = &self.schema.columns[place];
        match column.origin {
            _ if column.mask == Mask::Hidden => Cell::Fixed(MASK.to_owned()),
            Origin::File => source.place_of(&column.name).map_or(Cell::Null, Cell::InFile),
            Origin::Added(FileColumn::Line) => Cell::Line,
            Origin::Added(FileColumn::Order) => self.order(source),
            origin => match self.schema.fixed_value(origin, source) {
                // The catalog has no empty value for a partition.
                text if text.is_empty() && column.is_partition_key => Cell::Null,
                text => Cell::Fixed(text),
            },
        }
    }

    fn order(&self, source: &Source) -> Cell {
        let latest_by = self.latest_by.as_ref().map(|(place, resolved)| {
            let profile = source.profile(&self.schema.columns[*place]).unwrap_or_default();
            let conversion = resolved.conversion(&profile, source.mark());
            let by_name =
                self.name_order.as_ref().map(|order| order.sort_text(&source.file.full_path()));
            Box::new((by_name.map_or_else(|| self.cell(*place, source), Cell::Fixed), conversion))
        });
        let [time, file] = [FileColumn::UploadedAt, FileColumn::File]
            .map(|added| self.schema.fixed_value(Origin::Added(added), source));
        let source = format!("{END_OF_PART}{time} {file}{END_OF_PART}{:05} ", source.position);
        Cell::Order { latest_by, source }
    }
}
