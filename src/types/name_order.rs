//! The order of values from files' names: `9` before `10`, and `31-01-2026` before `01-02-2026`.

use super::DateOrder;
use super::moment::MONTHS;

pub(crate) struct NameOrder {
    is_month_first: bool,
    /// Without the setting, `26-01-31` could as well start with its year.
    has_short_years: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Piece {
    /// With its digits as written, which tell a year from a day.
    Number(u128, usize),
    Month(u128),
    Text(String),
}

fn pieces(value: &str, has_short_years: bool) -> Vec<Piece> {
    let letters: Vec<char> = value.to_lowercase().chars().collect();
    let runs = letters.chunk_by(|a, b| {
        a.is_ascii_digit() == b.is_ascii_digit() && a.is_alphanumeric() == b.is_alphanumeric()
    });
    let words = runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter);
    let words = words
        .filter(|word| !["st", "nd", "rd", "th"].contains(&word.as_str()))
        .flat_map(split_date);
    let pieces = words.map(|word| {
        match (
            word.parse(),
            MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(&word)),
        ) {
            (Ok(number), _) => Piece::Number(number, word.len()),
            (_, Some(month)) => Piece::Month(month as u128 + 1),
            _ => Piece::Text(word),
        }
    });
    let mut pieces: Vec<Piece> = pieces.collect();
    widen_year(&mut pieces, has_short_years);
    pieces
}

/// `31122025` cannot start with its year, because no month is 19 or 20.
fn split_date(word: String) -> Vec<String> {
    let is_a_date = word.len() == 8
        && word.bytes().all(|byte| byte.is_ascii_digit())
        && ["19", "20"].contains(&&word[4..6])
        && &word[..2] < "32"
        && &word[2..4] < "32";
    if is_a_date { [0..2, 2..4, 4..8].map(|part| word[part].to_owned()).into() } else { vec![word] }
}

fn widen_year(pieces: &mut [Piece], has_short_years: bool) {
    use Piece::{Month, Number};
    let has_a_year = pieces.iter().any(|piece| matches!(piece, Number(1900..2200, 4)));
    let year = (0..pieces.len()).filter(|_| !has_a_year).find_map(|at| match pieces[at..] {
        [Month(_), Number(_, ..=2), Number(_, 2), ..]
        | [Number(_, ..=2), Month(_), Number(_, 2), ..] => Some(at + 2),
        [Number(_, ..=2), Number(_, ..=2), Number(_, 2), ..] if has_short_years => Some(at + 2),
        [Month(_), Number(_, 2), ..] => Some(at + 1),
        _ => None,
    });
    if let Some(Number(year, digits)) = year.map(|at| &mut pieces[at]) {
        (*year, *digits) = (*year + 2000, 4);
    }
}

/// The first two parts of a date that ends with its year.
fn before_year(pieces: &[Piece]) -> Option<(&Piece, &Piece)> {
    match pieces {
        [Piece::Text(_), ..]
        | [_, Piece::Text(_), ..]
        | [Piece::Number(_, 3..), ..]
        | [_, Piece::Number(_, 3..), ..] => None,
        [first, second, Piece::Number(1900..2200, 4), ..] => Some((first, second)),
        _ => None,
    }
}

impl NameOrder {
    /// Dates are day-first, unless one of `values` or the setting says otherwise.
    pub(crate) fn new(values: impl Iterator<Item = String>, dates: Option<DateOrder>) -> Self {
        let mut shown = values.flat_map(|value| {
            let pieces = pieces(&value, dates.is_some());
            (0..pieces.len()).find_map(|at| match before_year(&pieces[at..])? {
                (Piece::Number(13.., _), Piece::Number(..)) => Some(DateOrder::DayFirst),
                (Piece::Number(..), Piece::Number(13.., _)) => Some(DateOrder::MonthFirst),
                _ => None,
            })
        });
        Self {
            is_month_first: shown.next().or(dates) == Some(DateOrder::MonthFirst),
            has_short_years: dates.is_some(),
        }
    }

    /// Keys are equal only for equal values.
    pub(crate) fn key(&self, value: &str) -> (Vec<Piece>, String) {
        let mut pieces = pieces(value, self.has_short_years);
        if let Some(at) = (0..pieces.len()).find(|&at| before_year(&pieces[at..]).is_some()) {
            let is_month_first = match pieces[at..] {
                [Piece::Month(_), ..] => true,
                [_, Piece::Month(_), ..] => false,
                _ => self.is_month_first,
            };
            if is_month_first {
                pieces[at..at + 3].rotate_right(1)
            } else {
                pieces[at..at + 3].reverse()
            }
        } else if let Some(at) = pieces.windows(2).position(|pair| {
            matches!(
                pair,
                [Piece::Month(_) | Piece::Number(1..=12, ..=2), Piece::Number(1900..2200, 4)]
            )
        }) {
            pieces.swap(at, at + 1);
        }
        let plain = pieces.into_iter().map(|piece| match piece {
            Piece::Number(number, _) | Piece::Month(number) => Piece::Number(number, 0),
            text => text,
        });
        (plain.collect(), value.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_dates_are_in_their_own_order() {
        let lists: [&[&str]; 11] = [
            &["31-Jan-26", "01-Feb-26"],
            &["Dec-25", "Jan-26"],
            &["31st Jan 2026", "1st Feb 2026"],
            &["31122025", "01012026"],
            &["part-9.csv", "part-10.csv"],
            &["2025-12-31", "2026-1-2", "2026-01-10"],
            &["2026-01-01T09-30", "2026-01-01T10-00"],
            &["a_31-12-2025.csv", "a_31-01-2026.csv", "a_01-02-2026.csv"],
            &["01-31-2026", "02-01-2026"],
            &["31-Dec-2025", "2-Feb-2026", "1-April-2026"],
            &["Dec 2025", "Feb 2026", "Apr 2026"],
        ];
        for list in lists {
            let order = NameOrder::new(list.iter().map(ToString::to_string), None);
            assert!(list.is_sorted_by_key(|value| order.key(value)), "{list:?}");
        }
    }
}
