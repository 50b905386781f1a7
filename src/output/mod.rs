//! What Athena is given: the lines of a copy, and the views' SQL.

mod line;
mod projection;
mod schema;
#[cfg(test)]
mod tests;
mod views;

pub(crate) use line::write_line;
pub(crate) use projection::Projection;
pub(crate) use schema::OutputSchema;
pub(crate) use views::{LATEST, LATEST_TYPED, Latest, TYPED, View, identifier};
