//! One column's values in one row group, from the rows as they come to its pages.

use bytes::Bytes;
use chrono::NaiveDate;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::{ColumnChunkMetaData, PageEncodingStats};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::dictionary::{Dictionary, write_plain};
use super::extremes::Extremes;
use super::pages::{Packer, encoded_places, packed_bits};
use crate::types::{Type, Typed};

/// A page ends at about this many bytes, or this many rows.
const PAGE_BYTES: usize = 1 << 20;
const PAGE_ROWS: usize = 1 << 17;

pub(super) struct ColumnChunk {
    of: Type,
    /// For each row, 1 if it has a value and 0 if it is NULL.
    present: Vec<u8>,
    /// `None` once the values have proved too varied for one. They are then in `plain`.
    dictionary: Option<Dictionary>,
    /// Each value's place in the dictionary.
    places: Vec<u16>,
    plain: Vec<u8>,
    extremes: Extremes,
}

impl ColumnChunk {
    pub(super) fn new(of: Type) -> Self {
        Self {
            of,
            present: Vec::new(),
            // The format has no dictionaries of booleans.
            dictionary: (of != Type::Boolean).then(Dictionary::default),
            places: Vec::new(),
            plain: Vec::new(),
            extremes: Extremes::default(),
        }
    }

    fn is_text(&self) -> bool {
        matches!(self.of, Type::Text | Type::Time)
    }

    /// Says how many bytes the value would take with no dictionary.
    #[inline]
    pub(super) fn push(&mut self, value: Typed) -> usize {
        self.present.push(u8::from(!matches!(value, Typed::Null)));
        match value {
            Typed::Null => 0,
            Typed::Text(text) => self.push_bytes(text.as_bytes()),
            Typed::Time(_) => self.push_bytes(value.to_string().as_bytes()),
            Typed::Decimal(digits, _) => self.push_bytes(&digits.to_be_bytes()),
            Typed::Bool(truth) => self.push_bytes(&[truth.into()]),
            Typed::Int(number) => self.push_bytes(&number.to_le_bytes()),
            Typed::Long(number) | Typed::Timestamp(number) => {
                self.push_bytes(&number.to_le_bytes())
            }
            Typed::Float(number) => self.push_bytes(&number.to_le_bytes()),
            Typed::Double(number) => self.push_bytes(&number.to_le_bytes()),
            Typed::Date(day) => self.push_bytes(&NaiveDate::to_epoch_days(&day).to_le_bytes()),
        }
    }

    #[inline]
    fn push_bytes(&mut self, value: &[u8]) -> usize {
        match self.dictionary.as_mut().and_then(|dictionary| dictionary.find(value)) {
            Some(place) => self.places.push(place),
            None => self.push_unlisted(value),
        }
        value.len() + size_of::<u32>()
    }

    fn push_unlisted(&mut self, value: &[u8]) {
        let is_text = self.is_text();
        self.extremes.add(self.of, value);
        match &mut self.dictionary {
            Some(dictionary) if dictionary.has_room(self.places.len()) => {
                return self.places.push(dictionary.add(value, is_text));
            }
            Some(dictionary) => {
                for place in std::mem::take(&mut self.places) {
                    write_plain(dictionary.get(place), is_text, &mut self.plain);
                }
                self.dictionary = None;
            }
            None => {}
        }
        write_plain(value, is_text, &mut self.plain);
    }

    /// Gives a column that has had only one value that value in all `rows`.
    pub(super) fn repeat_to(&mut self, rows: usize) {
        if let [is_present] = self.present[..] {
            self.present.resize(rows, is_present);
            self.places = self.places.repeat(rows);
            self.plain = self.plain.repeat(rows);
        }
    }

    /// The chunk's bytes, and what the footer says of them. The next row group starts empty.
    pub(super) fn finish(
        &mut self,
        column: ColumnDescPtr,
        packer: &mut Packer,
    ) -> Result<(Bytes, ColumnCloseResult)> {
        let chunk = std::mem::replace(self, Self::new(self.of));
        let mut out = TrackedWrite::new(Vec::new());
        let mut writer = SerializedPageWriter::new(&mut out);
        let mut written = Vec::new();
        let pages = chunk.pages(packer)?;
        let page_counts = count_by_encoding(&pages);
        for page in pages {
            written.push(writer.write_page(page)?);
        }
        let has_a_dictionary = chunk.dictionary.is_some() && !chunk.places.is_empty();
        let mut encodings = vec![Encoding::PLAIN, Encoding::RLE];
        encodings.extend(has_a_dictionary.then_some(Encoding::RLE_DICTIONARY));
        let bytes = Bytes::from(out.into_inner()?);
        let rows = chunk.present.len();
        let metadata = ColumnChunkMetaData::builder(column)
            .set_compression(Compression::ZSTD(Default::default()))
            .set_encodings(encodings)
            .set_page_encoding_stats(page_counts)
            .set_num_values(rows as i64)
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size(
                written.iter().map(|page| page.uncompressed_size as i64).sum(),
            )
            .set_dictionary_page_offset(has_a_dictionary.then_some(0))
            .set_data_page_offset(
                written.get(usize::from(has_a_dictionary)).map_or(0, |page| page.offset as i64),
            )
            .set_statistics(
                chunk.extremes.statistics(chunk.of, (rows - count_present(&chunk.present)) as u64),
            )
            .build()?;
        let summary = ColumnCloseResult {
            bytes_written: bytes.len() as u64,
            rows_written: rows as u64,
            metadata,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        Ok((bytes, summary))
    }

    fn pages(&self, packer: &mut Packer) -> Result<Vec<CompressedPage>> {
        match &self.dictionary {
            Some(dictionary) if !self.places.is_empty() => self.pages_of_places(dictionary, packer),
            _ => self.plain_pages(packer),
        }
    }

    fn pages_of_places(
        &self,
        dictionary: &Dictionary,
        packer: &mut Packer,
    ) -> Result<Vec<CompressedPage>> {
        let mut pages = vec![packer.dictionary_page(&dictionary.plain, dictionary.len())?];
        let mut rest = &self.places[..];
        for present in self.present.chunks(PAGE_ROWS) {
            let places;
            (places, rest) = rest.split_at(count_present(present));
            let values = encoded_places(places, dictionary.len());
            pages.push(packer.data_page(present, &values, Encoding::RLE_DICTIONARY)?);
        }
        Ok(pages)
    }

    fn plain_pages(&self, packer: &mut Packer) -> Result<Vec<CompressedPage>> {
        let width = self.plain.len() / count_present(&self.present).max(1);
        let mut pages = Vec::new();
        let mut rest = &self.plain[..];
        for present in self.present.chunks((PAGE_BYTES / width.max(1)).clamp(1, PAGE_ROWS)) {
            let count = count_present(present);
            let values;
            (values, rest) = rest.split_at(if self.is_text() {
                bytes_of_texts(rest, count)
            } else {
                count * width
            });
            pages.push(match self.of {
                Type::Boolean => packer.data_page(
                    present,
                    &Vec::from_iter(packed_bits(values)),
                    Encoding::PLAIN,
                )?,
                _ => packer.data_page(present, values, Encoding::PLAIN)?,
            });
        }
        Ok(pages)
    }
}

/// Only these counts show Trino that every value is in the dictionary. It then works out an
/// expression once for each different value, and not for each row.
fn count_by_encoding(pages: &[CompressedPage]) -> Vec<PageEncodingStats> {
    let runs =
        pages.chunk_by(|a, b| (a.page_type(), a.encoding()) == (b.page_type(), b.encoding()));
    let counts = runs.map(|run| PageEncodingStats {
        page_type: run[0].page_type(),
        encoding: run[0].encoding(),
        count: run.len() as i32,
    });
    counts.collect()
}

fn count_present(present: &[u8]) -> usize {
    present.iter().map(|&bit| usize::from(bit)).sum()
}

/// How many bytes the first `count` texts of `plain` take.
fn bytes_of_texts(plain: &[u8], count: usize) -> usize {
    (0..count).fold(0, |at, _| {
        let length = plain[at..].first_chunk().map_or(0, |length| u32::from_le_bytes(*length));
        at + size_of::<u32>() + length as usize
    })
}
