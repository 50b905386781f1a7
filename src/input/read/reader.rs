//! One reading of a file, which is fed to it in chunks. Where they are cut makes no difference.

use super::spooled::SpooledReader;
use super::table::{Aim, Pass, ReadResult};
use super::text::TextReader;
use super::verdict::Settled;
use crate::input::cells::Row;
use crate::input::formats::Body;
use crate::input::plan::ReadPlan;

pub(crate) enum Reader<'a> {
    Text(Box<TextReader<'a>>),
    Spooled(Box<SpooledReader<'a>>),
}

impl<'a> Reader<'a> {
    pub(super) fn new(pass: Pass<'a>, body: &Body) -> Self {
        match body {
            Body::Text(delimiter) => Self::Text(TextReader::new(pass, *delimiter).into()),
            Body::Sheet(layout) => Self::Spooled(SpooledReader::of_sheet(pass, layout).into()),
            Body::Records(layout) => Self::Spooled(SpooledReader::of_records(pass, layout).into()),
        }
    }

    /// For the rows of a file that has its verdict.
    pub(crate) fn of_rows(plan: &'a ReadPlan, layout: &Body, settled: &'a Settled) -> Self {
        Self::new(Pass { plan, settled, aim: Aim::Rows }, layout)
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
