//! Values and the types of columns. This is the only code that knows how a number, a date or "no
//! value" is written.

mod column_type;
mod conversion;
mod date;
mod digits;
mod known_moments;
mod marks;
mod moment;
mod name_order;
mod number;
mod own_type;
mod profile;
mod profiler;
mod resolve;
mod rewrite;
#[cfg(any(test, fuzzing))]
pub(crate) mod round_trip;
mod sql;
mod sql_moment;
mod sql_number;
#[cfg(test)]
mod tests;
mod typing;
mod value;

pub(crate) use column_type::Type;
pub(crate) use conversion::Conversion;
pub(crate) use date::{DateOrder, month_named};
pub(crate) use marks::DecimalMark;
pub(crate) use name_order::NameOrder;
pub(crate) use number::{Number, NumberForm};
pub(crate) use own_type::OwnType;
pub(crate) use profile::{Misfits, Profile};
pub(crate) use profiler::FileProfiler;
pub(crate) use resolve::{Resolved, TypeContext, resolve, resolve_order};
pub(crate) use sql::{sql_text, sql_trimmed};
pub(crate) use sql_moment::MomentForm;
pub(crate) use typing::{Declared, Typing};
pub(crate) use value::{Known, Value, trimmed};
