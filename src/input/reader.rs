//! One reading of a file, which is fed to it in chunks. Where they are cut makes no difference.

use std::rc::Rc;

use super::csv::TextReader;
use super::records::RecordLayout;
use super::spooled::{SheetLayout, SpooledReader};
use super::table::{Aim, Plan, ReadResult};
use super::{Delimiter, Format, ReadOptions, Row, Settled};

/// What the bytes of a file, member or sheet are.
#[derive(Clone)]
pub(crate) enum Layout {
    /// Delimited text, and the delimiter if the ending gives it.
    Text(Option<Delimiter>),
    Sheet(Rc<SheetLayout>),
    Records(Rc<RecordLayout>),
}

impl Layout {
    /// For a format that is text.
    pub(crate) fn of(format: &Format) -> Self {
        Self::Text(format.delimiter())
    }
}

pub(crate) enum Reader<'a> {
    Text(Box<TextReader<'a>>),
    Spooled(Box<SpooledReader<'a>>),
}

impl<'a> Reader<'a> {
    pub(super) fn new(plan: Plan<'a>, layout: &Layout) -> Self {
        match layout {
            Layout::Text(delimiter) => Self::Text(TextReader::new(plan, *delimiter).into()),
            Layout::Sheet(own) => Self::Spooled(SpooledReader::of_sheet(plan, own).into()),
            Layout::Records(own) => Self::Spooled(SpooledReader::of_records(plan, own).into()),
        }
    }

    /// For the rows of a file that has its verdict.
    pub(crate) fn of_rows(options: &'a ReadOptions, layout: &Layout, settled: &'a Settled) -> Self {
        Self::new(Plan { options, settled, aim: Aim::Rows }, layout)
    }

    /// Once true, more bytes cannot change the verdict.
    pub(crate) fn has_failed(&self) -> bool {
        match self {
            Self::Text(reader) => reader.has_failed(),
            Self::Spooled(reader) => reader.has_failed(),
        }
    }

    /// Gives each data row that is now whole to `each`.
    pub(crate) fn feed(&mut self, bytes: &[u8], each: &mut impl FnMut(&Row)) {
        match self {
            Self::Text(reader) => reader.feed(bytes, each),
            Self::Spooled(reader) => reader.feed(bytes, each),
        }
    }

    pub(crate) fn finish(self, each: &mut impl FnMut(&Row)) -> ReadResult {
        match self {
            Self::Text(reader) => reader.finish(each),
            Self::Spooled(reader) => reader.finish(each),
        }
    }
}
