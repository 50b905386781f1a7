//! The tables.

mod directory;
#[cfg(feature = "aws")]
pub(crate) mod glue;
#[cfg(feature = "aws")]
mod glue_types;
mod interface;

pub(crate) use directory::DirectoryCatalog;
pub(crate) use interface::{Catalog, NoCatalog};
