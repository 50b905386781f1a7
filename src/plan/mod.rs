//! The writes that would make the mirror and the catalog match a desired folder. All of it is pure.

mod compare;
mod partitions;
#[cfg(test)]
mod tests;
mod writes;

pub(crate) use compare::{MirrorRecord, plan};
pub(crate) use writes::{CopyWrite, Plan, TableWrite};
