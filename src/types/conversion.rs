//! From a column's text to its type, in SQL.

use super::column_type::{FALSE_WORDS, TRUE_WORDS};
use super::sql::sql_text;
use super::{MomentForm, Type, number};

/// How the view turns a column's text into its type.
#[derive(Clone, Debug)]
pub(crate) struct Conversion {
    pub to: Type,
    /// Digits after a decimal's point.
    pub(super) scale: u8,
    /// For dates and times, the forms in use.
    pub(super) forms: Vec<MomentForm>,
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
                    "CASE WHEN lower({text}) IN ({yes}) THEN true WHEN lower({text}) IN ({no}) \
                     THEN false END"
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
