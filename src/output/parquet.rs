//! Writes a copy as Parquet, one row group at a time.

use std::sync::Arc;

use bytes::Bytes;
use chrono::NaiveDate;
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical, ZstdLevel};
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType,
    Int32Type, Int64Type,
};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type as Field;

use crate::types::{ColumnType, Type, Typed};

const ROW_GROUP_BYTES: usize = 24 << 20;
/// The file's index holds about 500 bytes for each column of each row group until the end, so a
/// wide table has larger groups.
const ROW_GROUP_BYTES_A_COLUMN: usize = 64 << 10;
const BATCH_ROWS: usize = 4_096;
const DECIMAL_BYTES: usize = 16;

/// How many bytes of values are held before they are written.
pub(crate) fn row_group_bytes(columns: usize) -> usize {
    ROW_GROUP_BYTES.max(columns * ROW_GROUP_BYTES_A_COLUMN)
}

pub(crate) struct ParquetWriter {
    file: SerializedFileWriter<Vec<u8>>,
    columns: Vec<Buffered>,
    buffered_bytes: usize,
}

/// One column's values in the current row group. Only the list for its type is used.
struct Buffered {
    of: Type,
    /// For each row, whether it has a value.
    present: Vec<bool>,
    /// Texts run together, with the end of each; or decimals.
    bytes: Vec<u8>,
    ends: Vec<u32>,
    /// Every other value, as 64 bits.
    words: Vec<i64>,
}

impl ParquetWriter {
    pub(crate) fn new<'a>(columns: impl Iterator<Item = (&'a str, ColumnType)>) -> Result<Self> {
        let mut fields = Vec::new();
        let mut buffers = Vec::new();
        for (name, to) in columns {
            fields.push(Arc::new(field(name, to)?));
            buffers.push(Buffered {
                of: to.of,
                present: Vec::new(),
                bytes: Vec::new(),
                ends: Vec::new(),
                words: Vec::new(),
            });
        }
        let schema = Field::group_type_builder("schema").with_fields(fields).build()?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_offset_index_disabled(true)
            .build();
        let file = SerializedFileWriter::new(Vec::new(), schema.into(), properties.into())?;
        Ok(Self { file, columns: buffers, buffered_bytes: 0 })
    }

    /// Each row gives one value to each column, of that column's type.
    #[inline]
    pub(crate) fn push(&mut self, column: usize, value: Typed) {
        self.buffered_bytes += 1 + self.columns[column].push(value);
    }

    /// Writes the rows so far, if they make a row group. It is called between rows.
    #[inline]
    pub(crate) fn write_if_full(&mut self) -> Result<()> {
        if self.buffered_bytes < row_group_bytes(self.columns.len()) {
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
        if self.buffered_bytes > 0 {
            self.write_row_group()?;
        }
        self.file.into_inner()
    }

    fn write_row_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        for buffered in &mut self.columns {
            if let Some(mut column) = group.next_column()? {
                buffered.write_to(&mut column)?;
                column.close()?;
            }
        }
        self.buffered_bytes = 0;
        group.close().map(drop)
    }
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

impl Buffered {
    /// Says how many bytes the value took.
    #[inline]
    fn push(&mut self, value: Typed) -> usize {
        self.present.push(!matches!(value, Typed::Null));
        let word = match value {
            Typed::Null => return 0,
            Typed::Text(text) => return self.push_bytes(text.as_bytes()),
            Typed::Time(_) => return self.push_bytes(value.to_string().as_bytes()),
            Typed::Decimal(digits, _) => return self.push_bytes(&digits.to_be_bytes()),
            Typed::Bool(truth) => truth.into(),
            Typed::Int(number) => number.into(),
            Typed::Long(number) | Typed::Timestamp(number) => number,
            Typed::Float(number) => number.to_bits().into(),
            Typed::Double(number) => number.to_bits().cast_signed(),
            Typed::Date(day) => NaiveDate::to_epoch_days(&day).into(),
        };
        self.words.push(word);
        size_of::<i64>()
    }

    #[inline]
    fn push_bytes(&mut self, bytes: &[u8]) -> usize {
        self.bytes.extend_from_slice(bytes);
        self.ends.push(self.bytes.len() as u32);
        bytes.len() + size_of::<u32>()
    }

    /// Leaves the buffer empty.
    fn write_to(&mut self, out: &mut SerializedColumnWriter) -> Result<()> {
        let present = std::mem::take(&mut self.present);
        let words = std::mem::take(&mut self.words).into_iter();
        let bytes = Bytes::from(std::mem::take(&mut self.bytes));
        let arrays = std::mem::take(&mut self.ends).into_iter().scan(0, |start, end| {
            let range = std::mem::replace(start, end as usize)..end as usize;
            Some(ByteArray::from(bytes.slice(range)))
        });
        match self.of {
            Type::Text | Type::Time => write::<ByteArrayType>(out, &present, arrays),
            Type::Decimal => write::<FixedLenByteArrayType>(out, &present, arrays.map(Into::into)),
            Type::Boolean => write::<BoolType>(out, &present, words.map(|word| word != 0)),
            Type::Int | Type::Date => {
                write::<Int32Type>(out, &present, words.map(|word| word as i32))
            }
            Type::Long | Type::Timestamp => write::<Int64Type>(out, &present, words),
            Type::Float => {
                write::<FloatType>(out, &present, words.map(|word| f32::from_bits(word as u32)))
            }
            Type::Double => write::<DoubleType>(
                out,
                &present,
                words.map(|word| f64::from_bits(word.cast_unsigned())),
            ),
        }
    }
}

/// `values` has one for each row that is `present`.
fn write<T: DataType>(
    out: &mut SerializedColumnWriter,
    present: &[bool],
    mut values: impl Iterator<Item = T::T>,
) -> Result<()> {
    for rows in present.chunks(BATCH_ROWS) {
        let levels: Vec<i16> = rows.iter().map(|&is_present| is_present.into()).collect();
        let count = rows.iter().filter(|&&is_present| is_present).count();
        let mut batch = Vec::with_capacity(count);
        batch.extend(values.by_ref().take(count));
        out.typed::<T>().write_batch(&batch, Some(&levels), None)?;
    }
    Ok(())
}
