//! `[file."old*.csv"]`: settings that say how some of a folder's files are read.

use toml::Value;

use super::combine::CombineKeys;
use super::in_force::{FileSettings, Settings};
use super::sql_names::translated_renames;
use super::values::{self, Advice};
use crate::input::ReadPlan;
use crate::naming::shorten;

const KEYS: [&str; 9] = [
    "encoding",
    "delimiter",
    "quote",
    "header_row",
    "sheet",
    "dates",
    "decimal",
    "totals",
    "rename",
];

/// Sets one key, as it would for the whole folder.
type Setter = fn(&mut Settings, &mut CombineKeys, &str, &Value) -> Result<(), Advice>;

/// The most exact pattern comes last, and so wins.
pub(super) fn read(value: &Value, set: Setter) -> Result<Vec<FileSettings>, Advice> {
    const FORM: &str = "must be a line like [file.\"old*.csv\"], with its settings under it.";
    let mut all = Vec::new();
    for (pattern, keys) in value.as_table().ok_or(FORM)? {
        let section = FileSettings {
            pattern: values::wildcard(pattern)?,
            keys: keys.as_table().ok_or(FORM)?.clone(),
        };
        section
            .apply_to(&mut Settings::default(), set)
            .map_err(|cure| format!("\"{}\": {cure}", shorten(pattern, 80)))?;
        all.push(section);
    }
    all.sort_by_key(|settings| settings.pattern.as_str().replace(['*', '?'], "").len());
    Ok(all)
}

impl FileSettings {
    pub(super) fn apply_to(&self, settings: &mut Settings, set: Setter) -> Result<(), Advice> {
        for (key, value) in &self.keys {
            if !KEYS.contains(&key.as_str()) {
                let keys = KEYS.join(", ");
                return Err(format!(
                    "{} cannot be set for one file. Move it above the first [file] line, or use one of: {keys}.",
                    shorten(key, 80)
                ));
            }
            if *value == Value::Boolean(false) {
                reset(&mut settings.read, key);
                continue;
            }
            let earlier = settings.read.rows.rename.clone();
            set(settings, &mut CombineKeys::default(), key, value)
                .map_err(|cure| format!("{key} {cure}"))?;
            settings.read.rows.rename =
                earlier.into_iter().chain(settings.read.rows.rename.clone()).collect();
        }
        settings.read.typing.dates = settings.dates.or(settings.read.typing.dates);

        Ok(())
    }
}

fn reset(plan: &mut ReadPlan, key: &str) {
    let usual = ReadPlan::default();
    match key {
        "encoding" => plan.rows.encoding = usual.rows.encoding,
        "delimiter" => plan.rows.delimiter = usual.rows.delimiter,
        "quote" => plan.rows.quote = usual.rows.quote,
        "header_row" => plan.rows.header_row = usual.rows.header_row,
        "sheet" => plan.rows.sheets = usual.rows.sheets,
        "dates" => plan.typing.dates = None,
        "decimal" => plan.typing.decimal = None,
        "totals" => plan.totals = usual.totals,
        _ => plan.rows.rename.clear(),
    }
}

impl Settings {
    pub(crate) fn has_settings_for(&self, path: &str) -> bool {
        self.files.iter().any(|settings| settings.pattern.matches(path))
    }

    /// Every old and new name that `rename` gives, for the folder or for any file.
    pub(crate) fn all_renames(&self) -> Vec<(String, String)> {
        let for_the_file =
            self.files.iter().filter_map(|file| values::renames(file.keys.get("rename")?).ok());
        let for_the_file =
            for_the_file.map(|renames| translated_renames(&renames, &self.sql_names));
        for_the_file.flatten().chain(self.read.rows.rename.clone()).collect()
    }
}
