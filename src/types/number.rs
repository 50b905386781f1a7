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

const PERCENTAGE: &str = r"^([^£$€]*[0-9])%(\)?)$";
static PERCENT_SIGN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(PERCENTAGE).expect("the pattern is fixed"));
static WHOLE: LazyLock<Regex> = LazyLock::new(|| compiled(Type::Long));
static DECIMAL: LazyLock<Regex> = LazyLock::new(|| compiled(Type::Decimal));
static FLOATING: LazyLock<Regex> = LazyLock::new(|| compiled(Type::Double));

/// How a column's numbers are written, where that is not the usual way.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NumberStyle {
    pub has_decimal_commas: bool,
    pub has_percentages: bool,
    /// Whether `1,408` has no clear meaning here, and whether `1.408` has none. Such a value is
    /// NULL.
    pub unclear_comma: bool,
    pub unclear_point: bool,
}

pub(super) fn sql(of: Type, style: NumberStyle, text: &str, to: &str) -> String {
    let dropped =
        if matches!(of, Type::Int | Type::Long) { r"[£$€,)+ ]|\.0+" } else { "[£$€,)+ %]" };
    let bare = format!("regexp_replace(replace({text}, '(', '-'), {}, '')", sql_text(dropped));
    let (value, pattern) = (format!("try_cast({bare} AS {to})"), sql_text(&pattern(of)));
    let mut cases = Vec::new();
    for (mark, _) in [(',', style.unclear_comma), ('.', style.unclear_point)]
        .into_iter()
        .filter(|&(_, unclear)| unclear)
    {
        cases.push(format!(
            "WHEN regexp_like({text}, '^[^0-9.]*[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}[^0-9]*$') \
             THEN NULL"
        ));
    }
    cases.push(format!("WHEN regexp_like({text}, {pattern}) THEN {value}"));
    if style.has_percentages {
        let share = if of == Type::Decimal { "* DECIMAL '0.01'" } else { "/ 100" };
        let number = format!("regexp_replace({text}, {}, '$1$2')", sql_text(PERCENTAGE));
        cases.push(format!(
            "WHEN regexp_like({number}, {pattern}) THEN try(CAST({value} {share} AS {to}))"
        ));
    }
    format!("CASE {} END", cases.join(" "))
}

/// The number in a percentage, without its sign.
pub(super) fn without_percent(value: &str) -> Option<String> {
    value.contains('%').then(|| PERCENT_SIGN.replace(value, "$1$2").into_owned())
}

/// The value with its commas and points exchanged.
pub(super) fn with_decimal_point(value: &str) -> String {
    value
        .chars()
        .map(|c| {
            if c == ',' {
                '.'
            } else if c == '.' {
                ','
            } else {
                c
            }
        })
        .collect()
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

fn whole_digits(value: &str) -> &str {
    value.split('.').next().unwrap_or(value).trim_matches(|c: char| !c.is_ascii_digit())
}

/// The mark of a code, which would lose it as a number.
pub(super) fn has_leading_zero(value: &str) -> bool {
    let whole = whole_digits(value);
    whole.len() > 1 && whole.starts_with('0') && !whole.contains(',')
}

/// Whether `value` may be a phone number or an id, rather than a quantity.
pub(super) fn may_be_an_id(value: &str) -> bool {
    // pandas writes an id with `.0` when its column has gaps.
    let bare =
        !value.strip_suffix(".0").unwrap_or(value).contains([',', '.']) && currency(value) == 0;
    value.starts_with('+') || (bare && whole_digits(value).len() > MAX_DETECTED_DIGITS)
}

/// Whether it is too large to be a share of one.
pub(super) fn is_above_one(value: &str) -> bool {
    !["", "0", "1"].contains(&whole_digits(value))
}

/// What the marks in a number show about its file.
#[derive(PartialEq)]
pub(super) enum Marks {
    None,
    /// As in `12.50` or `1,200,000`.
    Clear,
    /// One mark that could be decimal or set off thousands, as in `1,200` and `1.200`.
    Unclear(char),
}

pub(super) fn marks(value: &str) -> Marks {
    let digits = value.trim_matches(|c: char| !c.is_ascii_digit() && c != '.');
    match digits.split_once([',', '.']) {
        None => Marks::None,
        Some((before, after))
            if (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3 =>
        {
            Marks::Unclear(if digits.contains(',') { ',' } else { '.' })
        }
        Some(_) => Marks::Clear,
    }
}

/// Whether `value` is a number whose comma can only be decimal: `4,50`, `0,125` or `1.250,5`.
pub(super) fn shows_a_decimal_comma(value: &str) -> bool {
    let digits = value.trim_matches(|c: char| c.is_whitespace() || "£$€()+-−%".contains(c));
    let Some((whole, fraction)) = digits.split_once(',') else { return false };
    let is_number = whole
        .split(['.', ' '])
        .chain([fraction])
        .all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()));
    let is_grouped = whole.split(['.', ' ']).skip(1).all(|group| group.len() == 3);
    is_number && is_grouped && (fraction.len() != 3 || whole.len() > 3 || whole == "0")
}
