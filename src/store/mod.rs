//! The bucket.

mod directory;
mod interface;
#[cfg(feature = "aws")]
pub(crate) mod s3;

pub(crate) use directory::{DirectoryStore, replace_file};
pub(crate) use interface::{Chunks, Level, Store, Target, chunks_of, collect};
