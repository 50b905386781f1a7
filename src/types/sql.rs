//! Pieces of SQL that every type needs.

/// SQL for `column` without its padding.
pub(crate) fn sql_trimmed(column: &str) -> String {
    format!(r"regexp_replace({column}, '^[ \t\x{{a0}}]+|[ \t\x{{a0}}]+$', '')")
}

pub(crate) fn sql_text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
