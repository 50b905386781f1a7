//! Builds the profiles of a file's columns from its values.

use std::collections::HashMap;

use super::column_type::{FALSE_WORDS, TRUE_WORDS};
use super::known_moments::{DateMatch, clock_of, is_in_format_1, split_at_clock};
use super::moment::without_zone;
use super::number::{self, Marks};
use super::profile::{self as flag, Forms, Reading};
use super::rewrite::{self, FOR_MOMENTS, FOR_NUMBERS};
use super::sql::PADDING;
use super::{DateOrder, Declared, Misfits, Profile, Type, Typing};

const NULL_WORDS: [&str; 4] = ["null", "\\N", "n/a", "#n/a"];
const DATES_KEPT: usize = 400;
const MISFIT_LINES_KEPT: usize = 3;
/// After this many, a reading that was not declared is given up, so that text costs little.
const MISFITS_COUNTED: u64 = 100;
const READINGS: [Reading; 6] = [
    Reading::Boolean,
    Reading::Number,
    Reading::NumberAsInFormat1,
    Reading::Moment,
    Reading::DayFirst,
    Reading::MonthFirst,
];

pub(crate) struct FileProfiler<'a> {
    typing: &'a Typing,
    columns: Vec<Profiler<'a>>,
    /// Semicolons suggest that commas are decimal.
    is_semicolon_file: bool,
    /// A value such as `4,50`, in any column, shows that they are.
    has_shown_a_decimal_comma: bool,
}

impl<'a> FileProfiler<'a> {
    pub(crate) fn new(typing: &'a Typing, names: &[String], is_semicolon_file: bool) -> Self {
        let columns = names.iter().map(|name| Profiler::new(typing, name)).collect();
        Self { typing, columns, is_semicolon_file, has_shown_a_decimal_comma: false }
    }

    pub(crate) fn add<'c>(&mut self, cells: impl Iterator<Item = &'c str>, line: u64) {
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            self.has_shown_a_decimal_comma |=
                cell.contains(',') && number::shows_a_decimal_comma(cell);
            column.add(cell.trim_matches(PADDING), line);
        }
    }

    pub(crate) fn finish(self) -> impl Iterator<Item = Profile> {
        let is_unset = self.typing.decimal.is_none();
        let (shown, suggested) =
            (is_unset && self.has_shown_a_decimal_comma, is_unset && self.is_semicolon_file);
        self.columns.into_iter().map(move |mut column| {
            let is_open = !column.has_clear_mark;
            column.reject_unclear(',', shown || (suggested && is_open));
            column.reject_unclear(
                '.',
                is_open && (shown || (suggested && column.declared.is_none())),
            );
            column.finish()
        })
    }
}

#[derive(Default)]
struct Tally {
    fits: u64,
    misfits: u64,
    lines: Vec<u64>,
}

impl Tally {
    fn add(&mut self, fits: bool, line: u64) {
        self.fits += u64::from(fits);
        self.misfits += u64::from(!fits);
        if !fits && self.lines.len() < MISFIT_LINES_KEPT {
            self.lines.push(line);
        }
    }
}

struct Profiler<'a> {
    typing: &'a Typing,
    declared: Option<&'a Declared>,
    is_wanted: bool,
    forms: Forms,
    first_line: Option<u64>,
    /// In the order of `READINGS`.
    tallies: [Tally; 6],
    /// The numbers like `1,200`, and those like `1.200`, as misfits.
    unclear: [Tally; 2],
    has_clear_mark: bool,
    /// Dates repeat, and are slow to check.
    dates: HashMap<String, DateMatch>,
}

impl<'a> Profiler<'a> {
    fn new(typing: &'a Typing, name: &String) -> Self {
        Self {
            typing,
            declared: typing.declared.get(name),
            is_wanted: typing.profiles(name),
            forms: Forms::default(),
            first_line: None,
            tallies: Default::default(),
            unclear: Default::default(),
            has_clear_mark: false,
            dates: HashMap::new(),
        }
    }

    fn tally(&mut self, reading: Reading, fits: bool, line: u64) {
        self.tallies[reading as usize].add(fits, line);
    }

    fn is_given_up(&self, reading: Reading) -> bool {
        self.declared.is_none() && self.tallies[reading as usize].misfits >= MISFITS_COUNTED
    }

    fn note(&mut self, flag: u16, is_seen: bool) {
        self.forms.seen |= if is_seen { flag } else { 0 };
    }

    fn add(&mut self, value: &str, line: u64) {
        // Excel's accounting format writes nothing as `£-`.
        let is_nothing = value.is_empty()
            || value.trim_start_matches(number::CURRENCIES).trim_start_matches(' ') == "-";
        if is_nothing || !self.is_wanted {
            return;
        }
        if NULL_WORDS.iter().any(|word| word.eq_ignore_ascii_case(value)) {
            return self.note(flag::NEW_FORM, true);
        }
        self.first_line.get_or_insert(line);
        match self.declared.map(|declared| declared.of) {
            Some(Type::Text) => {}
            Some(Type::Boolean) => self.add_boolean(value, line),
            Some(of) if of.is_moment() => self.add_moment(value, of, line),
            Some(of) => self.add_number(value, of, line),
            None => {
                if !self.is_given_up(Reading::Boolean) {
                    self.add_boolean(value, line);
                }
                if !self.is_given_up(Reading::Number) {
                    self.add_number(value, Type::Decimal, line);
                }
                if !self.is_given_up(Reading::DayFirst) || !self.is_given_up(Reading::MonthFirst) {
                    self.add_moment(value, Type::Timestamp, line);
                }
            }
        }
    }

    fn add_boolean(&mut self, value: &str, line: u64) {
        let word =
            TRUE_WORDS.iter().chain(&FALSE_WORDS).find(|word| value.eq_ignore_ascii_case(word));
        self.note(flag::LOOSE_BOOLEAN, word.is_some_and(|word| !["true", "false"].contains(word)));
        self.tally(Reading::Boolean, word.is_some(), line);
    }

    fn add_number(&mut self, value: &str, of: Type, line: u64) {
        let exchanged = self.typing.has_decimal_commas().then(|| number::with_decimal_point(value));
        let value = exchanged.as_deref().unwrap_or(value);
        let has_digits = value.len() <= 80 && value.bytes().any(|byte| byte.is_ascii_digit());
        let is_usual = has_digits && self.take_number(value, of, 0, line);
        if is_usual {
            self.forms.scale_in_format_1 = self.forms.scale_in_format_1.max(number::scale(value));
        }
        if self.declared.is_some() {
            self.tally(Reading::NumberAsInFormat1, is_usual, line);
        }
        let fits = is_usual || (has_digits && self.take_rarer_number(value, of, line));
        self.tally(Reading::Number, fits, line);
    }

    fn take_rarer_number(&mut self, value: &str, of: Type, line: u64) -> bool {
        let (value, rewrites) = rewrite::apply(&FOR_NUMBERS, value);
        let fits = match number::without_percent(&value) {
            Some(share) => {
                !matches!(of, Type::Int | Type::Long) && self.take_number(&share, of, 2, line)
            }
            None => rewrites != 0 && self.take_number(&value, of, 0, line),
        };
        self.forms.number_rewrites |= if fits { rewrites } else { 0 };
        self.note(flag::NEW_FORM, fits);
        fits
    }

    /// Notes the form of `value` if it fits. `shift` is 2 for a percentage, whose point moves that
    /// far.
    fn take_number(&mut self, value: &str, of: Type, shift: u8, line: u64) -> bool {
        let is_id = number::may_be_an_id(value);
        let overflows = is_id
            && self.declared.is_none()
            && !value.contains('.')
            && !number::fits(Type::Long, value);
        if overflows || !number::fits(of, value) {
            return false;
        }
        self.forms.scale = self.forms.scale.max(number::scale(value) + shift).min(18);
        self.forms.currencies |= number::currency(value);
        self.note(flag::CODE, number::has_leading_zero(value));
        self.note(flag::ID, is_id);
        self.note(flag::PERCENTAGE, shift > 0);
        self.note(flag::QUANTITY, shift == 0 && number::is_above_one(value));
        if let marks @ (Marks::Clear | Marks::Unclear(_)) = number::marks(value) {
            // Sterling and dollars are not written with decimal commas.
            self.has_clear_mark |= marks == Marks::Clear || value.contains(['£', '$']);
            if let Marks::Unclear(mark) = marks {
                self.unclear[usize::from(mark == '.')].add(false, line);
            }
        }
        true
    }

    /// Turns the numbers whose one `mark` could mean two things into misfits.
    fn reject_unclear(&mut self, mark: char, is_unclear: bool) {
        let unclear = std::mem::take(&mut self.unclear[usize::from(mark == '.')]);
        if !is_unclear || unclear.misfits == 0 {
            return;
        }
        self.note(if mark == '.' { flag::UNCLEAR_POINT } else { flag::UNCLEAR_COMMA }, true);
        for reading in [Reading::Number, Reading::NumberAsInFormat1] {
            let tally = &mut self.tallies[reading as usize];
            tally.misfits += unclear.misfits;
            tally.lines.extend(&unclear.lines);
            tally.lines.sort_unstable();
            tally.lines.truncate(MISFIT_LINES_KEPT);
        }
    }

    fn add_moment(&mut self, value: &str, of: Type, line: u64) {
        let has_format = self.declared.is_some_and(|declared| !declared.forms.is_empty());
        let may_be_one = value.len() <= 80
            && (has_format
                || (value.contains(['-', '/', '.', ' ', ':'])
                    && value.bytes().any(|byte| byte.is_ascii_digit())));
        let date =
            if may_be_one { self.take_any_moment(&value.to_ascii_lowercase(), of) } else { None };
        for order in [None, Some(DateOrder::DayFirst), Some(DateOrder::MonthFirst)] {
            self.tally(Reading::of_dates(order), date.is_some_and(|date| date.fits(order)), line);
        }
    }

    /// Tries `lowercase` as it is, and then rewritten and without its zone.
    fn take_any_moment(&mut self, lowercase: &str, of: Type) -> Option<DateMatch> {
        if let Some(date) = self.take_moment(lowercase, of) {
            return Some(date);
        }
        let (rewritten, rewrites) = rewrite::apply(&FOR_MOMENTS, lowercase);
        let unzoned = without_zone(&rewritten).filter(|_| of != Type::Time);
        let date = self.take_moment(unzoned.or((rewrites != 0).then_some(&rewritten))?, of)?;
        let is_iso_in_utc = rewrites == 0
            && rewritten.ends_with('z')
            && rewritten.contains('t')
            && rewritten.matches(':').count() == 2;
        self.forms.moment_rewrites |= rewrites;
        self.note(flag::ZONE, unzoned.is_some());
        self.note(flag::NEW_FORM, !is_iso_in_utc);
        Some(date)
    }

    /// Notes the form of `text` if it fits one.
    fn take_moment(&mut self, text: &str, of: Type) -> Option<DateMatch> {
        // The first of the known dates has no order, and so stands for any value that needs none.
        let unordered = DateMatch { forms: 1, has_unclear_year: false };
        if let Some(forms) =
            self.declared.map(|declared| &declared.forms).filter(|forms| !forms.is_empty())
        {
            return forms.iter().any(|form| form.read(text).is_some()).then_some(unordered);
        }
        if of == Type::Time {
            self.forms.clocks |= 1 << clock_of(&format!(" {text}"))?;
            return Some(unordered);
        }
        let (date, clock) = split_at_clock(text);
        let (date, clock) =
            (Some(self.date_match(date)).filter(|date| date.forms != 0)?, clock_of(clock)?);
        let [day_first, month_first] =
            [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| date.fits(Some(order)));
        self.forms.dates |= date.forms;
        self.forms.clocks |= 1 << clock;
        self.note(flag::ONLY_DAY_FIRST, !month_first);
        self.note(flag::ONLY_MONTH_FIRST, !day_first);
        self.note(flag::NUMERIC_DATE, !date.fits(None));
        self.note(flag::UNCLEAR_YEAR, date.has_unclear_year);
        self.note(flag::NEW_FORM, !is_in_format_1(date, clock));
        Some(date)
    }

    fn date_match(&mut self, date: &str) -> DateMatch {
        if let Some(&known) = self.dates.get(date) {
            return known;
        }
        if self.dates.len() == DATES_KEPT {
            self.dates.clear();
        }
        *self.dates.entry(date.to_owned()).or_insert(DateMatch::of(date))
    }

    fn finish(self) -> Profile {
        let mut profile =
            Profile { forms: self.forms, first_line: self.first_line, ..Profile::default() };
        for (reading, tally) in READINGS.into_iter().zip(&self.tallies) {
            if tally.misfits == 0 && tally.fits > 0 {
                profile.fitting |= reading.bit();
            } else if tally.fits > 0 || (tally.misfits > 0 && self.declared.is_some()) {
                let count = (!self.is_given_up(reading)).then_some(tally.misfits);
                profile.misfits.push((reading, Misfits { count, lines: tally.lines.clone() }));
            }
        }
        profile
    }
}
