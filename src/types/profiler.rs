//! Builds the profiles of a file's columns from its values.

use super::column_type::MAX_SCALE;
use super::moment::Moment;
use super::profile::{Forms, Reading, Seen};
use super::sections::Sections;
use super::strays::Strays;
use super::value::{is_blank_among_values, truth};
use super::year_first::YearFirst;
use super::{
    DateOrder, Declared, Known, Misfits, Number, NumberForm, Profile, Type, Typing, Value,
    names_an_amount, trimmed,
};
use crate::naming::by_spelling;

const MISFIT_LINES_KEPT: usize = 3;
/// Past this many, the misfits of a type that was not declared are not counted, so that the
/// profiles of text are alike from file to file.
const MISFITS_COUNTED: u64 = 100;

pub(crate) struct FileProfiler<'a> {
    typing: &'a Typing,
    columns: Vec<Profiler<'a>>,
    /// Semicolons suggest that commas are decimal.
    is_semicolon_file: bool,
    /// A value such as `4,50`, in any column, shows that they are.
    has_shown_a_decimal_comma: bool,
}

impl Profile {
    /// That of a column with one value, such as a part of a file's name.
    pub(crate) fn of_one(cell: &str, column: &String, typing: &Typing) -> Self {
        let mut profiler = FileProfiler::new(typing, std::slice::from_ref(column), false);
        profiler.add([cell].into_iter(), &[Value::read(cell, Known::Nothing, typing.mark())], 0);
        profiler.finish().next().unwrap_or_default()
    }
}

impl<'a> FileProfiler<'a> {
    pub(crate) fn new(typing: &'a Typing, names: &[String], is_semicolon_file: bool) -> Self {
        let columns = names.iter().map(|name| Profiler::new(typing, name)).collect();
        Self { typing, columns, is_semicolon_file, has_shown_a_decimal_comma: false }
    }

    /// Takes one row. `values` are what the reader made of its `cells`.
    pub(crate) fn add<'c>(
        &mut self,
        cells: impl Iterator<Item = &'c str>,
        values: &[Value],
        line: u64,
    ) {
        for ((column, cell), value) in self.columns.iter_mut().zip(cells).zip(values) {
            self.has_shown_a_decimal_comma |= value
                .number()
                .is_some_and(|number| number.has(NumberForm::OTHER_MARK) && number.scale > 0);
            if column.is_wanted && !value.is_nothing() {
                column.add(cell, value, line);
            }
        }
    }

    pub(crate) fn finish(self) -> impl Iterator<Item = Profile> {
        let shown =
            self.columns.iter().fold(Forms::default(), |all, column| all.merged(column.forms));

        let is_unset = self.typing.decimal.is_none();
        let is_shown = is_unset && self.has_shown_a_decimal_comma;
        let is_suggested = is_unset && self.is_semicolon_file;
        self.columns.into_iter().map(move |column| {
            // Sterling and dollars are not written with decimal commas.
            let clear = NumberForm::CLEAR_MARK | NumberForm::POUNDS | NumberForm::DOLLARS;
            let is_open = !column.forms.numbers.intersects(clear);
            let mut unclear = NumberForm::empty();
            unclear.set(NumberForm::UNCLEAR_COMMA, is_shown || (is_suggested && is_open));
            unclear.set(
                NumberForm::UNCLEAR_POINT,
                is_open && (is_shown || (is_suggested && column.declared.is_none())),
            );
            let needs_an_order =
                column.forms.has(Seen::NUMERIC_DATE) && column.forms.order().is_none();
            Profile {
                given_order: self.typing.dates,
                order_of_its_file: if needs_an_order { shown.order() } else { None },
                ..column.finish(unclear)
            }
        })
    }
}

/// Each value is in one class, and each [`Reading`] takes some of the classes.
#[derive(Clone, Copy)]
enum Class {
    Truth,
    /// `0` and `1`.
    Bit,
    Number,
    /// A number that could be one of Excel's for a date.
    Serial,
    UnclearComma,
    UnclearPoint,
    /// A number that only a float, or a decimal that its file declares, has room for.
    Outsize,
    Time,
    /// A date that needs no order of day and month, or a value in the declared format.
    Moment,
    EitherOrder,
    OnlyDayFirst,
    OnlyMonthFirst,
    Other,
}

impl Class {
    const ALL: [Self; 13] = [
        Self::Serial,
        Self::Truth,
        Self::Bit,
        Self::Number,
        Self::UnclearComma,
        Self::UnclearPoint,
        Self::Outsize,
        Self::Time,
        Self::Moment,
        Self::EitherOrder,
        Self::OnlyDayFirst,
        Self::OnlyMonthFirst,
        Self::Other,
    ];

    /// `unclear` has the marks that have no clear meaning in this column.
    fn fits(self, reading: Reading, unclear: NumberForm) -> bool {
        match (reading, self) {
            (Reading::Number, Self::UnclearComma) => !unclear.contains(NumberForm::UNCLEAR_COMMA),
            (Reading::Number, Self::UnclearPoint) => !unclear.contains(NumberForm::UNCLEAR_POINT),
            (Reading::Boolean, Self::Truth | Self::Bit)
            | (Reading::Number, Self::Bit | Self::Number | Self::Serial)
            | (Reading::AnyNumber, Self::Bit | Self::Serial | Self::Number | Self::Outsize)
            | (Reading::Time, Self::Time)
            | (
                Reading::AnyDate,
                Self::Moment | Self::EitherOrder | Self::OnlyDayFirst | Self::OnlyMonthFirst,
            )
            | (Reading::Moment, Self::Moment)
            | (Reading::DayFirst, Self::Moment | Self::EitherOrder | Self::OnlyDayFirst)
            | (Reading::MonthFirst, Self::Moment | Self::EitherOrder | Self::OnlyMonthFirst) => {
                true
            }
            _ => false,
        }
    }
}

/// The values of one class: how many, and the lines of the first few.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: u64,
    lines: [u64; MISFIT_LINES_KEPT],
}

impl Tally {
    #[inline]
    fn add(&mut self, line: u64) {
        if let Some(slot) = self.lines.get_mut(self.count as usize) {
            *slot = line;
        }
        self.count += 1;
    }

    fn lines(&self) -> impl Iterator<Item = u64> {
        self.lines.into_iter().take(self.count as usize)
    }
}

struct Profiler<'a> {
    declared: Option<&'a Declared>,
    is_wanted: bool,
    /// Its heading is not that of an amount, so its numbers may be sections or Excel's dates.
    may_be_codes: bool,
    strays: Strays,
    short_years: [u16; 2],
    year_first: YearFirst,
    sections: Sections,
    moved_by_utc: u64,
    forms: Forms,
    /// By class.
    tallies: [Tally; Class::ALL.len()],
}

impl<'a> Profiler<'a> {
    fn new(typing: &'a Typing, name: &str) -> Self {
        Self {
            may_be_codes: !names_an_amount(name),
            strays: Strays::default(),
            short_years: [u16::MAX, 0],
            year_first: YearFirst::default(),
            sections: Sections::default(),
            moved_by_utc: 0,
            declared: by_spelling(&typing.declared, name),
            is_wanted: typing.profiles(name),
            forms: Forms::default(),
            tallies: Default::default(),
        }
    }

    #[inline]
    fn add(&mut self, cell: &str, value: &Value, line: u64) {
        let format = self.declared.and_then(|declared| declared.format.as_ref());
        let formatted = format.map(|format| format.read(trimmed(cell), value));
        let class = match formatted.as_ref().unwrap_or(value) {
            Value::Bool(_) => Class::Truth,
            Value::Number(number) => self.class_of_number(cell, *number),
            Value::Moment(moment) => self.class_of_moment(moment),
            Value::Time(_) if self.declared.is_some_and(|declared| declared.of == Type::Time) => {
                Class::Time
            }
            _ if is_blank_among_values(cell) => return,
            Value::Time(_) => Class::Time,
            _ if truth(cell).is_some() => {
                self.forms.seen |= Seen::LOOSE_BOOLEAN;
                Class::Truth
            }
            _ => Class::Other,
        };
        if matches!(class, Class::Truth | Class::Other | Class::Outsize | Class::Time) {
            self.strays.add(cell);
        }
        self.tallies[class as usize].add(line);
    }

    fn class_of_number(&mut self, cell: &str, number: Number) -> Class {
        if self.declared.is_some_and(|declared| declared.of.is_moment())
            && number.as_serial(true).is_some()
        {
            return Class::Moment;
        }
        self.sections.add(&number);
        let fits = match self.declared {
            Some(declared) => declared.of.holds(number),
            None => Type::Decimal.holds(number) && (number.scale > 0 || number.whole().is_some()),
        };
        let is_a_bit = matches!(number.digits, 0 | 1) && truth(cell).is_some();
        self.forms.seen.set_if(Seen::LOOSE_BOOLEAN, is_a_bit);
        if !fits {
            return if is_a_bit { Class::Truth } else { Class::Outsize };
        }
        self.forms.numbers |= number.form;
        self.forms.scale = self.forms.scale.max(number.scale.clamp(0, MAX_SCALE.into()) as u8);
        if !self.forms.seen.contains(Seen::QUANTITY) && !number.has(NumberForm::PERCENTAGE) {
            self.forms.seen.set_if(Seen::QUANTITY, number.to_f64().abs() >= 2.0);
        }
        match () {
            () if is_a_bit => Class::Bit,
            () if number.has(NumberForm::UNCLEAR_COMMA) => Class::UnclearComma,
            () if number.has(NumberForm::UNCLEAR_POINT) => Class::UnclearPoint,
            () if self.may_be_codes && number.as_serial(false).is_some() => Class::Serial,
            () => Class::Number,
        }
    }

    fn class_of_moment(&mut self, moment: &Moment) -> Class {
        let (class, shown) = match moment.date.shown_order() {
            Some(DateOrder::DayFirst) => (Class::OnlyDayFirst, Seen::ONLY_DAY_FIRST),
            Some(DateOrder::MonthFirst) => (Class::OnlyMonthFirst, Seen::ONLY_MONTH_FIRST),
            None if moment.date.needs_an_order() => (Class::EitherOrder, Seen::empty()),
            None => (Class::Moment, Seen::empty()),
        };
        self.forms.seen |= shown | Seen::DATE;
        self.moved_by_utc += u64::from(moment.offset.is_some() && moment.is_moved_by_utc());
        if moment.date.has_short_year {
            self.year_first.add(moment.date);
            let year = (moment.date.key() >> 16) as u16;
            self.short_years = [self.short_years[0].min(year), self.short_years[1].max(year)];
        }
        self.forms.seen.set_if(Seen::NUMERIC_DATE, moment.date.needs_an_order());
        self.forms.seen.set_if(Seen::UNCLEAR_YEAR, moment.date.has_unclear_year());
        self.forms.seen.set_if(Seen::TIME, moment.time.is_some());
        class
    }

    fn count(&self, classes: &[Class]) -> u64 {
        classes.iter().map(|&class| self.tallies[class as usize].count).sum()
    }

    fn finish(mut self, unclear: NumberForm) -> Profile {
        self.forms.numbers -= NumberForm::UNCLEAR - unclear;
        let values: u64 = self.tallies.iter().map(|tally| tally.count).sum();
        self.forms.seen.set_if(Seen::MOVED_BY_UTC, self.moved_by_utc * 2 > values);
        self.forms.seen.set_if(Seen::YEAR_FIRST, self.year_first.is_shown());
        if self.sections.are_shown() && self.may_be_codes {
            self.forms.numbers |= NumberForm::LIKE_AN_ID;
        }
        let first_line = self.tallies.iter().flat_map(Tally::lines).min();
        let mut profile = Profile { forms: self.forms, first_line, ..Profile::default() };
        let serials = self.count(&[Class::Serial]);
        let dates = self.count(&[
            Class::Moment,
            Class::EitherOrder,
            Class::OnlyDayFirst,
            Class::OnlyMonthFirst,
        ]);
        let numbers =
            self.count(&[Class::Bit, Class::Number, Class::UnclearComma, Class::UnclearPoint]);
        let are_serials_dates = numbers == 0 && (dates > 0 || serials == values);
        let among_dates = if are_serials_dates && dates > 0 { serials } else { 0 };
        profile.strays = std::mem::take(&mut self.strays)
            .finish(numbers + serials - among_dates, dates + among_dates);
        profile.short_years = (self.short_years[1] > 2030).then_some(self.short_years);
        let has_unclear_numbers = self.forms.numbers.intersects(NumberForm::UNCLEAR);
        for reading in Reading::ALL {
            let classes = Class::ALL.into_iter().filter(|class| {
                let is_a_date = are_serials_dates
                    && matches!(class, Class::Serial)
                    && Class::Moment.fits(reading, unclear);
                !class.fits(reading, unclear) && !is_a_date
            });
            let tallies = classes.map(|class| &self.tallies[class as usize]);
            let count: u64 = tallies.clone().map(|tally| tally.count).sum();
            if count == 0 {
                profile.fitting |= reading.bit();
            } else if count < values || self.declared.is_some() || has_unclear_numbers {
                let mut lines: Vec<u64> = tallies.flat_map(Tally::lines).collect();
                lines.sort_unstable();
                lines.truncate(MISFIT_LINES_KEPT);
                let is_counted = self.declared.is_some() || count < MISFITS_COUNTED;
                let count = is_counted.then_some(count);
                profile.misfits.push((reading, Misfits { count, lines }));
            }
        }
        profile
    }
}
