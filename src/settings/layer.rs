//! One TOML file's settings, each with the place where it is written.

use std::collections::BTreeMap;

use toml::{Spanned, Value};

use super::file::{Position, SettingsError, SettingsFile, line_of};
use crate::naming::shorten;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub value: Value,
    pub position: Position,
}

/// By key.
pub(crate) type Layer = BTreeMap<String, Entry>;

pub(super) fn read(file: SettingsFile, text: &str) -> Result<Layer, SettingsError> {
    file.check_encoding(text)?;
    let entries: BTreeMap<Spanned<String>, Value> =
        toml::from_str(text).map_err(|error| syntax_mistake(file, text, &error))?;
    let placed = entries.into_iter().map(|(key, value)| {
        let position = Position { file, line: line_of(text, key.span().start) };
        (key.into_inner(), Entry { value, position })
    });
    Ok(placed.collect())
}

fn syntax_mistake(file: SettingsFile, text: &str, error: &toml::de::Error) -> SettingsError {
    let line = error.span().map(|span| line_of(text, span.start));
    let written = line.and_then(|line| text.lines().nth(line as usize - 1)).unwrap_or_default();
    let cure = if written.contains(['“', '”', '‘', '’']) {
        "Use straight quotes (\") in place of the curly ones that Word makes."
    } else if written.contains(['\u{a0}', '\u{2007}', '\u{202f}']) {
        "It has a no-break space, which comes from pasting out of Word or an email. Delete each \
         space on the line, and type it again."
    } else if written.contains('\\') {
        "Put a pattern that has a backslash in single quotes, like '\\d+'."
    } else {
        "Write each setting once, on its own line, like update = \"replace\" or typed = true."
    };
    file.mistake(
        line,
        format!("This line cannot be read ({}). {cure}", shorten(error.message().trim(), 200)),
    )
}

/// For each key the nearest layer wins, and there `false` leaves the key unset.
pub(super) fn merged(farthest_first: Vec<Layer>) -> Layer {
    let mut all: Layer = farthest_first.into_iter().flatten().collect();
    all.retain(|_, entry| !entry.is_reset());
    all
}

impl Entry {
    pub(super) fn is_reset(&self) -> bool {
        self.value == Value::Boolean(false)
    }
}
