//! Turns a source's row into the table's row: columns reordered, added and masked.

use serde::Serialize;

use super::{OutputSchema, write_line};
use crate::input::{Delimiter, Row};
use crate::mask_key::MaskKey;
use crate::model::{FileColumn, Mask, Origin, Source};

const MASK: &str = "***";

/// Where one value comes from.
#[derive(Serialize, PartialEq)]
enum Cell {
    Own(usize),
    Fixed(String),
    Line,
    Absent,
    /// The hash of what the other would give. It holds the current row's.
    Hashed(Box<Cell>, String),
}

impl Cell {
    fn new(at: usize, schema: &OutputSchema, source: &Source) -> Self {
        let plain = Self::unhashed(at, schema, source);
        if schema.columns[at].mask == Mask::Hashed {
            Self::Hashed(Box::new(plain), String::new())
        } else {
            plain
        }
    }

    fn unhashed(at: usize, schema: &OutputSchema, source: &Source) -> Self {
        let (column, names) = (&schema.columns[at], source.column_names());
        match column.origin {
            _ if column.mask == Mask::Hidden => Self::Fixed(MASK.to_owned()),
            Origin::File if names.get(at) == Some(&column.name) => Self::Own(at),
            Origin::File => {
                let missing =
                    if source.has_keys() { Self::Fixed(String::new()) } else { Self::Absent };
                names.iter().position(|own| *own == column.name).map_or(missing, Self::Own)
            }
            Origin::Added(FileColumn::Line) => Self::Line,
            origin => schema.fixed_value(origin, source).map_or(Self::Absent, Self::Fixed),
        }
    }

    #[inline]
    fn value<'a>(&'a self, row: &'a Row, line: &'a str) -> Option<&'a str> {
        match self {
            Self::Own(at) => row.get(*at),
            Self::Fixed(text) | Self::Hashed(_, text) => Some(text),
            Self::Line => Some(line),
            Self::Absent => None,
        }
    }
}

/// An [`OutputSchema`] applied to one source.
#[derive(Serialize)]
pub(crate) struct Projection {
    cells: Vec<Cell>,
    /// So that the page's sample follows the key.
    masks: Vec<String>,
    #[serde(skip)]
    mask_key: Option<MaskKey>,
    /// The current row's line number, where a column shows it.
    #[serde(skip)]
    line: Option<String>,
}

impl Projection {
    pub(crate) fn new(schema: &OutputSchema, source: &Source) -> Self {
        let cells: Vec<Cell> =
            (0..schema.columns.len()).map(|at| Cell::new(at, schema, source)).collect();
        let line = schema
            .columns
            .iter()
            .any(|column| column.origin == Origin::Added(FileColumn::Line))
            .then(String::new);
        Self { line, cells, masks: schema.masks(), mask_key: schema.mask_key.clone() }
    }

    /// Appends the mirror's line for `row`.
    #[inline]
    pub(crate) fn write(&mut self, out: &mut Vec<u8>, row: &Row, delimiter: Delimiter) {
        write_line(out, self.apply(row), delimiter);
    }

    /// The table's cells for `row`. Those missing at its end are left off, and so are NULL; others
    /// are empty.
    #[inline]
    pub(crate) fn apply<'a>(&'a mut self, row: &'a Row) -> impl Iterator<Item = &'a str> {
        if let Some(line) = &mut self.line {
            line.clear();
            line.push_str(itoa::Buffer::new().format(row.line));
        }
        let line = self.line.as_deref().unwrap_or_default();
        if let Some(key) = &self.mask_key {
            for cell in &mut self.cells {
                if let Cell::Hashed(plain, hash) = cell {
                    key.hash(plain.value(row, line).unwrap_or_default(), hash);
                }
            }
        }
        let last = self.cells.iter().rposition(|cell| cell.value(row, line).is_some());
        let present = &self.cells[..last.map_or(0, |last| last + 1)];
        present.iter().map(move |cell| cell.value(row, line).unwrap_or_default())
    }
}
