//! Reads a number loosely, for arithmetic on a file's rows. The typed view is stricter.

/// A number, and the last place that it was written to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Amount {
    pub value: f64,
    pub unit: f64,
}

impl Amount {
    /// `None` for a percentage too, since shares of different things do not add up.
    pub(crate) fn read(cell: &str, has_decimal_commas: bool) -> Option<Self> {
        let digits = cell.trim_matches(|c: char| c.is_whitespace() || "£$€()+-−".contains(c));
        let is_numeric = digits.chars().all(|c| c.is_ascii_digit() || ".,".contains(c));
        if !is_numeric || digits.is_empty() || digits.len() > 40 {
            return None;
        }
        let (whole, fraction) = match digits.rfind([',', '.']) {
            Some(at) if is_decimal_mark(digits, at, has_decimal_commas) => {
                (&digits[..at], &digits[at + 1..])
            }
            _ => (digits, ""),
        };
        if whole.split([',', '.']).skip(1).any(|group| group.len() != 3) {
            return None;
        }
        let size: f64 = format!("{}.{fraction}", whole.replace([',', '.'], "")).parse().ok()?;
        let value = if cell.contains(['-', '−', '(']) { -size } else { size };
        Some(Self { value, unit: 0.1_f64.powi(fraction.len() as i32) })
    }
}

/// Whether the last mark in `digits` is one. Only before exactly three digits can it set off
/// thousands.
fn is_decimal_mark(digits: &str, at: usize, has_decimal_commas: bool) -> bool {
    let is_comma = digits[at..].starts_with(',');
    let follows_the_other_mark = digits[..at].contains(if is_comma { '.' } else { ',' });
    digits.len() - at != 4 || follows_the_other_mark || is_comma == has_decimal_commas
}
