//! The type that a Parquet or Avro file gives a column.

use serde::{Deserialize, Serialize};

use super::Type;

/// The most digits that a decimal has in Athena.
const MAX_PRECISION: usize = 38;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct OwnType {
    pub(super) of: Type,
    /// Digits after a decimal's point.
    pub(super) scale: u8,
    whole_digits: u8,
}

impl OwnType {
    pub(crate) fn new(of: Type) -> Self {
        Self { of, scale: 0, whole_digits: 20 }
    }

    /// Text, if Athena has no decimal that long.
    pub(crate) fn decimal(precision: usize, scale: usize) -> Self {
        if precision.max(scale) > MAX_PRECISION {
            return Self::new(Type::Text);
        }
        Self {
            of: Type::Decimal,
            scale: scale as u8,
            whole_digits: precision.saturating_sub(scale) as u8,
        }
    }

    /// The narrowest type that holds the values of both.
    pub(crate) fn widened(self, other: Self) -> Self {
        use Type::*;
        let scale = usize::from(self.scale.max(other.scale));
        Self::new(match (self.of, other.of) {
            (Decimal, Int | Long | Decimal) | (Int | Long, Decimal) => {
                return Self::decimal(
                    usize::from(self.whole_digits.max(other.whole_digits)) + scale,
                    scale,
                );
            }
            (own, other) if own == other => own,
            (Int | Long, Int | Long) => Long,
            (Int | Long | Decimal | Float | Double, Int | Long | Decimal | Float | Double) => {
                Double
            }
            (Date | Timestamp, Date | Timestamp) => Timestamp,
            _ => Text,
        })
    }
}
