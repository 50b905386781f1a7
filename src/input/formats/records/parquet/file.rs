//! Checks a file against the limits, and reads its row groups in turn.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;

use parquet::column::reader::get_column_reader;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::schema::types::SchemaDescriptor;

use super::budget::{Budget, ChargedPages, GuardedFile, LIMIT};
use super::column::Column;
use super::meaning::{Meaning, own_type};
use super::pandas::{RangeIndex, is_row_numbers, meanings};
use super::shape::{DAMAGED, Descent, Form, Shape};
use crate::input::cells::rejections::TOO_BIG;
use crate::input::cells::{MAX_COLUMNS, MAX_FILE_BYTES};
use crate::input::formats::records::failure::{TOO_DEEP, TOO_WIDE};
use crate::input::formats::records::flatten::{Field, Flattener};
use crate::input::formats::spool::UnpackError;
use crate::problem::Problem;
use crate::types::{OwnType, Type};

const MAX_FOOTER_BYTES: u32 = 16 << 20;
const BATCH_RECORDS: usize = 512;

const MISCOUNTED: &str = "its parts disagree about how many rows it has";
const NOT_WHOLE: &str = "it is cut short or encrypted, or is not a Parquet file";

pub(in crate::input::formats::records) async fn read(
    file: &File,
    rows: &mut Flattener<'_>,
) -> Result<(), UnpackError> {
    if footer_bytes(file).ok_or_else(|| rows.at().damaged(NOT_WHOLE))? > MAX_FOOTER_BYTES {
        return Err(rows.at().over("16 MiB for its index").into());
    }
    let budget = Arc::new(Budget::default());
    let file = file.try_clone().map_err(UnpackError::Disk)?;
    let reader = SerializedFileReader::new(GuardedFile { file, budget: budget.clone() });
    let reader = reader.map_err(|_| rows.at().damaged("its index is damaged"))?;
    let schema = reader.metadata().file_metadata().schema_descr();
    check_size(reader.metadata().row_groups(), schema, rows)?;
    let counts = reader.metadata().row_groups().iter().map(|group| i128::from(group.num_rows()));
    if counts.sum::<i128>() != reader.metadata().file_metadata().num_rows().into() {
        return Err(rows.at().damaged(MISCOUNTED).into());
    }
    let record = Shape::of_contents(schema.root_schema(), Descent::default())
        .ok_or_else(|| rows.at().over(TOO_DEEP))?;
    let meanings = meanings(reader.metadata().file_metadata());
    let columns = schema.columns().iter().zip(&meanings);
    let types: Vec<_> = columns.map(|(column, &meaning)| own_type(column, meaning)).collect();
    let mut cells = Vec::new();
    declare(&record, Field::RECORD, &types, &mut cells, rows)?;
    let index = RangeIndex::of(reader.metadata().file_metadata());
    if let Some(index) = &index {
        let field = rows.field(Field::RECORD, &index.name)?;
        rows.declare(field, Some(OwnType::new(Type::Long)))?;
    }
    for at in 0..reader.num_row_groups() {
        let group = reader.get_row_group(at).map_err(|_| rows.at().damaged(DAMAGED))?;
        read_group(&*group, &cells, &meanings, index.as_ref(), &budget, rows).await?;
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
    let sizes = groups.iter().map(|group| {
        let chunks = group
            .columns()
            .iter()
            .map(|chunk| chunk.uncompressed_size().max(chunk.num_values()).unsigned_abs());
        let cells = group.num_rows().unsigned_abs().saturating_mul(schema.num_columns() as u64 + 1);
        chunks.fold(0, u64::saturating_add).max(cells)
    });
    let total = sizes.fold(0, u64::saturating_add);
    if total > MAX_FILE_BYTES { Err(TOO_BIG.problem()) } else { Ok(()) }
}

/// Lists the shapes that are cells. An object's own entry is in each of its columns, so a null
/// object needs no step of its own.
fn declare<'s>(
    shape: &'s Shape,
    field: Field,
    types: &[Option<OwnType>],
    cells: &mut Vec<(Field, &'s Shape)>,
    rows: &mut Flattener,
) -> Result<(), Problem> {
    let declared_type = match &shape.form {
        Form::Object(fields) => {
            for (name, inner) in fields.iter().filter(|(name, inner)| {
                field != Field::RECORD || !is_row_numbers(name, inner, types)
            }) {
                let child = rows.field(field, name)?;
                declare(inner, child, types, cells, rows)?;
            }
            return Ok(());
        }
        Form::Value => types[shape.columns.start],
        Form::List { .. } => Some(OwnType::new(Type::Text)),
    };
    cells.push((field, shape));
    rows.declare(field, declared_type)
}

async fn read_group(
    group: &dyn RowGroupReader,
    cells: &[(Field, &Shape)],
    meanings: &[Meaning],
    index: Option<&RangeIndex>,
    budget: &Arc<Budget>,
    rows: &mut Flattener<'_>,
) -> Result<(), UnpackError> {
    budget.start_row_group();
    let mut columns = Vec::new();
    for (at, (chunk, &meaning)) in group.metadata().columns().iter().zip(meanings).enumerate() {
        let pages = group
            .get_column_page_reader(at)
            .map_err(|_| rows.at().damaged("it is packed in a way that cannot be read"))?;
        let pages = ChargedPages::new(pages, budget, chunk.column_descr().max_rep_level() > 0);
        let reader = get_column_reader(chunk.column_descr_ptr(), Box::new(pages));
        columns.push(Column::new(reader, meaning));
    }
    let mut left = group.metadata().num_rows().unsigned_abs() as usize;
    while left > 0 {
        let batch = left.min(BATCH_RECORDS);
        budget.start_batch();
        if !columns
            .iter_mut()
            .all(|column| column.read_batch(batch).is_ok_and(|read| read == batch))
        {
            let at = rows.at();
            return Err(
                if budget.is_exceeded() { at.over(LIMIT) } else { at.damaged(DAMAGED) }.into()
            );
        }
        for _ in 0..batch {
            put_record(cells, &mut columns, rows)?;
            if let Some(index) = index {
                let field = rows.field(Field::RECORD, &index.name)?;
                rows.put_number(field, &index.value(rows.rows()).to_string())?;
            }
            rows.end_record().await?;
        }
        left -= batch;
    }
    budget.start_batch();
    if columns.iter_mut().any(|column| column.read_batch(1).is_ok_and(|read| read > 0)) {
        return Err(rows.at().damaged(MISCOUNTED).into());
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
