//! The index of a pandas table, which is data unless it only numbers the rows.

use parquet::file::metadata::FileMetaData;
use parquet::schema::types::SchemaDescriptor;
use serde::Deserialize;

use super::meaning::own_type;
use super::shape::{Form, Shape};
use crate::types::{OwnType, Type};

/// An index that pandas found no name for, and that holds whole numbers.
pub(super) fn is_row_numbers(name: &str, shape: &Shape, schema: &SchemaDescriptor) -> bool {
    let whole_numbers = [Type::Int, Type::Long].map(|own| Some(OwnType::new(own)));
    name.starts_with("__index_level_")
        && name.ends_with("__")
        && matches!(shape.form, Form::Value)
        && whole_numbers.contains(&own_type(&schema.column(shape.columns.start)))
}

/// A named index of evenly spaced numbers, such as the years 2020 to 2026. pandas writes no column
/// for it, but describes it in the file's metadata.
#[derive(Deserialize)]
pub(super) struct RangeIndex {
    pub name: String,
    start: i64,
    stop: i64,
    step: i64,
}

impl RangeIndex {
    /// `None` too if the range is not as long as the file. Each part of a divided table describes
    /// the range of the whole.
    pub(super) fn of(file: &FileMetaData) -> Option<Self> {
        #[derive(Deserialize)]
        struct Description {
            index_columns: [RangeIndex; 1],
        }
        let entry = file.key_value_metadata()?.iter().find(|entry| entry.key == "pandas")?;
        let Description { index_columns: [index] } =
            serde_json::from_str(entry.value.as_ref()?).ok()?;
        let beyond_the_end = index.value(file.num_rows().unsigned_abs()) - i128::from(index.stop);
        let step = i128::from(index.step);
        (0..step.abs()).contains(&(beyond_the_end * step.signum())).then_some(index)
    }

    /// The first row is 0.
    pub(super) fn value(&self, row: u64) -> i128 {
        i128::from(self.start) + i128::from(self.step) * i128::from(row)
    }
}
