//! XML. It is read twice: once to see which elements repeat, and once for its records.

mod entities;
mod events;
mod record;
mod survey;

pub(super) use record::read;
