//! The verdict on a file of records. Its columns are never in doubt, so none of the checks on text
//! apply.

use std::rc::Rc;

use super::personal::PersonalSearch;
use super::{RecordLayout, RecordReader};
use crate::input::sketch::Sketcher;
use crate::input::{
    Delimiter, FileError, Header, HeaderEvidence, ReadOptions, Scan, Settled, Verdict,
};
use crate::naming::shorten;
use crate::types::{FileProfiler, Known, Value};

const HEADING_BYTES_KEPT: usize = 512;

pub(crate) struct RecordScanner<'a> {
    options: &'a ReadOptions,
    layout: Rc<RecordLayout>,
    reader: RecordReader,
    header: Header,
    sketcher: Sketcher,
    profiler: Option<FileProfiler<'a>>,
    search: Option<PersonalSearch<'a>>,
}

impl<'a> RecordScanner<'a> {
    pub(crate) fn new(
        options: &'a ReadOptions,
        layout: Rc<RecordLayout>,
    ) -> Result<Self, FileError> {
        let headings =
            layout.columns.iter().map(|column| shorten(&column.path.join("."), HEADING_BYTES_KEPT));
        let headings: Vec<String> = headings.collect();
        let names = options.column_names(&headings)?;
        let ReadOptions { typing, privacy, .. } = options;
        Ok(Self {
            options,
            reader: RecordReader::new(layout.clone()),
            sketcher: Sketcher::new(&names),
            profiler: typing.needs_profiles().then(|| FileProfiler::new(typing, &names, false)),
            search: privacy.is_on().then(|| PersonalSearch::new(privacy, &layout)),
            header: Header { headings, names, ..Header::default() },
            layout,
        })
    }

    pub(crate) fn feed(&mut self, bytes: &[u8]) {
        self.reader.feed(bytes, &mut |row| {
            let mark = self.options.typing.mark();
            let values: Vec<Value> =
                row.cells().map(|cell| Value::read(cell, Known::Nothing, mark)).collect();
            self.sketcher.add(row.cells(), &values);
            if let Some(profiler) = &mut self.profiler {
                profiler.add(row.cells(), &values, row.line);
            }
            if let Some(search) = &mut self.search {
                search.add(row.cells());
            }
        });
    }

    pub(crate) fn finish(self) -> Verdict {
        let Self { options, layout, reader: RecordReader { rows, .. }, mut header, .. } = self;
        header.personal =
            self.search.map(|search| search.finish(&layout)).transpose()?.unwrap_or_default();
        let profiles =
            self.profiler.into_iter().flat_map(FileProfiler::finish).zip(&layout.columns);
        Ok(Scan {
            header: Rc::new(header),
            delimiter: Delimiter::COMMA,
            settled: Settled { usual_places: options.usual_places.clone(), ..Settled::default() },
            records: Some(Rc::new(layout.place.clone())),
            header_line: 0,
            header_evidence: HeaderEvidence::BeyondDoubt,
            likelier_header: None,
            depends_on_encoding: false,
            rows,
            sketch: self.sketcher.finish(rows),
            remarks: Vec::new(),
            skipped: Vec::new(),
            profiles: profiles
                .map(|(profile, column)| Rc::new(profile.with_own_type(column.own_type)))
                .collect(),
        })
    }
}
