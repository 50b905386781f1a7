//! The optional files with which an uploader sets up a table.

mod columns_file;
mod file;
mod in_force;
mod keys;
mod layer;
mod masks;
mod parse;
#[cfg(test)]
mod tests;
mod values;

pub(crate) use file::{FileText, SettingsError, SettingsFile};
pub(crate) use in_force::{ColumnSetting, Settings, Split, Update};
pub(crate) use parse::{Misnamed, SettingsTexts, parse, texts_digest};
