//! The writes that would make the mirror and the catalog match a desired folder. All of it is pure.

mod compare;
mod fill;
mod partitions;
#[cfg(test)]
mod tests;
mod writes;

pub(crate) use compare::plan;
pub(crate) use fill::MirrorRecord;
pub(crate) use writes::{CopyWrite, Plan, TableWrite};
