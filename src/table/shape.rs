//! Turns a source's row into the table's row: columns reordered, added and masked.

use std::collections::BTreeSet;

use chrono::{DateTime, SecondsFormat};
use serde::Serialize;

use super::masks::MASK;
use super::select::Source;
use crate::file::{Delimiter, Format, Row, Weight, write_line};
use crate::naming::{FILE_COLUMNS, column_name, free_name};
use crate::settings::Settings;

/// Everything that decides what a line of the mirror means.
#[derive(Debug, Serialize)]
pub(crate) struct Shape {
    /// The files' own, then the groups of `name_pattern`, then those of `file_columns`.
    pub columns: Vec<String>,
    pub delimiter: Delimiter,
    pub(super) own: usize,
    pub(super) masked: Vec<bool>,
    #[serde(skip)]
    bucket: String,
}

impl Shape {
    pub(super) fn new(
        header: &[String],
        delimiter: Delimiter,
        masked: &BTreeSet<String>,
        settings: &Settings,
        bucket: &str,
    ) -> Self {
        let mut columns = header.to_vec();
        for group in
            settings.name_pattern.iter().flat_map(|pattern| pattern.capture_names().flatten())
        {
            columns.push(free_name(&column_name(group, columns.len()), |name| {
                columns.iter().any(|taken| taken == name)
            }));
        }
        if settings.file_columns {
            let count =
                FILE_COLUMNS.len() - usize::from(!settings.read.formats.contains(&Format::Xlsx));
            columns.extend(FILE_COLUMNS[..count].iter().map(|&name| name.to_owned()));
        }
        let masked = columns.iter().map(|name| masked.contains(name)).collect();
        Self { columns, delimiter, own: header.len(), masked, bucket: bucket.to_owned() }
    }

    pub(crate) fn has_masks(&self) -> bool {
        self.masked.contains(&true)
    }

    /// Whether Athena gets the table's rows from the upload's own bytes.
    pub(super) fn takes_as_it_is(&self, source: &Source) -> bool {
        source.kind.is_text()
            && !source.scan.has(Weight::Repair)
            && source.scan.delimiter == self.delimiter
            && self.own == self.columns.len()
            && source.scan.header.fits(&self.columns)
            && !self.has_masks()
    }

    pub(crate) fn projection(&self, source: &Source) -> Projection {
        let names = &source.scan.header.names;
        let in_order = names[..] == self.columns[..self.own];
        // A key can hold a line break, which a line of the mirror cannot.
        let fixed = |text: &str| Cell::Fixed(text.replace("\r\n", " ").replace(['\r', '\n'], " "));
        let cell = |(at, name): (usize, &String)| match name.as_str() {
            _ if self.masked[at] => fixed(MASK),
            _ if at < self.own && in_order => Cell::Own(at),
            _ if at < self.own => {
                names.iter().position(|own| own == name).map_or(Cell::Absent, Cell::Own)
            }
            "_source" => fixed(&format!("{}{}", self.bucket, source.object.key)),
            "_file" => fixed(&source.file()),
            "_uploaded_at" => {
                let moment =
                    DateTime::from_timestamp(source.object.modified, 0).unwrap_or_default();
                fixed(&moment.to_rfc3339_opts(SecondsFormat::Secs, true))
            }
            "_line" => Cell::Line,
            "_sheet" => fixed(source.part.sheet.as_deref().unwrap_or_default()),
            _ => source.groups.get(at - self.own).map_or(Cell::Absent, |group| fixed(group)),
        };
        let changes_nothing = *names == self.columns && !self.has_masks();
        Projection {
            cells: self.columns.iter().enumerate().map(cell).collect(),
            changes_nothing,
            line: String::new(),
        }
    }
}

#[derive(Serialize)]
enum Cell {
    Own(usize),
    Fixed(String),
    Line,
    Absent,
}

/// A [`Shape`] applied to one source.
#[derive(Serialize)]
pub(crate) struct Projection {
    cells: Vec<Cell>,
    #[serde(skip)]
    changes_nothing: bool,
    #[serde(skip)]
    line: String,
}

impl Projection {
    /// Appends the mirror's line for `row`. Most rows of a repaired file need no repair, and are copied whole.
    #[inline]
    pub(crate) fn write(&mut self, out: &mut Vec<u8>, row: &Row, delimiter: Delimiter) {
        match self.changes_nothing.then(|| row.as_it_is(delimiter)).flatten() {
            Some(text) => {
                out.extend_from_slice(text.as_bytes());
                out.push(b'\n');
            }
            None => write_line(out, self.apply(row), delimiter),
        }
    }

    /// The table's cells for `row`. Those missing at its end are left off, and so are NULL; others are empty.
    #[inline]
    pub(crate) fn apply<'a>(&'a mut self, row: &'a Row) -> impl Iterator<Item = &'a str> {
        if self.cells.iter().rev().take(2).any(|cell| matches!(cell, Cell::Line)) {
            self.line.clear();
            self.line.push_str(itoa::Buffer::new().format(row.line));
        }
        let line = self.line.as_str();
        let value = move |cell: &'a Cell| match cell {
            Cell::Own(at) => row.get(*at),
            Cell::Fixed(text) => Some(text.as_str()),
            Cell::Line => Some(line),
            Cell::Absent => None,
        };
        let present =
            self.cells.iter().rposition(|cell| value(cell).is_some()).map_or(0, |last| last + 1);
        self.cells[..present].iter().map(move |cell| value(cell).unwrap_or_default())
    }
}
