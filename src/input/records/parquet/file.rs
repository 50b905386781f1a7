//! Checks a file against the limits, and reads its row groups in turn.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use parquet::basic::Type as Physical;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::schema::types::SchemaDescriptor;

use super::column::Column;
use super::meaning::own_type;
use super::shape::{DAMAGED, Descent, Form, Shape};
use crate::input::records::failure::{TOO_DEEP, TOO_WIDE};
use crate::input::records::flatten::{Field, Flattener};
use crate::input::rejections::TOO_BIG;
use crate::input::spool::UnpackError;
use crate::input::{MAX_COLUMNS, MAX_FILE_BYTES};
use crate::problem::{At, Problem};
use crate::types::{OwnType, Type};

const MAX_FOOTER_BYTES: u32 = 16 << 20;
const MAX_ROW_GROUP_BYTES: u64 = 256 << 20;
const BATCH_RECORDS: usize = 512;

const NOT_WHOLE: &str = "it is cut short or encrypted, or is not a Parquet file";

pub(in crate::input::records) async fn read(
    file: &File,
    rows: &mut Flattener<'_>,
) -> Result<(), UnpackError> {
    if footer_bytes(file).ok_or_else(|| rows.at().damaged(NOT_WHOLE))? > MAX_FOOTER_BYTES {
        return Err(rows.at().over("16 MiB for its index").into());
    }
    let reader = SerializedFileReader::new(file.try_clone().map_err(UnpackError::Disk)?);
    let reader = reader.map_err(|_| rows.at().damaged("its index is damaged"))?;
    let schema = reader.metadata().file_metadata().schema_descr();
    check_size(reader.metadata().row_groups(), schema, rows)?;
    let record = Shape::of_contents(schema.root_schema(), Descent::default())
        .ok_or_else(|| rows.at().over(TOO_DEEP))?;
    let mut cells = Vec::new();
    declare(&record, Field::RECORD, schema, &mut cells, rows)?;
    for at in 0..reader.num_row_groups() {
        let group = reader.get_row_group(at).map_err(|_| rows.at().damaged(DAMAGED))?;
        read_group(&*group, &cells, rows).await?;
    }
    Ok(())
}

fn footer_bytes(mut file: &File) -> Option<u32> {
    let mut tail = [0; 8];
    file.seek(SeekFrom::End(-8)).and_then(|_| file.read_exact(&mut tail)).ok()?;
    Some(u32::from_le_bytes(tail.strip_suffix(b"PAR1")?.try_into().ok()?))
}

fn check_size(
    groups: &[RowGroupMetaData],
    schema: &SchemaDescriptor,
    rows: &Flattener,
) -> Result<(), Problem> {
    if schema.num_columns() > MAX_COLUMNS {
        return Err(rows.at().over(TOO_WIDE));
    }
    let (mut total, mut records) = (0_u64, 0_u64);
    for group in groups {
        let count = group.num_rows().unsigned_abs();
        let bytes = group
            .columns()
            .iter()
            .map(|chunk| memory_for(chunk, count))
            .fold(0, u64::saturating_add);
        if bytes > MAX_ROW_GROUP_BYTES {
            return Err(At::Record(records + 1).over("256 MiB, unpacked, for one row group"));
        }
        records = records.saturating_add(count);
        total =
            total.saturating_add(bytes.max(count.saturating_mul(schema.num_columns() as u64 + 1)));
    }
    if total > MAX_FILE_BYTES { Err(TOO_BIG.problem()) } else { Ok(()) }
}

/// At worst the chunk is one page, and all the items of its lists are in one record.
fn memory_for(chunk: &ColumnChunkMetaData, records: u64) -> u64 {
    let holds_bytes =
        matches!(chunk.column_type(), Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY);
    let items = chunk.num_values().unsigned_abs().saturating_sub(records);
    items
        .saturating_mul(if holds_bytes { 36 } else { 12 })
        .saturating_add(chunk.uncompressed_size().unsigned_abs())
}

/// Lists the shapes that are cells. An object's own entry is in each of its columns, so a null
/// object needs no step of its own.
fn declare<'s>(
    shape: &'s Shape,
    field: Field,
    schema: &SchemaDescriptor,
    cells: &mut Vec<(Field, &'s Shape)>,
    rows: &mut Flattener,
) -> Result<(), Problem> {
    let own = match &shape.form {
        Form::Object(fields) => {
            for (name, inner) in
                fields.iter().filter(|(name, _)| field != Field::RECORD || !is_pandas_index(name))
            {
                let child = rows.field(field, name)?;
                declare(inner, child, schema, cells, rows)?;
            }
            return Ok(());
        }
        Form::Value => own_type(&schema.column(shape.columns.start)),
        Form::List { .. } => Some(OwnType::new(Type::Text)),
    };
    cells.push((field, shape));
    rows.declare(field, own)
}

fn is_pandas_index(name: &str) -> bool {
    name.starts_with("__index_level_") && name.ends_with("__")
}

async fn read_group(
    group: &dyn RowGroupReader,
    cells: &[(Field, &Shape)],
    rows: &mut Flattener<'_>,
) -> Result<(), UnpackError> {
    let mut columns = Vec::new();
    for (at, chunk) in group.metadata().columns().iter().enumerate() {
        let reader = group
            .get_column_reader(at)
            .map_err(|_| rows.at().damaged("it is packed in a way that cannot be read"))?;
        columns.push(Column::new(reader, chunk.column_descr()));
    }
    let mut left = group.metadata().num_rows().unsigned_abs() as usize;
    while left > 0 {
        let batch = left.min(BATCH_RECORDS);
        if !columns
            .iter_mut()
            .all(|column| column.read_batch(batch).is_ok_and(|read| read == batch))
        {
            return Err(rows.at().damaged(DAMAGED).into());
        }
        for _ in 0..batch {
            put_record(cells, &mut columns, rows)?;
            rows.end_record().await?;
        }
        left -= batch;
    }
    Ok(())
}

fn put_record(
    cells: &[(Field, &Shape)],
    columns: &mut [Column],
    rows: &mut Flattener,
) -> Result<(), Problem> {
    for &(field, shape) in cells {
        if shape.skip_if_null(columns) {
            continue;
        }
        if let Form::Value = shape.form {
            let scalar =
                columns[shape.columns.start].take().ok_or_else(|| rows.at().damaged(DAMAGED))?;
            rows.put_scalar(field, scalar)?;
        } else {
            let mut json = String::new();
            shape.write_json(&mut json, columns, field, rows)?;
            rows.put(field, &json)?;
        }
    }
    Ok(())
}
