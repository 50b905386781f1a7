//! Column types. Each accepted form is one regular expression that both the scan and the view's SQL use,
//! so what the status page counts is what the view turns to NULL.

mod moment;
mod number;
mod profile;
#[cfg(test)]
mod tests;

pub(crate) use moment::MomentForm;
pub(crate) use profile::{Profile, Profiler, Resolved};
use serde::Serialize;

/// What the view trims from both ends of a value.
const PADDING: [char; 3] = [' ', '\t', '\u{a0}'];
const TRUE_WORDS: [&str; 5] = ["true", "yes", "t", "y", "1"];
const FALSE_WORDS: [&str; 5] = ["false", "no", "f", "n", "0"];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) enum Type {
    Text,
    Int,
    Long,
    Float,
    Double,
    Decimal,
    Date,
    Time,
    Timestamp,
    Boolean,
}

impl Type {
    /// The type that `_columns.csv` means by `name`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name.to_lowercase().replace([' ', '_', '-'], "").as_str() {
            "text" | "string" => Self::Text,
            "int" | "integer" => Self::Int,
            "long" | "bigint" => Self::Long,
            "float" => Self::Float,
            "double" => Self::Double,
            "decimal" => Self::Decimal,
            "date" => Self::Date,
            "time" => Self::Time,
            "datetime" | "timestamp" => Self::Timestamp,
            "boolean" => Self::Boolean,
            _ => return None,
        })
    }

    pub(crate) fn is_moment(self) -> bool {
        matches!(self, Self::Date | Self::Time | Self::Timestamp)
    }
}

/// A type from `_columns.csv`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Declared {
    pub of: Type,
    /// Empty when no format is given.
    pub forms: Vec<MomentForm>,
}

impl Declared {
    pub(crate) fn upload_time() -> Self {
        Self {
            of: Type::Timestamp,
            forms: MomentForm::new("yyyy-MM-dd'T'HH:mm:ss'Z'").into_iter().collect(),
        }
    }
}

/// How the view turns a column's text into its type.
#[derive(Clone, Debug)]
pub(crate) struct Conversion {
    pub to: Type,
    /// Digits after a decimal's point.
    scale: u8,
    /// For dates and times, the forms in use.
    forms: Vec<MomentForm>,
}

impl Conversion {
    pub(crate) fn plain(to: Type) -> Self {
        Self { to, scale: 0, forms: Vec::new() }
    }

    pub(crate) fn trino_type(&self) -> String {
        match self.to {
            Type::Text => "varchar".into(),
            Type::Int => "integer".into(),
            Type::Long => "bigint".into(),
            Type::Float => "real".into(),
            Type::Double => "double".into(),
            Type::Decimal => format!("decimal(38,{})", self.scale),
            Type::Date => "date".into(),
            Type::Time => "time".into(),
            Type::Timestamp => "timestamp".into(),
            Type::Boolean => "boolean".into(),
        }
    }

    pub(crate) fn hive_type(&self) -> String {
        match self.to {
            // Hive has no type for a time of day.
            Type::Text | Type::Time => "string".into(),
            Type::Int => "int".into(),
            Type::Float => "float".into(),
            _ => self.trino_type(),
        }
    }

    /// SQL for the typed value of `text`, an expression for the trimmed cell.
    pub(crate) fn sql(&self, text: &str) -> String {
        let to = self.trino_type();
        match self.to {
            Type::Text => text.to_owned(),
            Type::Boolean => {
                let [yes, no] =
                    [TRUE_WORDS, FALSE_WORDS].map(|words| words.map(sql_text).join(", "));
                format!(
                    "CASE WHEN lower({text}) IN ({yes}) THEN true WHEN lower({text}) IN ({no}) THEN false END"
                )
            }
            Type::Date | Type::Time | Type::Timestamp if self.forms.is_empty() => {
                format!("CAST(NULL AS {to})")
            }
            Type::Date | Type::Time | Type::Timestamp => {
                let cases: Vec<String> =
                    self.forms.iter().map(|form| form.sql_case(text)).collect();
                format!("CAST(CASE {} END AS {to})", cases.join(" "))
            }
            number => number::sql(number, text, &to),
        }
    }
}

/// SQL for `column` without its padding.
pub(crate) fn sql_trimmed(column: &str) -> String {
    format!(r"regexp_replace({column}, '^[ \t\x{{a0}}]+|[ \t\x{{a0}}]+$', '')")
}

fn sql_text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
