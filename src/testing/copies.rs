//! Reads a copy with the library's own reader of rows, which the product does not use.

use bytes::Bytes;
use chrono::{DateTime, NaiveDate};
use parquet::file::reader::SerializedFileReader;
use parquet::record::reader::RowIter;
use parquet::record::{Field, Row};

use crate::model::CatalogColumn;

/// Panics if `bytes` are not Parquet, as Athena's query would fail.
pub(super) fn parquet_records(bytes: Bytes) -> Vec<Row> {
    let file = SerializedFileReader::new(bytes).unwrap();
    RowIter::from_file_into(Box::new(file)).map(Result::unwrap).collect()
}

/// `None` for NULL, and for a column that the copy lacks. Panics if the copy has another type for
/// it than the table has.
pub(super) fn value_in(record: &Row, column: &CatalogColumn) -> Option<String> {
    let (_, field) = record.get_column_iter().find(|(name, _)| **name == column.name)?;
    let (kind, text) = match field {
        Field::Null => return None,
        Field::Str(text) => ("string".to_owned(), text.clone()),
        Field::Bool(truth) => ("boolean".to_owned(), truth.to_string()),
        Field::Int(number) => ("int".to_owned(), number.to_string()),
        Field::Long(number) => ("bigint".to_owned(), number.to_string()),
        Field::Float(number) => ("float".to_owned(), number.to_string()),
        Field::Double(number) => ("double".to_owned(), number.to_string()),
        Field::Decimal(own) => (format!("decimal(38,{})", own.scale()), field.to_string()),
        Field::Date(days) => {
            ("date".to_owned(), NaiveDate::from_epoch_days(*days).unwrap().to_string())
        }
        Field::TimestampMillis(millis) => {
            let moment = DateTime::from_timestamp_millis(*millis).unwrap();
            ("timestamp".to_owned(), moment.naive_utc().to_string())
        }
        other => panic!("no table has {other:?}"),
    };
    assert_eq!(kind, column.kind, "the type of {}", column.name);
    Some(text.trim_end_matches(|c| c == '.' && kind != "string").to_owned())
}

/// An object's text. A copy is decoded, since no search would find a value in its packed bytes.
pub(super) fn readable(bytes: &Bytes) -> String {
    if !bytes.starts_with(b"PAR1") {
        return String::from_utf8_lossy(bytes).into_owned();
    }
    parquet_records(bytes.clone()).iter().map(|record| format!("{record}\n")).collect()
}
