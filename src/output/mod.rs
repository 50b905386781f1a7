//! What Athena is given: the Parquet of a copy, and the views' SQL.

mod column_chunk;
mod copy_format;
mod copy_spec;
mod dictionary;
mod extremes;
mod latest_tally;
mod pages;
mod parquet;
mod projection;
mod schema;
#[cfg(test)]
mod tests;
mod views;

pub(crate) use copy_format::CopyFormat;
pub(crate) use projection::Projection;
pub(crate) use schema::OutputSchema;
pub(crate) use views::{HISTORY, LATEST, LATEST_TYPED, Latest, TYPED, identifier};

pub(crate) use self::parquet::{ParquetWriter, row_group_bytes};
pub(crate) use copy_spec::{Fingerprinter, WayOfReading};
pub(crate) use latest_tally::{KeyFault, LatestOfFile, LatestTally};
