//! The SQL that reads a number.

use super::Type;
use super::sql::sql_text;

const DIGITS: &str = "(?:[0-9]{1,20}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,5})";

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

const PERCENTAGE: &str = r"^([^£$€]*[0-9])%(\)?)$";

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
