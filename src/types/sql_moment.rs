//! The SQL that reads a date or a time in one format.

use std::sync::{LazyLock, OnceLock};

use chrono::NaiveDate;
use regex::Regex;
use serde::{Serialize, Serializer};

use super::Type;
use super::sql::sql_text;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

const MAX_TOKENS: usize = 60;

/// The end of a time, and then its zone: the sign, hours and minutes of an offset, or a name for
/// UTC.
const ZONE: &str = concat!(
    r"(:[0-9]{2}(?:\.[0-9]+)?(?: ?[ap]m)?)",
    " ?(?:z|utc|gmt|([+-])(0[0-9]|1[0-4])(?::?([0-5][0-9]))?)$"
);
static ZONE_IN_VALUE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(ZONE).expect("the pattern is fixed"));
static ZONE_IN_FORMAT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(:.*?)[ ']*(?:[zZ]+|[xX]+|UTC|GMT|\+00:?00)'?$").expect("the pattern is fixed")
});

/// `None` if `lowercase` has no zone.
pub(super) fn without_zone(lowercase: &str) -> Option<&str> {
    let found = ZONE_IN_VALUE.captures(lowercase)?;
    let bare = &lowercase[..found.get(1)?.end()];
    // `31/01/2026 09:30-10:30` is an appointment.
    let is_a_range = found.get(2).is_some_and(|sign| sign.as_str() == "-")
        && bare.matches(':').count() == 1
        && bare.contains(' ');
    (!is_a_range).then_some(bare)
}

pub(super) fn sql_without_zone(text: &str) -> String {
    format!("regexp_replace({text}, {}, '$1')", sql_text(ZONE))
}

/// SQL that moves `moment` to UTC, by the offset at the end of `text`.
pub(super) fn sql_in_utc(moment: &str, text: &str) -> String {
    let [sign, hours, minutes] =
        [2, 3, 4].map(|group| format!("regexp_extract({text}, {}, {group})", sql_text(ZONE)));
    let [hours, minutes] =
        [hours, minutes].map(|digits| format!("coalesce(CAST({digits} AS integer), 0)"));
    format!("date_add('minute', IF({sign} = '-', 1, -1) * ({hours} * 60 + {minutes}), {moment})")
}

/// A format such as `dd/MM/yyyy`. It matches values in lowercase.
#[derive(Clone, Debug)]
pub(crate) struct MomentForm {
    pattern: String,
    /// Compiled on first use, since most forms only ever go into SQL.
    compiled: OnceLock<Option<Regex>>,
    /// For Trino's `date_parse`.
    specifiers: String,
    pub(super) has_date: bool,
    pub(super) has_time: bool,
}

impl Serialize for MomentForm {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.pattern.serialize(serializer)
    }
}

enum Token {
    Field(char, usize),
    Literal(char),
}

fn tokens(format: &str) -> Vec<Token> {
    let (mut tokens, mut quoted) = (Vec::new(), false);
    for letter in format.chars() {
        match (letter, tokens.last_mut()) {
            ('\'', _) => quoted = !quoted,
            _ if quoted || !letter.is_ascii_alphabetic() || letter == 'T' => {
                tokens.push(Token::Literal(letter))
            }
            (_, Some(Token::Field(last, count))) if *last == letter => *count += 1,
            _ => tokens.push(Token::Field(letter, 1)),
        }
    }
    tokens
}

impl MomentForm {
    /// `None` for a format that is not understood, or that leaves a value unclear.
    pub(crate) fn new(format: &str) -> Option<Self> {
        // Any moment may end in a zone, so a format need not.
        let tokens = tokens(&ZONE_IN_FORMAT.replace(format, "$1"));
        let twelve_hour = tokens.iter().any(|token| matches!(token, Token::Field('a', _)));
        let (mut pattern, mut specifiers) = (String::from("^"), String::new());
        for (at, token) in tokens.iter().enumerate() {
            let (letter, count) = match *token {
                Token::Field(letter, count) => (letter, count),
                Token::Literal(literal) => {
                    let literal = literal.to_ascii_lowercase().to_string();
                    pattern += &regex::escape(&literal);
                    specifiers += &literal.replace('%', "%%");
                    continue;
                }
            };
            let zero = if touches_a_field(&tokens, at) { "0" } else { "0?" };
            // Excel users write mm for the month too; it is minutes only after an hour.
            let after_hour = specifiers.contains("%H") || specifiers.contains("%h");
            let (piece, specifier) = match (letter, count) {
                ('y' | 'Y', 4) => ("([1-9][0-9]{3})".to_owned(), "%Y"),
                ('y' | 'Y', 2) => ("([0-9]{2})".to_owned(), "%y"),
                ('m' | 'M', 1 | 2) if after_hour && !specifiers.contains("%i") => {
                    ("[0-5][0-9]".to_owned(), "%i")
                }
                ('m' | 'M', 1 | 2) => (format!("({zero}[1-9]|1[0-2])"), "%m"),
                ('m' | 'M', 3) => {
                    (format!("({})", MONTHS.map(|month| &month[..3]).join("|")), "%b")
                }
                ('m' | 'M', 4) => (format!("({})", MONTHS.join("|")), "%M"),
                ('d' | 'D', 1 | 2) => (format!("({zero}[1-9]|[12][0-9]|3[01])"), "%d"),
                ('h' | 'H', 1 | 2) if twelve_hour => (format!("(?:{zero}[1-9]|1[0-2])"), "%h"),
                ('h' | 'H', 1 | 2) => (format!("(?:{zero}[0-9]|1[0-9]|2[0-3])"), "%H"),
                ('s' | 'S', 1 | 2) if !specifiers.contains("%s") => ("[0-5][0-9]".to_owned(), "%s"),
                ('S', 1..=9) => (format!("[0-9]{{1,{count}}}"), "%f"),
                ('a', 1) => ("[ap]m".to_owned(), "%p"),
                _ => return None,
            };
            pattern += &piece;
            specifiers += specifier;
        }
        let [years, months, days, hours, finer] = ["Yy", "mbM", "d", "Hh", "isfp"]
            .map(|wanted| fields(&specifiers).filter(|field| wanted.contains(*field)).count());
        let has_date = years == 1 && months == 1 && days <= 1;
        let clear = (has_date || (years + months + days == 0 && hours == 1))
            && hours <= 1
            && finer <= hours * 4;
        let form = Self {
            pattern: pattern + "$",
            compiled: OnceLock::new(),
            specifiers,
            has_date,
            has_time: hours == 1,
        };
        (clear && tokens.len() <= MAX_TOKENS).then_some(form)
    }

    /// Whether this form has what a value of type `of` needs.
    pub(crate) fn suits(&self, of: Type) -> bool {
        if of == Type::Time { self.has_time && !self.has_date } else { self.has_date }
    }

    /// Whether `lowercase` is a real moment in this form. Gives its year too if that has only two
    /// digits.
    pub(super) fn read(&self, lowercase: &str) -> Option<Option<i32>> {
        let pattern = self.compiled.get_or_init(|| Regex::new(&self.pattern).ok()).as_ref()?;
        // This is much faster than capturing, and most forms stop here.
        if !pattern.is_match(lowercase) {
            return None;
        }
        if !self.has_date {
            return Some(None);
        }
        let captures = pattern.captures(lowercase)?;
        let (mut year, mut month, mut day, mut short_year) = (2000, 1, 1, None);
        let date_fields = fields(&self.specifiers).filter(|field| "YymbMd".contains(*field));
        for (field, text) in
            date_fields.zip(captures.iter().skip(1).flatten().map(|found| found.as_str()))
        {
            match field {
                'Y' => year = text.parse().ok()?,
                'y' => year = 2000 + *short_year.insert(text.parse().ok()?),
                'm' => month = text.parse().ok()?,
                'd' => day = text.parse().ok()?,
                _ => month = MONTHS.iter().position(|name| name.starts_with(text))? as u32 + 1,
            }
        }
        NaiveDate::from_ymd_opt(year, month, day).map(|_| short_year)
    }

    /// `is_guarded` gives NULL, and not an error, for a day such as 31 February.
    pub(super) fn sql_case(&self, text: &str, is_guarded: bool) -> String {
        let (pattern, specifiers) = (sql_text(&self.pattern), sql_text(&self.specifiers));
        let parsed = format!("date_parse({text}, {specifiers})");
        let parsed = if is_guarded { format!("try({parsed})") } else { parsed };
        format!("WHEN regexp_like({text}, {pattern}) THEN {parsed}")
    }
}

/// The letter of each `%x`.
fn fields(specifiers: &str) -> impl Iterator<Item = char> {
    let mut letters = specifiers.chars();
    std::iter::from_fn(move || letters.find(|&letter| letter == '%').and_then(|_| letters.next()))
}

/// With nothing between two fields, only their widths tell them apart, so a leading zero is needed.
fn touches_a_field(tokens: &[Token], at: usize) -> bool {
    let neighbours = [at.checked_sub(1), Some(at + 1)].into_iter().filter_map(|at| tokens.get(at?));
    neighbours.into_iter().any(|token| matches!(token, Token::Field(letter, _) if *letter != 'a'))
}
