//! From the texts of the settings files to the settings in force.

use super::{FileText, Settings, SettingsFile, columns_file, keys, layer, masks};
use crate::digest::digest;
use crate::naming::shorten;

#[derive(Default)]
pub(crate) struct SettingsTexts {
    pub table: Option<FileText>,
    pub columns: Option<FileText>,
    pub misnamed: Vec<Misnamed>,
}

/// A file whose name is nearly that of a settings file.
pub(crate) struct Misnamed {
    pub name: String,
    pub meant: SettingsFile,
    /// Read only for its masks.
    pub text: Option<FileText>,
}

/// With a mistake, the settings hold that and whatever masks could be read.
pub(crate) fn parse(texts: &SettingsTexts) -> Settings {
    let mut settings = Settings::default();
    let mut mistakes =
        match texts.table.clone().map(|text| layer::read(SettingsFile::Table, &text?)) {
            Some(Ok(layer)) => keys::apply(&layer, &mut settings),
            Some(Err(mistake)) => vec![mistake],
            None => Vec::new(),
        };
    match &texts.columns {
        Some(Ok(text)) => mistakes.extend(columns_file::read(text, &mut settings)),
        Some(Err(mistake)) => mistakes.push(mistake.clone()),
        None => {}
    }
    mistakes.extend(texts.misnamed.iter().map(|Misnamed { name, meant, .. }| {
        let cure = format!(
            "{} is not read, because of its name. Rename it to exactly {}, or \
            delete it. Notepad may have added .txt.",
            shorten(name, 200),
            meant.name()
        );
        meant.mistake(None, cure)
    }));
    if !mistakes.is_empty() {
        let misnamed = texts.misnamed.iter().flat_map(|file| &file.text);
        for text in texts.columns.iter().chain(misnamed).flatten() {
            masks::salvage(text, &mut settings);
        }
    }
    settings.mistakes = mistakes;
    settings.digest = texts_digest(texts.table.iter().chain(&texts.columns));
    settings
}

/// Changes when any settings file does, whatever order they are given in.
pub(crate) fn texts_digest<'a>(texts: impl Iterator<Item = &'a FileText>) -> String {
    let mut texts: Vec<&String> = texts.flatten().collect();
    texts.sort();
    digest(&texts, 12)
}
