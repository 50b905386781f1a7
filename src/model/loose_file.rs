//! A file outside any table folder that needs attention.

use crate::naming::{DEFAULT_SETTINGS, Department, MIRROR_FOLDER, Object};
use crate::settings::{SettingsError, SettingsFile};

#[derive(Clone, Debug)]
pub(crate) struct LooseFile {
    pub object: Object,
    /// Its path inside the department, or its name at the top of the bucket.
    pub name: String,
    pub problem: String,
    /// Set for a file of defaults with a mistake.
    pub defaults: Option<SettingsFile>,
}

impl LooseFile {
    pub(crate) fn misplaced(department: &Department, name: &str, object: &Object) -> Self {
        let cure = format!(
            "Make a folder in {} named after the table, and move the file into it.",
            department.prefix()
        );
        let problem = if SettingsFile::is_nearly_defaults(name) {
            format!(
                "It is not read here. To apply it to every table in the department, rename it to \
                 exactly {DEFAULT_SETTINGS}. For one table, move it into that table's folder."
            )
        } else if name.contains('/') {
            format!("The name {MIRROR_FOLDER} is reserved. {cure}")
        } else {
            format!("It is not in a table folder. {cure}")
        };
        Self { object: object.clone(), name: name.to_owned(), problem, defaults: None }
    }

    /// `None` if there are no mistakes.
    pub(crate) fn broken_defaults(object: &Object, mistakes: &[SettingsError]) -> Option<Self> {
        let file = mistakes.first()?.file;
        let mistakes: Vec<String> = mistakes.iter().map(ToString::to_string).collect();
        let problem = format!(
            "{} Until it is mended, new uploads wait in every folder beneath it.",
            mistakes.join(" ")
        );
        Some(Self {
            object: object.clone(),
            name: file.name().to_owned(),
            problem,
            defaults: Some(file),
        })
    }
}
