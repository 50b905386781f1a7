//! Writes a copy as Parquet, one row group at a time. The library writes the headers and the footer.
//! The pages are encoded in `column_chunk.rs`, because the library's own encoder keeps a counted
//! reference to each text, and took most of a copy's time.

use std::sync::Arc;

use parquet::basic::Type as Physical;
use parquet::basic::{LogicalType, Repetition, TimeUnit};
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::SchemaDescriptor;
use parquet::schema::types::Type as Field;

use super::column_chunk::ColumnChunk;
use super::pages::Packer;
use crate::types::{ColumnType, Type, Typed};

const ROW_GROUP_BYTES: usize = 24 << 20;
/// A column that never changes takes no room until its row group is written, so rows are counted too.
const ROW_GROUP_ROWS: usize = 1 << 22;
/// The file's index holds about 500 bytes for each column of each row group until the end, so a
/// wide table has larger groups.
const ROW_GROUP_BYTES_A_COLUMN: usize = 64 << 10;
const DECIMAL_BYTES: usize = 16;

/// How many bytes of values are held before they are written.
pub(crate) fn row_group_bytes(columns: usize) -> usize {
    ROW_GROUP_BYTES.max(columns * ROW_GROUP_BYTES_A_COLUMN)
}

pub(crate) struct ParquetWriter {
    file: SerializedFileWriter<Vec<u8>>,
    schema: SchemaDescriptor,
    columns: Vec<ColumnChunk>,
    packer: Packer,
    buffered_bytes: usize,
    /// Those of the present row group.
    rows: usize,
}

impl ParquetWriter {
    pub(crate) fn new<'a>(columns: impl Iterator<Item = (&'a str, ColumnType)>) -> Result<Self> {
        let mut fields = Vec::new();
        let mut buffers = Vec::new();
        for (name, to) in columns {
            fields.push(Arc::new(field(name, to)?));
            buffers.push(ColumnChunk::new(to.of));
        }
        let root = Arc::new(Field::group_type_builder("schema").with_fields(fields).build()?);
        let file = SerializedFileWriter::new(Vec::new(), root.clone(), properties())?;
        Ok(Self {
            file,
            schema: SchemaDescriptor::new(root),
            columns: buffers,
            packer: Packer::new()?,
            buffered_bytes: 0,
            rows: 0,
        })
    }

    /// Whether the next row is the first of a row group.
    pub(crate) fn starts_a_row_group(&self) -> bool {
        self.rows == 0
    }

    /// Each row gives one value to each column, of that column's type. A column that never changes
    /// needs its value only in the first row of each row group.
    #[inline]
    pub(crate) fn push(&mut self, column: usize, value: Typed) {
        self.buffered_bytes += self.columns[column].push(value);
    }

    /// Writes the rows so far, if they now make a row group.
    #[inline]
    pub(crate) fn end_row(&mut self) -> Result<()> {
        self.rows += 1;
        self.buffered_bytes += self.columns.len();
        if self.buffered_bytes < row_group_bytes(self.columns.len()) && self.rows < ROW_GROUP_ROWS {
            Ok(())
        } else {
            self.write_row_group()
        }
    }

    /// The bytes of the file that are ready, and have not been taken yet.
    pub(crate) fn take_bytes(&mut self) -> Vec<u8> {
        std::mem::take(self.file.inner_mut())
    }

    /// The rest of the file.
    pub(crate) fn finish(mut self) -> Result<Vec<u8>> {
        if self.rows > 0 {
            self.write_row_group()?;
        }
        let mut bytes = self.file.into_inner()?;
        use_the_older_column_orders(&mut bytes, self.columns.len());
        Ok(bytes)
    }

    fn write_row_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        for (at, column) in self.columns.iter_mut().enumerate() {
            column.repeat_to(self.rows);
            let (bytes, summary) = column.finish(self.schema.column(at), &mut self.packer)?;
            group.append_column(&bytes, summary)?;
        }
        self.buffered_bytes = 0;
        self.rows = 0;
        group.close().map(drop)
    }
}

/// The library gives floats a newer kind of sort order, on which Polars 1 refuses the whole file. The
/// older kind means the same where there is no NaN. The footer ends with three bytes for each column's
/// order, its own end mark, its length and the format's name.
fn use_the_older_column_orders(file: &mut [u8], columns: usize) {
    const AFTER_THE_ORDERS: usize = 1 + 4 + 4;
    const IEEE_754: [u8; 3] = [0x2C, 0, 0];
    const BY_TYPE: [u8; 3] = [0x1C, 0, 0];
    let end = file.len().saturating_sub(AFTER_THE_ORDERS);
    for order in file[..end].rchunks_exact_mut(3).take(columns).filter(|order| **order == IEEE_754)
    {
        order.copy_from_slice(&BY_TYPE);
    }
}

/// Spark refuses or shifts very old dates unless this key says that they are in the modern calendar,
/// which it has used since version 3.
fn properties() -> Arc<WriterProperties> {
    let calendar = KeyValue::new("org.apache.spark.version".to_owned(), "3.3.0".to_owned());
    Arc::new(WriterProperties::builder().set_key_value_metadata(Some(vec![calendar])).build())
}

/// Athena's timestamps are milliseconds, in no zone.
fn field(name: &str, ColumnType { of, scale }: ColumnType) -> Result<Field> {
    let (physical, logical) = match of {
        Type::Text | Type::Time => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        Type::Boolean => (Physical::BOOLEAN, None),
        Type::Int => (Physical::INT32, None),
        Type::Long => (Physical::INT64, None),
        Type::Float => (Physical::FLOAT, None),
        Type::Double => (Physical::DOUBLE, None),
        Type::Decimal => {
            (Physical::FIXED_LEN_BYTE_ARRAY, Some(LogicalType::decimal(scale.into(), 38)))
        }
        Type::Date => (Physical::INT32, Some(LogicalType::Date)),
        Type::Timestamp => (Physical::INT64, Some(LogicalType::timestamp(false, TimeUnit::MILLIS))),
    };
    let mut field = Field::primitive_type_builder(name, physical);
    if of == Type::Decimal {
        field = field.with_length(DECIMAL_BYTES as i32).with_precision(38).with_scale(scale.into());
    }
    field.with_repetition(Repetition::OPTIONAL).with_logical_type(logical).build()
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;
    use fastrand::Rng;
    use parquet::file::reader::{FileReader, SerializedFileReader};
    use parquet::record::Field as Read;

    use super::*;

    #[test]
    fn value_given_once_in_each_row_group_is_in_every_row() {
        let types = [Type::Text, Type::Text, Type::Boolean, Type::Date].map(Into::into);
        let mut writer = ParquetWriter::new(["a", "b", "c", "d"].into_iter().zip(types)).unwrap();
        let long = "x".repeat(ROW_GROUP_BYTES / 3);
        for _ in 0..7 {
            writer.push(0, Typed::Text(&long));
            if writer.starts_a_row_group() {
                writer.push(1, Typed::Text("a.csv"));
                writer.push(2, Typed::Bool(true));
                writer.push(3, Typed::Null);
            }
            writer.end_row().unwrap();
        }
        let reader = SerializedFileReader::new(Bytes::from(writer.finish().unwrap())).unwrap();
        assert_eq!(reader.num_row_groups(), 3);
        let of_data_pages = reader.metadata().row_group(0).column(1).page_encoding_stats_mask();
        assert!(of_data_pages.unwrap().is_only(parquet::basic::Encoding::RLE_DICTIONARY));
        let rows = reader.get_row_iter(None).unwrap().map(|row| {
            Vec::from_iter(row.unwrap().into_columns().into_iter().skip(1).map(|(_, cell)| cell))
        });
        let expected = [Read::Str("a.csv".to_owned()), Read::Bool(true), Read::Null];
        assert_eq!(Vec::from_iter(rows), vec![expected; 7]);
    }

    /// The library reads back what was written, whether a column keeps its dictionary or not.
    #[test]
    fn every_value_is_read_back_with_its_extremes() {
        for (rows, different) in
            [(1, 1), (9, 3), (300, 1), (2_000, 600), (9_000, 1 << 40), (140_000, 40)]
        {
            let rng = &mut Rng::with_seed(rows);
            let numbers =
                Vec::from_iter((0..rows).map(|row| {
                    (row == 0 || rng.u8(..4) > 0).then(|| rng.i64(-different..different))
                }));
            let types = [Type::Long, Type::Text, Type::Boolean, Type::Double, Type::Date];
            let mut writer = ParquetWriter::new(
                ["a", "b", "c", "d", "e"].into_iter().zip(types.map(Into::into)),
            )
            .unwrap();
            for number in &numbers {
                writer.push(0, number.map_or(Typed::Null, Typed::Long));
                writer.push(
                    1,
                    number
                        .map(|number| number.to_string())
                        .as_deref()
                        .map_or(Typed::Null, Typed::Text),
                );
                writer.push(2, number.map_or(Typed::Null, |number| Typed::Bool(number < 0)));
                writer.push(3, Typed::Double(number.unwrap_or(0) as f64));
                writer.push(4, Typed::Null);
                writer.end_row().unwrap();
            }
            let reader = SerializedFileReader::new(Bytes::from(writer.finish().unwrap())).unwrap();
            let read = Vec::from_iter(reader.get_row_iter(None).unwrap().map(Result::unwrap));
            assert_eq!(read.len(), numbers.len());
            for (row, number) in read.into_iter().zip(&numbers) {
                let cells = Vec::from_iter(row.into_columns().into_iter().map(|(_, cell)| cell));
                assert_eq!(
                    cells,
                    [
                        number.map_or(Read::Null, Read::Long),
                        number.map_or(Read::Null, |number| Read::Str(number.to_string())),
                        number.map_or(Read::Null, |number| Read::Bool(number < 0)),
                        Read::Double(number.unwrap_or(0) as f64),
                        Read::Null,
                    ]
                );
            }
            let statistics = reader.metadata().row_group(0).column(0).statistics().unwrap();
            let ends = [numbers.iter().flatten().min(), numbers.iter().flatten().max()];
            let [least, most] = ends.map(|end| end.unwrap().to_le_bytes());
            assert_eq!(
                [statistics.min_bytes_opt(), statistics.max_bytes_opt()],
                [Some(&least[..]), Some(&most[..])]
            );
        }
    }
}
