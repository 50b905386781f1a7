//! Settles a column's type from the profiles of all its files.

use super::known_moments::{self, SqlForms};
use super::profile::{Forms, Reading, Seen};
use super::sql_number::NumberStyle;
use super::{Conversion, DateOrder, Declared, Misfits, NumberForm, OwnType, Profile, Type};

/// What bears on a column's type besides its values.
#[derive(Clone, Copy, Default)]
pub(crate) struct TypeContext<'a> {
    pub declared: Option<&'a Declared>,
    /// Its type in the view as it is, in Hive's words.
    pub previous: Option<&'a str>,
    pub dates: Option<DateOrder>,
    pub has_decimal_commas: bool,
}

pub(crate) struct Resolved {
    pub conversion: Conversion,
    /// It stays text because its dates could be day-first or month-first.
    pub is_either_way: bool,
    /// `None` for text, which everything fits.
    reading: Option<Reading>,
}

/// For a column that every value fits.
impl From<Conversion> for Resolved {
    fn from(conversion: Conversion) -> Self {
        Self { conversion, is_either_way: false, reading: None }
    }
}

impl Resolved {
    fn text() -> Self {
        Conversion::plain(Type::Text).into()
    }

    fn new(conversion: Conversion, reading: Reading) -> Self {
        Self { conversion, is_either_way: false, reading: Some(reading) }
    }

    /// The values of one file that the view turns to NULL, and what else could make them fit.
    pub(crate) fn misfits(&self, profile: &Profile) -> Option<(Misfits, &'static str)> {
        let reading = self.reading?;
        let hint = match reading {
            Reading::Number if profile.forms.numbers.intersects(NumberForm::UNCLEAR) => {
                " This file seems to have decimal commas, so a number like 1,408 has two meanings \
                 and is NULL throughout the column. Put decimal = \",\" or decimal = \".\" in \
                 _table.toml."
            }
            Reading::Moment if profile.forms.has(Seen::NUMERIC_DATE) => {
                " If they are dates, put dates = \"day_first\" or dates = \"month_first\" in \
                 _table.toml."
            }
            _ => "",
        };
        Some((profile.misfits(reading)?, hint))
    }
}

/// `profiles` are oldest first.
pub(crate) fn resolve(profiles: &[&Profile], context: TypeContext) -> Resolved {
    let column = Column::new(profiles, context);
    match context.declared {
        Some(declared) => column.declared(declared),
        None => column
            .own()
            .or_else(|| column.detected())
            .or_else(|| column.kept())
            .unwrap_or_else(Resolved::text),
    }
}

/// The type to compare a column's values as. Unlike in a view, codes and ids are numbers, and a
/// stray word does not make text of the rest.
pub(crate) fn resolve_order(profiles: &[&Profile], context: TypeContext) -> Resolved {
    let column = Column::new(profiles, context);
    match context.declared {
        Some(declared) => column.declared(declared),
        None => column
            .own()
            .filter(|own| own.conversion.to != Type::Text)
            .unwrap_or_else(|| column.ordered()),
    }
}

struct Column<'a> {
    profiles: &'a [&'a Profile],
    forms: Forms,
    context: TypeContext<'a>,
    /// `None` if it was text, or is new.
    previous: Option<Conversion>,
}

impl<'a> Column<'a> {
    fn new(profiles: &'a [&'a Profile], context: TypeContext<'a>) -> Self {
        let forms =
            profiles.iter().fold(Forms::default(), |forms, profile| forms.merged(profile.forms));
        Self {
            profiles,
            forms,
            context,
            previous: context.previous.and_then(Conversion::of_hive_type),
        }
    }

    fn ordered(&self) -> Resolved {
        match self.order() {
            None if self.forms.has(Seen::NUMERIC_DATE) => either_way(),
            order if self.forms.has(Seen::DATE) => self.moments(self.moment_type(), order),
            _ if self.profiles.iter().any(|profile| profile.partly_fits(Reading::Number)) => {
                self.numbers(Type::Decimal)
            }
            _ => Resolved::text(),
        }
    }

    fn all_fit(&self, reading: Reading) -> bool {
        self.any_fits(reading)
            && self
                .profiles
                .iter()
                .all(|profile| profile.first_line.is_none() || profile.fits(reading))
    }

    fn any_fits(&self, reading: Reading) -> bool {
        self.profiles.iter().any(|profile| profile.fits(reading))
    }

    fn was(&self, test: fn(Type) -> bool) -> bool {
        self.previous.as_ref().is_some_and(|previous| test(previous.to))
    }

    fn declared(&self, declared: &Declared) -> Resolved {
        match declared.of {
            Type::Text => Resolved::text(),
            Type::Boolean => Resolved::new(Conversion::plain(Type::Boolean), Reading::Boolean),
            of if !declared.forms.is_empty() => Resolved::new(
                Conversion { forms: declared.forms.clone(), ..self.moments(of, None).conversion },
                Reading::Moment,
            ),
            of if of.is_moment() => match self.order() {
                None if self.forms.has(Seen::NUMERIC_DATE) => {
                    self.with_an_earlier_order(Some(of)).unwrap_or_else(either_way)
                }
                order => self.moments(of, order),
            },
            of => self.numbers(of),
        }
    }

    /// The type that the files themselves give it. If some give none, only text is settled that
    /// way.
    fn own(&self) -> Option<Resolved> {
        let own =
            self.profiles.iter().filter_map(|profile| profile.own_type).reduce(OwnType::widened)?;
        let is_unanimous = self
            .profiles
            .iter()
            .all(|profile| profile.own_type.is_some() || profile.first_line.is_none());
        let style = NumberStyle {
            has_decimal_commas: self.context.has_decimal_commas,
            ..NumberStyle::default()
        };
        let conversion =
            Conversion { scale: own.scale, is_exact: true, style, ..Conversion::plain(own.of) };
        (is_unanimous || own.of == Type::Text).then(|| conversion.into())
    }

    /// The type that every value plainly has.
    fn detected(&self) -> Option<Resolved> {
        if self.all_fit(Reading::Boolean) && !self.forms.has(Seen::LOOSE_BOOLEAN) {
            return Some(Resolved::new(Conversion::plain(Type::Boolean), Reading::Boolean));
        }
        if self.all_fit(Reading::Number) && !self.forms.numbers.contains(NumberForm::LIKE_AN_ID) {
            return self.detected_numbers();
        }
        let is_moment =
            [Reading::DayFirst, Reading::MonthFirst].map(|reading| self.all_fit(reading));
        match self.order() {
            _ if self.forms.has(Seen::UNCLEAR_YEAR) => None,
            order if self.all_fit(Reading::of_dates(order)) => {
                Some(self.moments(self.moment_type(), order))
            }
            _ if is_moment.contains(&true) || self.has_only_dates() => {
                Some(self.kept().unwrap_or_else(either_way))
            }
            _ => None,
        }
    }

    /// Dates that contradict each other fit no reading, but the uploader should hear why they are
    /// text.
    fn has_only_dates(&self) -> bool {
        self.forms.has(Seen::ONLY_DAY_FIRST) && self.forms.has(Seen::ONLY_MONTH_FIRST)
    }

    /// A column that has a type keeps it for as long as any file fits, so that one stray word
    /// breaks no query.
    fn kept(&self) -> Option<Resolved> {
        match self.previous.as_ref()?.to {
            Type::Boolean => self
                .any_fits(Reading::Boolean)
                .then(|| Resolved::new(Conversion::plain(Type::Boolean), Reading::Boolean)),
            of if of.is_moment() && self.forms.has(Seen::UNCLEAR_YEAR) => None,
            of if of.is_moment() => self.with_an_earlier_order(None),
            // Numbers whose mark has come into doubt are still numbers.
            _ if self.any_fits(Reading::Number)
                || self.forms.numbers.intersects(NumberForm::UNCLEAR) =>
            {
                self.detected_numbers()
            }
            _ => None,
        }
    }

    /// `None` for codes, and for amounts in different units, whose sum would mean nothing.
    fn detected_numbers(&self) -> Option<Resolved> {
        let Forms { scale, numbers, .. } = self.forms;
        let currencies = (numbers & NumberForm::CURRENCY).bits().count_ones();
        let is_mixed = currencies > 1
            || (numbers.contains(NumberForm::PERCENTAGE) && self.forms.has(Seen::QUANTITY));
        let of = if scale == 0 && currencies == 0 { Type::Long } else { Type::Decimal };
        (!is_mixed && !numbers.contains(NumberForm::LEADING_ZERO)).then(|| self.numbers(of))
    }

    fn numbers(&self, of: Type) -> Resolved {
        let Forms { scale, numbers, .. } = self.forms;
        let style = NumberStyle {
            has_decimal_commas: self.context.has_decimal_commas,
            has_percentages: numbers.contains(NumberForm::PERCENTAGE),
            unclear_comma: numbers.contains(NumberForm::UNCLEAR_COMMA),
            unclear_point: numbers.contains(NumberForm::UNCLEAR_POINT),
        };
        let rewrites = if numbers.contains(NumberForm::RARE) { u8::MAX } else { 0 };
        Resolved::new(
            Conversion { scale, style, rewrites, ..Conversion::plain(of) },
            Reading::Number,
        )
    }

    /// The files decide, and the setting only where they do not.
    fn order(&self) -> Option<DateOrder> {
        self.forms.order().or(self.context.dates)
    }

    fn moment_type(&self) -> Type {
        if self.forms.has(Seen::TIME) { Type::Timestamp } else { Type::Date }
    }

    /// For a column that was typed: where files disagree, the oldest that shows an order sets it.
    fn with_an_earlier_order(&self, declared: Option<Type>) -> Option<Resolved> {
        let order =
            self.order().or_else(|| self.profiles.iter().find_map(|profile| profile.forms.order()));
        let is_kept = self.was(Type::is_moment) && self.any_fits(Reading::of_dates(order));
        is_kept.then(|| self.moments(declared.unwrap_or(self.moment_type()), order))
    }

    fn moments(&self, of: Type, order: Option<DateOrder>) -> Resolved {
        let SqlForms { dates, clocks, rewrites, has_zones } = self.forms.sql;
        let forms = known_moments::forms(of, dates, clocks, order);
        let conversion = Conversion { forms, rewrites, has_zones, ..Conversion::plain(of) };
        Resolved::new(conversion, Reading::of_dates(order))
    }
}

fn either_way() -> Resolved {
    Resolved { is_either_way: true, ..Resolved::text() }
}
