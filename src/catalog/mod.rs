//! The tables.

mod directory;
#[cfg(feature = "aws")]
pub(crate) mod glue;
mod interface;

pub(crate) use directory::DirectoryCatalog;
pub(crate) use interface::{Catalog, NoCatalog};
