//! The types that a column of the typed view can have.

use serde::{Deserialize, Serialize};

use super::{Number, NumberForm};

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

    /// Whether a column of this type can take `number` as it was written.
    pub(super) fn holds(self, number: Number) -> bool {
        let is_whole = !number.has(NumberForm::EXPONENT | NumberForm::PERCENTAGE);
        match self {
            _ if number.has(NumberForm::OTHER_MARK) => false,
            Self::Int => is_whole && number.whole().is_some_and(|own| i32::try_from(own).is_ok()),
            Self::Long => is_whole && number.whole().is_some(),
            Self::Decimal => {
                let most = if number.has(NumberForm::PERCENTAGE) { 20 } else { 18 };
                !number.has(NumberForm::EXPONENT) && number.scale <= most
            }
            Self::Float | Self::Double => true,
            _ => false,
        }
    }

    pub(crate) fn is_moment(self) -> bool {
        matches!(self, Self::Date | Self::Time | Self::Timestamp)
    }
}
