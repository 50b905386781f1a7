//! Tests of the whole loop, over a bucket and a catalog in memory.

mod behaviour;
mod contract;
mod copies;
mod files;
mod memory;
pub(crate) mod pure;
mod rig;
mod simulation;

pub(crate) use rig::{Rig, notification, sqs_batch};
