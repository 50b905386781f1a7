//! The types that a column of the typed view can have.

use serde::{Deserialize, Serialize};

pub(super) const TRUE_WORDS: [&str; 5] = ["true", "yes", "t", "y", "1"];
pub(super) const FALSE_WORDS: [&str; 5] = ["false", "no", "f", "n", "0"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
