//! The forms that dates and times are written in.

use std::sync::LazyLock;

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

/// Which way round a form has day and month, where a value alone may not show it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Order {
    Plain,
    DayFirst,
    MonthFirst,
}

/// A profile records these by position, so a change here needs a new scanner version.
pub(super) static KNOWN: LazyLock<Vec<(MomentForm, Order)>> = LazyLock::new(|| {
    use Order::*;
    const CLOCKS: [&str; 3] = ["H:mm", "H:mm:ss", "H:mm:ss.SSS"];
    let plain_dates = [
        "yyyy-MM-dd",
        "yyyy/MM/dd",
        "d-MMM-yy",
        "d-MMM-yyyy",
        "d MMM yy",
        "d MMM yyyy",
        "d MMMM yyyy",
        "MMM d, yyyy",
        "MMMM d, yyyy",
    ];
    let mut formats: Vec<(String, Order)> =
        plain_dates.map(|format| (format.to_owned(), Plain)).into();
    for mark in ['/', '-', '.'] {
        formats.extend([
            (format!("d{mark}M{mark}yyyy"), DayFirst),
            (format!("M{mark}d{mark}yyyy"), MonthFirst),
        ]);
    }
    for (date, order) in [
        ("yyyy-MM-dd ", Plain),
        ("yyyy-MM-dd'T'", Plain),
        ("d-MMM-yyyy ", Plain),
        ("d/M/yyyy ", DayFirst),
        ("M/d/yyyy ", MonthFirst),
        ("", Plain),
    ] {
        formats.extend(CLOCKS.map(|clock| (format!("{date}{clock}"), order)));
    }
    formats.extend(
        ["yyyy-MM-dd'T'H:mm:ss'Z'", "yyyy-MM-dd'T'H:mm:ss.SSS'Z'", "h:mm a", "h:mm:ss a"]
            .map(|format| (format.to_owned(), Plain)),
    );
    formats
        .into_iter()
        .map(|(format, order)| (MomentForm::new(&format).expect("the formats are fixed"), order))
        .collect()
});

/// A format such as `dd/MM/yyyy`. It matches values in lowercase.
#[derive(Clone, Debug)]
pub(crate) struct MomentForm {
    pattern: Regex,
    /// For Trino's `date_parse`.
    specifiers: String,
    pub(super) has_date: bool,
    pub(super) has_time: bool,
}

impl Serialize for MomentForm {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.pattern.as_str().serialize(serializer)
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
        let tokens = tokens(format);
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
        let pattern = Regex::new(&(pattern + "$")).ok().filter(|_| clear)?;
        Some(Self { pattern, specifiers, has_date, has_time: hours == 1 })
    }

    /// Whether this form has what a value of type `of` needs.
    pub(crate) fn suits(&self, of: Type) -> bool {
        if of == Type::Time { self.has_time && !self.has_date } else { self.has_date }
    }

    /// Whether `lowercase` is a real moment in this form. Gives its year too if that has only two
    /// digits.
    pub(super) fn read(&self, lowercase: &str) -> Option<Option<i32>> {
        // This is much faster than capturing, and most forms stop here.
        if !self.pattern.is_match(lowercase) {
            return None;
        }
        let captures = self.pattern.captures(lowercase)?;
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

    pub(super) fn sql_case(&self, text: &str) -> String {
        let (pattern, specifiers) = (sql_text(self.pattern.as_str()), sql_text(&self.specifiers));
        format!(
            "WHEN regexp_like(lower({text}), {pattern}) THEN try(date_parse(lower({text}), \
             {specifiers}))"
        )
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
