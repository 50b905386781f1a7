//! JSON, XML, Parquet and Avro. Each reader gives its records to one `Flattener`, which writes them
//! to the spool. They are then scanned and copied like the rows of any file.

mod avro;
mod avro_header;
mod convert;
mod decoded;
mod failure;
mod flatten;
mod json;
mod json_text;
mod layout;
mod parquet;
mod place;
mod scalar;
mod xml;

pub(super) use convert::convert;
pub(crate) use layout::RecordLayout;
pub(crate) use place::{RecordPlace, usual_places, with_every_list};
