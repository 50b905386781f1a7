//! From a column's text to its type, in SQL.

use super::rewrite::{self, FOR_MOMENTS, FOR_NUMBERS};
use super::sql::{sql_text, sql_trimmed};
use super::sql_moment::{sql_in_utc, sql_without_zone};
use super::sql_number::{self, NumberStyle};
use super::value::{FALSE_WORDS, TRUE_WORDS};
use super::{MomentForm, Type};

/// How the view turns a column's text into its type.
#[derive(Clone, Debug)]
pub(crate) struct Conversion {
    pub to: Type,
    /// Digits after a decimal's point.
    pub(super) scale: u8,
    /// For dates and times, the forms in use.
    pub(super) forms: Vec<MomentForm>,
    pub(super) has_zones: bool,
    pub(super) style: NumberStyle,
    /// One bit for each rewrite that some value needs.
    pub(super) rewrites: u8,
    /// The text was made from values of this very type, so it needs no checks.
    pub(super) is_exact: bool,
    /// Whether a value could be no real date. Trino reads every partition if a filter has to allow
    /// for that.
    pub is_guarded: bool,
}

impl Conversion {
    pub(crate) fn plain(to: Type) -> Self {
        Self {
            to,
            scale: 0,
            forms: Vec::new(),
            has_zones: false,
            style: NumberStyle::default(),
            rewrites: 0,
            is_exact: false,
            is_guarded: true,
        }
    }

    /// For `_uploaded_at`.
    pub(crate) fn upload_time() -> Self {
        let forms = MomentForm::new("yyyy-MM-dd'T'HH:mm:ss").into_iter().collect();
        Self { forms, has_zones: true, ..Self::plain(Type::Timestamp) }
    }

    /// The type and scale of a view's column. `None` for text.
    pub(super) fn of_hive_type(name: &str) -> Option<Self> {
        let (name, scale) = name.split_once("(38,").unwrap_or((name, "0"));
        let to = Type::named(name).filter(|&to| to != Type::Text)?;
        Some(Self { scale: scale.trim_end_matches(')').parse().ok()?, ..Self::plain(to) })
    }

    /// SQL for the text of `column`, trimmed and in the usual form.
    pub(crate) fn sql_prepared(&self, column: &str) -> String {
        let trimmed = sql_trimmed(column);
        match self.to {
            Type::Text | Type::Boolean => trimmed,
            to if to.is_moment() => {
                rewrite::sql(&FOR_MOMENTS, self.rewrites, format!("lower({trimmed})"))
            }
            _ if self.style.has_decimal_commas => rewrite::sql(
                &FOR_NUMBERS,
                self.rewrites,
                format!("translate({trimmed}, ',.', '.,')"),
            ),
            _ => rewrite::sql(&FOR_NUMBERS, self.rewrites, trimmed),
        }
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

    /// SQL for the typed value of `text`, an expression for the prepared cell.
    pub(crate) fn sql(&self, text: &str) -> String {
        let to = self.trino_type();
        match self.to {
            Type::Text => text.to_owned(),
            // Cut at milliseconds, since rounding could carry a value into the next day.
            Type::Timestamp if self.is_exact => {
                format!("try_cast(replace(substr({text}, 1, 23), 't', ' ') AS {to})")
            }
            Type::Time if self.is_exact => format!("try_cast(substr({text}, 1, 12) AS {to})"),
            _ if self.is_exact => format!("try_cast({text} AS {to})"),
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
                let local = if self.has_zones { sql_without_zone(text) } else { text.to_owned() };
                let cases: Vec<String> =
                    self.forms.iter().map(|form| form.sql_case(&local, self.is_guarded)).collect();
                let moment = format!("CAST(CASE {} END AS {to})", cases.join(" "));
                if self.has_zones && self.to == Type::Timestamp {
                    sql_in_utc(&moment, text)
                } else {
                    moment
                }
            }
            number => sql_number::sql(number, self.style, text, &to),
        }
    }
}
