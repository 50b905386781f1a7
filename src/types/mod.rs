//! Column types. Each accepted form is one regular expression that both the scan and the view's SQL
//! use, so what the status page counts is what the view turns to NULL.

mod column_type;
mod conversion;
mod moment;
mod number;
mod profile;
mod sql;
#[cfg(test)]
mod tests;
mod typing;

pub(crate) use column_type::Type;
pub(crate) use conversion::Conversion;
pub(crate) use moment::MomentForm;
pub(crate) use profile::{Profile, Profiler, Resolved};
pub(crate) use sql::sql_trimmed;
pub(crate) use typing::{Declared, Typing};
