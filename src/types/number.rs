//! The forms that numbers are written in.

use std::sync::LazyLock;

use regex::Regex;

use super::Type;
use super::sql::sql_text;

const DIGITS: &str = "(?:[0-9]{1,20}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,5})";
pub(super) const CURRENCIES: [char; 3] = ['£', '$', '€'];
/// Phone numbers and ids such as UPRNs are longer.
const MAX_DETECTED_DIGITS: usize = 10;

fn pattern(of: Type) -> String {
    let fraction = format!(r"(?:{DIGITS}(?:\.[0-9]{{1,18}})?|\.[0-9]{{1,18}})");
    let body = match of {
        Type::Int | Type::Long => format!(r"{DIGITS}(?:\.0+)?"),
        Type::Float | Type::Double => format!("{fraction}(?:[eE][-+]?[0-9]{{1,3}})?"),
        _ => fraction,
    };
    let currency = "(?:[£$€] ?)";
    format!(r"^(?:[-+]?{currency}?{body}|{currency}-{body}|\({currency}?{body}\))$")
}

fn compiled(of: Type) -> Regex {
    Regex::new(&pattern(of)).expect("the pattern is fixed")
}

static WHOLE: LazyLock<Regex> = LazyLock::new(|| compiled(Type::Long));
static DECIMAL: LazyLock<Regex> = LazyLock::new(|| compiled(Type::Decimal));
static FLOATING: LazyLock<Regex> = LazyLock::new(|| compiled(Type::Double));

pub(super) fn sql(of: Type, text: &str, to: &str) -> String {
    let dropped =
        if matches!(of, Type::Int | Type::Long) { r"[£$€,)+ ]|\.0+" } else { "[£$€,)+ ]" };
    let bare = format!("regexp_replace(replace({text}, '(', '-'), {}, '')", sql_text(dropped));
    format!(
        "CASE WHEN regexp_like({text}, {}) THEN try_cast({bare} AS {to}) END",
        sql_text(&pattern(of))
    )
}

/// Whether the view gives `value` a value of the numeric type `of`.
pub(super) fn fits(of: Type, value: &str) -> bool {
    match of {
        Type::Int => {
            WHOLE.is_match(value)
                && whole_part(value).is_some_and(|number| i32::try_from(number).is_ok())
        }
        Type::Long => WHOLE.is_match(value) && whole_part(value).is_some(),
        Type::Decimal => DECIMAL.is_match(value),
        _ => FLOATING.is_match(value),
    }
}

fn whole_part(value: &str) -> Option<i64> {
    let digits = value.split('.').next().unwrap_or(value);
    digits.replace('(', "-").replace(|c: char| !c.is_ascii_digit() && c != '-', "").parse().ok()
}

/// The digits after the point.
pub(super) fn scale(value: &str) -> u8 {
    value.split_once('.').map_or(0, |(_, fraction)| {
        fraction.bytes().take_while(u8::is_ascii_digit).take(18).count() as u8
    })
}

/// One bit for each currency.
pub(super) fn currency(value: &str) -> u8 {
    CURRENCIES.iter().position(|&sign| value.contains(sign)).map_or(0, |place| 1 << place)
}

/// Whether `value` is a quantity, and not a code or an id.
pub(super) fn is_plainly_a_number(value: &str) -> bool {
    let whole =
        value.split('.').next().unwrap_or(value).trim_matches(|c: char| !c.is_ascii_digit());
    let leading_zero = whole.len() > 1 && whole.starts_with('0');
    // pandas writes an id with `.0` when its column has gaps.
    let bare =
        !value.strip_suffix(".0").unwrap_or(value).contains([',', '.']) && currency(value) == 0;
    let like_an_id = bare && whole.len() > MAX_DETECTED_DIGITS;
    !(leading_zero || like_an_id || value.starts_with('+')) && DECIMAL.is_match(value)
}

/// Whether a number's one mark could be a decimal point or set off thousands, as in `1,200` and
/// `1.200`. `None` when it has no mark.
pub(super) fn mark_is_unclear(value: &str) -> Option<bool> {
    let (before, after) =
        value.trim_matches(|c: char| !c.is_ascii_digit() && c != '.').split_once([',', '.'])?;
    let like_thousands = (1..=3).contains(&before.len()) && before != "0" && after.len() == 3;
    Some(like_thousands && !value.contains(['£', '$']))
}
