//! From the texts of the settings files to the settings in force.

use super::{FileText, Settings, SettingsError, SettingsFile, columns_file, keys, layer};
use crate::digest::digest;

/// The settings that the two files' texts give, or every mistake in them.
pub(crate) fn parse(
    table: Option<&FileText>,
    columns: Option<&FileText>,
) -> Result<Settings, Vec<SettingsError>> {
    let (mut settings, mut mistakes) = (Settings::default(), Vec::new());
    match table.cloned().map(|text| layer::read(SettingsFile::Table, &text?)) {
        Some(Ok(layer)) => mistakes.extend(keys::apply(&layer, &mut settings)),
        Some(Err(mistake)) => mistakes.push(mistake),
        None => {}
    }
    match columns {
        Some(Ok(text)) => mistakes.extend(columns_file::read(text, &mut settings)),
        Some(Err(mistake)) => mistakes.push(mistake.clone()),
        None => {}
    }
    settings.digest = texts_digest(table.into_iter().chain(columns));
    if mistakes.is_empty() { Ok(settings) } else { Err(mistakes) }
}

/// Changes when any settings file does, whatever order they are given in.
pub(crate) fn texts_digest<'a>(texts: impl Iterator<Item = &'a FileText>) -> String {
    let mut texts: Vec<&String> = texts.flatten().collect();
    texts.sort();
    digest(&texts, 12)
}
