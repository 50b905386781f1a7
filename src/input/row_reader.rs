//! Reads the rows of a file that already has its verdict, whatever its format.

use super::csv::Reader;
use super::records::RecordReader;
use super::{Layout, ReadOptions, Row, Settled};

pub(crate) enum RowReader<'a> {
    Text(Box<Reader<'a>>),
    Records(RecordReader),
}

impl<'a> RowReader<'a> {
    pub(crate) fn new(options: &'a ReadOptions, layout: Layout, settled: &'a Settled) -> Self {
        match layout {
            Layout::Text(hints) => Self::Text(Box::new(Reader::new(options, hints, settled))),
            Layout::Records(layout) => Self::Records(RecordReader::new(layout)),
        }
    }

    pub(crate) fn feed(&mut self, bytes: &[u8], each: &mut impl FnMut(&Row)) {
        match self {
            Self::Text(reader) => reader.feed(bytes, each),
            Self::Records(reader) => reader.feed(bytes, each),
        }
    }

    /// How many rows there were, unless the file turned out not to be readable.
    pub(crate) fn finish(self, each: &mut impl FnMut(&Row)) -> Option<u64> {
        match self {
            Self::Text(reader) => reader.finish(each).verdict.ok().map(|scan| scan.rows),
            Self::Records(reader) => Some(reader.rows),
        }
    }
}
