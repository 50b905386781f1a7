//! Settles a column's type from the profiles of all its files.

use super::known_moments;
use super::number::NumberStyle;
use super::profile::{self as flag, Forms, Reading};
use super::{Conversion, DateOrder, Declared, Misfits, OwnType, Profile, Type};

/// What bears on a column's type besides its values.
#[derive(Clone, Copy, Default)]
pub(crate) struct TypeContext<'a> {
    pub declared: Option<&'a Declared>,
    /// Its type in the view as it is, in Hive's words.
    pub previous: Option<&'a str>,
    pub dates: Option<DateOrder>,
    pub has_decimal_commas: bool,
    /// The view was made by format 1 and the settings have not changed since, so an upgrade must
    /// not change its types.
    pub is_as_in_format_1: bool,
    /// Some file has had something left out or tidied that format 1 kept as text.
    pub has_new_repairs: bool,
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
            Reading::Number | Reading::NumberAsInFormat1
                if profile.forms.has(flag::UNCLEAR_COMMA | flag::UNCLEAR_POINT) =>
            {
                " This file seems to have decimal commas, so a number like 1,408 has two meanings \
                 and is NULL throughout the column. Put decimal = \",\" or decimal = \".\" in \
                 _table.toml."
            }
            Reading::NumberAsInFormat1 if profile.forms.has(flag::NEW_FORM) => {
                " Percentages and more ways of writing a negative number are read after any \
                 change to the folder's settings."
            }
            Reading::Moment if profile.forms.has(flag::NUMERIC_DATE) => {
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
            None if self.forms.has(flag::NUMERIC_DATE) => either_way(),
            order if self.forms.dates != 0 => self.moments(self.moment_type(), order),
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
                None if self.forms.has(flag::NUMERIC_DATE) => {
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
        let TypeContext { is_as_in_format_1, has_new_repairs, previous, .. } = self.context;
        let is_newly_typable = self.forms.has(flag::NEW_FORM) || has_new_repairs;
        if is_as_in_format_1 && previous == Some("string") && is_newly_typable {
            return None;
        }
        if self.all_fit(Reading::Boolean) && !self.forms.has(flag::LOOSE_BOOLEAN) {
            return Some(Resolved::new(Conversion::plain(Type::Boolean), Reading::Boolean));
        }
        if self.all_fit(Reading::Number) && !self.forms.has(flag::ID) {
            return self.detected_numbers();
        }
        let is_moment =
            [Reading::DayFirst, Reading::MonthFirst].map(|reading| self.all_fit(reading));
        match self.order() {
            _ if self.forms.has(flag::UNCLEAR_YEAR) => None,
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
        self.forms.has(flag::ONLY_DAY_FIRST) && self.forms.has(flag::ONLY_MONTH_FIRST)
    }

    /// A column that has a type keeps it for as long as any file fits, so that one stray word
    /// breaks no query.
    fn kept(&self) -> Option<Resolved> {
        let was_misread = self.context.is_as_in_format_1
            && self.forms.has(flag::UNCLEAR_COMMA | flag::UNCLEAR_POINT);
        match self.previous.as_ref()?.to {
            Type::Boolean => self
                .any_fits(Reading::Boolean)
                .then(|| Resolved::new(Conversion::plain(Type::Boolean), Reading::Boolean)),
            of if of.is_moment() && self.forms.has(flag::UNCLEAR_YEAR) => None,
            of if of.is_moment() => self.with_an_earlier_order(None),
            _ => self.detected_numbers().filter(|_| self.any_fits(Reading::Number) || was_misread),
        }
    }

    /// `None` for codes, and for amounts in different units, whose sum would mean nothing.
    fn detected_numbers(&self) -> Option<Resolved> {
        let Forms { scale, currencies, .. } = self.forms;
        let is_mixed = currencies.count_ones() > 1
            || (self.forms.has(flag::PERCENTAGE) && self.forms.has(flag::QUANTITY));
        let must_stay_decimal =
            self.context.is_as_in_format_1 && self.was(|of| of == Type::Decimal);
        let of = if scale == 0 && currencies == 0 && !must_stay_decimal {
            Type::Long
        } else {
            Type::Decimal
        };
        (!is_mixed && !self.forms.has(flag::CODE)).then(|| self.numbers(of))
    }

    fn numbers(&self, of: Type) -> Resolved {
        let forms = self.forms;
        let pinned_scale = self
            .previous
            .as_ref()
            .filter(|_| self.context.is_as_in_format_1)
            .map(|previous| previous.scale);
        let usual_scale = forms.scale_in_format_1.max(pinned_scale.unwrap_or(0));
        // Format 1 made these values NULL, so reading them now would change a declared type.
        let is_held_back = of == Type::Decimal
            && self.context.declared.is_some()
            && pinned_scale.is_some()
            && forms.scale > usual_scale;
        let style = NumberStyle {
            has_decimal_commas: self.context.has_decimal_commas,
            has_percentages: forms.has(flag::PERCENTAGE) && !is_held_back,
            unclear_comma: forms.has(flag::UNCLEAR_COMMA),
            unclear_point: forms.has(flag::UNCLEAR_POINT),
        };
        let plain = Conversion { style, ..Conversion::plain(of) };
        if is_held_back {
            return Resolved::new(
                Conversion { scale: usual_scale, ..plain },
                Reading::NumberAsInFormat1,
            );
        }
        Resolved::new(
            Conversion {
                scale: forms.scale.max(usual_scale),
                rewrites: forms.number_rewrites,
                ..plain
            },
            Reading::Number,
        )
    }

    /// The files decide, and the setting only where they do not.
    fn order(&self) -> Option<DateOrder> {
        self.forms.order().or(self.context.dates)
    }

    fn moment_type(&self) -> Type {
        let must_stay = self.context.is_as_in_format_1 && self.was(|of| of == Type::Timestamp);
        if self.forms.clocks > 1 || must_stay { Type::Timestamp } else { Type::Date }
    }

    /// For a column that was typed: where files disagree, the oldest that shows an order sets it.
    fn with_an_earlier_order(&self, declared: Option<Type>) -> Option<Resolved> {
        let order =
            self.order().or_else(|| self.profiles.iter().find_map(|profile| profile.forms.order()));
        let is_kept = self.was(Type::is_moment) && self.any_fits(Reading::of_dates(order));
        is_kept.then(|| self.moments(declared.unwrap_or(self.moment_type()), order))
    }

    fn moments(&self, of: Type, order: Option<DateOrder>) -> Resolved {
        let Forms { dates, clocks, moment_rewrites, .. } = self.forms;
        let forms = known_moments::forms(of, dates, clocks, order);
        let conversion = Conversion {
            forms,
            rewrites: moment_rewrites,
            has_zones: self.forms.has(flag::ZONE),
            ..Conversion::plain(of)
        };
        Resolved::new(conversion, Reading::of_dates(order))
    }
}

fn either_way() -> Resolved {
    Resolved { is_either_way: true, ..Resolved::text() }
}
