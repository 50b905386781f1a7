//! Column types. Each accepted form is one regular expression that both the scan and the view's SQL
//! use, so what the status page counts is what the view turns to NULL.

mod amount;
mod column_type;
mod conversion;
mod known_moments;
mod moment;
mod name_order;
mod number;
mod own_type;
mod profile;
mod profiler;
mod resolve;
mod rewrite;
mod sql;
#[cfg(test)]
mod tests;
mod typing;

pub(crate) use amount::Amount;
pub(crate) use column_type::Type;
pub(crate) use conversion::Conversion;
pub(crate) use moment::MomentForm;
pub(crate) use name_order::NameOrder;
pub(crate) use own_type::OwnType;
pub(crate) use profile::{Misfits, Profile};
pub(crate) use profiler::FileProfiler;
pub(crate) use resolve::{Resolved, TypeContext, resolve, resolve_order};
pub(crate) use sql::{sql_text, sql_trimmed};
pub(crate) use typing::{DateOrder, DecimalMark, Declared, Typing};
