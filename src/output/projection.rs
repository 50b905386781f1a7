//! Turns a source's row into the values of its copy: columns added, masked and typed.

use std::fmt::Write;

use parquet::errors::ParquetError;
use serde::Serialize;

use super::copy_format::{Cell, CopyColumn, CopyFormat};
use super::parquet::ParquetWriter;
use crate::input::Row;
use crate::mask_key::MaskKey;
use crate::model::Source;
use crate::types::{Conversion, Known, Typed};

/// A [`CopyFormat`] applied to one source.
#[derive(Serialize)]
pub(crate) struct Projection {
    /// In the table's order.
    pub columns: Vec<CopyColumn>,
    /// So that the page's sample follows the key.
    masks: Vec<String>,
    #[serde(skip)]
    mask_key: Option<MaskKey>,
    /// Hold the current cell, where it has to be made, and its hash.
    #[serde(skip)]
    made: String,
    #[serde(skip)]
    hash: String,
}

impl Projection {
    pub(crate) fn new(format: &CopyFormat, source: &Source) -> Self {
        let places = 0..source.column_names().len();
        let mut columns = Vec::from_iter(places.filter_map(|at| format.own_column(source, at)));
        columns.extend(format.added_columns(source));
        columns.sort_by_key(|column| column.place);
        if columns.is_empty() {
            // A record with no keys is still a row, and Parquet can hold none without a column.
            let name = "_none".into();
            columns.push(CopyColumn {
                place: usize::MAX,
                name,
                cell: Cell::Null,
                is_hashed: false,
                conversion: None,
            });
        }
        let schema = &format.schema;
        Self {
            columns,
            masks: schema.masks(),
            mask_key: schema.mask_key.clone(),
            made: String::new(),
            hash: String::new(),
        }
    }

    /// Adds the row to `writer`, which has these columns.
    #[inline]
    pub(crate) fn write(
        &mut self,
        row: &Row,
        writer: &mut ParquetWriter,
    ) -> Result<(), ParquetError> {
        self.apply(row, writer.starts_a_row_group(), |column, value| writer.push(column, value));
        writer.end_row()
    }

    /// Gives `each` the position and the value of its columns. Those that are the same in every row
    /// are left out, unless `with_constants`.
    #[inline]
    fn apply(&mut self, row: &Row, with_constants: bool, mut each: impl FnMut(usize, Typed)) {
        for (at, column) in self.columns.iter().enumerate() {
            if !with_constants && matches!(column.cell, Cell::Fixed(_) | Cell::Null) {
                continue;
            }
            let Some((mut text, known)) = text_of(&column.cell, row, &mut self.made) else {
                each(at, Typed::Null);
                continue;
            };
            if column.is_hashed {
                self.hash.clear();
                self.mask_key.iter().for_each(|key| key.hash(text, &mut self.hash));
                text = &self.hash;
            }
            match &column.conversion {
                Some(conversion) => each(at, conversion.convert(text, known)),
                None => each(at, Typed::Text(text)),
            }
        }
    }

    /// The row as a query shows it, in a table of `width` columns. NULL is empty.
    pub(crate) fn shown(&mut self, row: &Row, width: usize) -> Vec<String> {
        let mut values = Vec::with_capacity(self.columns.len());
        self.apply(row, true, |_, value| values.push(value.to_string()));
        let mut cells = vec![String::new(); width];
        for (column, value) in
            self.columns.iter().zip(values).filter(|(column, _)| column.place < width)
        {
            cells[column.place] = value;
        }
        cells
    }
}

/// `None` for NULL.
#[inline(always)]
fn text_of<'a>(cell: &'a Cell, row: &'a Row, made: &'a mut String) -> Option<(&'a str, Known)> {
    match cell {
        Cell::InFile(at) => return Some((row.get(*at)?, row.known(*at))),
        Cell::Fixed(text) => return Some((text, Known::Nothing)),
        Cell::Null => return None,
        Cell::Line => {
            made.clear();
            made.push_str(itoa::Buffer::new().format(row.line));
        }
        Cell::Order { latest_by, source } => write_order(latest_by.as_deref(), source, row, made),
    }
    Some((made, Known::Nothing))
}

#[inline(never)]
fn write_order(latest_by: Option<&(Cell, Conversion)>, source: &str, row: &Row, out: &mut String) {
    out.clear();
    if let Some((cell, conversion)) = latest_by
        && let Some((text, known)) = text_of(cell, row, &mut String::new())
    {
        conversion.write_sort_key(text, known, out);
    }
    _ = write!(out, "{source}{:010}", row.line);
}
