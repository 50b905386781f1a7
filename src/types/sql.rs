//! Pieces of SQL that every type needs.

/// What the view trims from both ends of a value.
pub(super) const PADDING: [char; 3] = [' ', '\t', '\u{a0}'];

/// SQL for `column` without its padding.
pub(crate) fn sql_trimmed(column: &str) -> String {
    format!(r"regexp_replace({column}, '^[ \t\x{{a0}}]+|[ \t\x{{a0}}]+$', '')")
}

pub(crate) fn sql_text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
