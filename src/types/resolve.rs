//! Settles a column's type from the profiles of all its files.

use chrono_tz::Tz;

use super::column_type::MAX_SCALE;
use super::profile::{Forms, Reading, Seen};
use super::stray_tally::StrayTally;
use super::{
    ColumnType, Conversion, DateOrder, DecimalMark, Declared, Misfits, MomentFormat, NumberForm,
    OwnType, Profile, Type,
};

/// What bears on a column's type besides its values.
#[derive(Clone, Copy, Default)]
pub(crate) struct TypeContext<'a> {
    pub declared: Option<&'a Declared>,
    /// Its type in the typed table as it is.
    pub previous: Option<ColumnType>,
    pub dates: Option<DateOrder>,
}

/// A column's type, and what it takes to read each file as that.
#[derive(Clone, Debug)]
pub(crate) struct Resolved {
    pub to: ColumnType,
    /// It stays text because its dates could be day-first or month-first.
    pub is_either_way: bool,
    format: Option<MomentFormat>,
    is_from_a_schema: bool,
    is_declared: bool,
    /// The one in which times with an offset are given.
    pub zone: Option<Tz>,
    orders: DateOrders,
    /// The texts that are NULL although they would fit.
    pub no_value: Vec<String>,
}

/// What settles the order of day and month in a file that does not show it.
#[derive(Clone, Copy, Debug, Default)]
struct DateOrders {
    setting: Option<DateOrder>,
    /// Whether any file shows each.
    has_day_first: bool,
    has_month_first: bool,
}

impl DateOrders {
    fn new(profiles: &[&Profile], setting: Option<DateOrder>) -> Self {
        let [has_day_first, has_month_first] = [DateOrder::DayFirst, DateOrder::MonthFirst]
            .map(|order| profiles.iter().any(|profile| profile.forms.order() == Some(order)));
        Self { setting, has_day_first, has_month_first }
    }

    /// The file's own values decide, then the setting, and then the other files if they agree. The file's
    /// other columns overrule those two, but alone they do not give a column a type.
    fn of(self, profile: &Profile) -> Option<DateOrder> {
        if !profile.forms.has(Seen::NUMERIC_DATE) {
            return None;
        }
        let agreed = match (self.has_day_first, self.has_month_first) {
            (true, false) => Some(DateOrder::DayFirst),
            (false, true) => Some(DateOrder::MonthFirst),
            _ => None,
        };
        let assumed = profile.given_order.or(self.setting).or(agreed);
        profile
            .forms
            .order()
            .or(assumed.map(|assumed| profile.order_of_its_file.unwrap_or(assumed)))
    }
}

impl Resolved {
    /// For a column that needs no profile.
    pub(crate) fn plain(to: impl Into<ColumnType>) -> Self {
        Self {
            to: to.into(),
            is_either_way: false,
            format: None,
            is_from_a_schema: false,
            is_declared: false,
            zone: None,
            orders: DateOrders::default(),
            no_value: Vec::new(),
        }
    }

    /// How the column is read in the file that has `profile`.
    pub(crate) fn conversion(&self, profile: &Profile, mark: DecimalMark) -> Conversion {
        Conversion {
            to: self.to,
            format: self.format.clone(),
            mark,
            order: self.order_in(profile),
            unclear: profile.forms.numbers & NumberForm::UNCLEAR,
            is_from_a_schema: self.is_from_a_schema,
            is_declared: self.is_declared,
            zone: self.zone,
            no_value: self.no_value.clone(),
        }
    }

    /// The order of day and month in that file, if it has dates that need one.
    pub(crate) fn order_in(&self, profile: &Profile) -> Option<DateOrder> {
        self.orders.of(profile)
    }

    /// Whether only the setting gives that file its order, and other files show the opposite.
    pub(crate) fn is_overruled(&self, profile: &Profile) -> bool {
        let is_shown_otherwise = match self.order_in(profile) {
            Some(DateOrder::DayFirst) => self.orders.has_month_first,
            Some(DateOrder::MonthFirst) => self.orders.has_day_first,
            None => false,
        };
        is_shown_otherwise
            && self.to.of.is_moment()
            && profile.forms.order().or(profile.given_order).or(profile.order_of_its_file).is_none()
    }

    /// `None` for text, which everything fits.
    fn reading(&self, profile: &Profile) -> Option<Reading> {
        Some(match self.to.of {
            Type::Text => return None,
            Type::Boolean => Reading::Boolean,
            Type::Time => Reading::Time,
            Type::Date | Type::Timestamp => Reading::of_dates(self.order_in(profile)),
            _ if self.is_from_a_schema => Reading::AnyNumber,
            _ => Reading::Number,
        })
    }

    fn fits(&self, profile: &Profile) -> bool {
        self.reading(profile).is_none_or(|reading| profile.fits(reading))
    }

    /// The values of one file that are NULL for not fitting, and what else could make them fit.
    pub(crate) fn misfits(&self, profile: &Profile) -> Option<(Misfits, &'static str)> {
        let reading = self.reading(profile)?;
        let hint = match reading {
            Reading::Number if profile.forms.numbers.intersects(NumberForm::UNCLEAR) => {
                "This file seems to have decimal commas, so a number like 1,408 has two meanings. \
                 Put decimal = \",\" or decimal = \".\" in _table.toml."
            }
            Reading::Moment if profile.forms.has(Seen::NUMERIC_DATE) => {
                "If they are dates, put dates = \"day_first\" or dates = \"month_first\" in \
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
        None => (column.given_by_schemas().or_else(|| column.detected()).or_else(|| column.kept()))
            .unwrap_or_else(|| column.text()),
    }
}

/// The type of a column that would be text for a few stray values, which are then NULL.
pub(crate) fn resolve_despite(
    strays: &StrayTally,
    profiles: &[&Profile],
    context: TypeContext,
) -> Option<Resolved> {
    let column = Column::new(profiles, context);
    if column.given_by_schemas().is_some() {
        None
    } else if strays.is_nearly_all_dates()? {
        (!column.forms.has(Seen::UNCLEAR_YEAR) && !column.lacks_an_order())
            .then(|| column.moments())
    } else if column.forms.numbers.intersects(NumberForm::LIKE_AN_ID | NumberForm::UNCLEAR) {
        None
    } else {
        column.numbers()
    }
}

/// Why a column of mostly numbers or dates is text, in words that follow "because".
pub(crate) fn why_text(strays: &StrayTally, profiles: &[&Profile]) -> &'static str {
    let forms = Column::new(profiles, TypeContext::default()).forms;
    match () {
        () if forms.numbers.intersects(NumberForm::LEADING_ZERO | NumberForm::LIKE_AN_ID) => {
            "some have leading zeros or are as long as ids"
        }
        () if strays.has_codes => "some values mix letters and digits, as codes do",
        () if forms.has(Seen::UNCLEAR_YEAR) => "the century of its two-digit years is unclear",
        () if forms.numbers.intersects(NumberForm::UNCLEAR) => "its decimal mark is unclear",
        () if profiles.iter().all(|profile| profile.strays.is_none()) => {
            "it mixes units, or its files call it text"
        }
        () if strays.is_nearly_all_dates().is_some() => {
            "it has other values too, and its heading is that of a code"
        }
        () => "it has too many other values",
    }
}

/// The type to compare a column's values as. Unlike in the typed table, codes and ids are numbers,
/// and a stray word does not make text of the rest.
pub(crate) fn resolve_order(profiles: &[&Profile], context: TypeContext) -> Resolved {
    let column = Column::new(profiles, context);
    match context.declared {
        Some(declared) => column.declared(declared),
        None => column
            .given_by_schemas()
            .filter(|resolved| resolved.to.of != Type::Text)
            .unwrap_or_else(|| column.ordered()),
    }
}

struct Column<'a> {
    profiles: &'a [&'a Profile],
    forms: Forms,
    orders: DateOrders,
    previous: Option<Type>,
}

impl<'a> Column<'a> {
    fn new(profiles: &'a [&'a Profile], context: TypeContext) -> Self {
        Self {
            profiles,
            forms: profiles.iter().fold(Forms::default(), |all, profile| all.merged(profile.forms)),
            orders: DateOrders::new(profiles, context.dates),
            previous: context.previous.map(|previous| previous.of),
        }
    }

    /// A file with no values in the column has no say.
    fn with_values(&self) -> impl Iterator<Item = &'a Profile> + Clone {
        self.profiles.iter().copied().filter(|profile| profile.first_line.is_some())
    }

    fn typed(&self, of: Type) -> Resolved {
        let scale = if of == Type::Decimal { self.forms.scale } else { 0 };
        Resolved { orders: self.orders, ..Resolved::plain(ColumnType { of, scale }) }
    }

    fn all_fit(&self, resolved: &Resolved) -> bool {
        self.any_fits(resolved) && self.with_values().all(|profile| resolved.fits(profile))
    }

    fn any_fits(&self, resolved: &Resolved) -> bool {
        self.with_values().any(|profile| resolved.fits(profile))
    }

    /// Whether some file's dates need an order of day and month that nothing gives.
    fn lacks_an_order(&self) -> bool {
        let mut numeric =
            self.with_values().filter(|profile| profile.forms.has(Seen::NUMERIC_DATE));
        numeric.any(|profile| self.orders.of(profile).is_none())
    }

    /// The uploader should hear why a column of nothing but dates is text.
    fn text(&self) -> Resolved {
        let has_only_dates = self.with_values().all(|profile| profile.fits(Reading::AnyDate));
        let is_either_way = has_only_dates
            && self.forms.has(Seen::NUMERIC_DATE)
            && !self.forms.has(Seen::UNCLEAR_YEAR);
        Resolved { is_either_way, ..self.typed(Type::Text) }
    }

    fn either_way(&self) -> Resolved {
        Resolved { is_either_way: true, ..self.typed(Type::Text) }
    }

    fn ordered(&self) -> Resolved {
        if self.lacks_an_order() {
            self.either_way()
        } else if self.forms.has(Seen::DATE) {
            self.moments()
        } else if self.profiles.iter().any(|profile| profile.partly_fits(Reading::Number)) {
            Resolved::plain(ColumnType { of: Type::Decimal, scale: MAX_SCALE })
        } else {
            Resolved::plain(Type::Text)
        }
    }

    fn declared(&self, declared: &Declared) -> Resolved {
        let resolved = Resolved {
            format: declared.format.clone(),
            is_declared: true,
            ..self.typed(declared.of)
        };
        let is_kept = self.previous.is_some_and(Type::is_moment) && self.any_fits(&resolved);
        let is_unclear = declared.of.is_moment() && self.lacks_an_order() && !is_kept;
        if is_unclear { self.either_way() } else { resolved }
    }

    /// The type that the files themselves give it. If some give none, only text is settled that
    /// way.
    fn given_by_schemas(&self) -> Option<Resolved> {
        let has_values = self.with_values().next().is_some();
        let voices =
            self.profiles.iter().filter(|profile| profile.first_line.is_some() || !has_values);
        let given = voices.filter_map(|profile| profile.own_type).reduce(OwnType::widened)?;
        let is_unanimous = self.with_values().all(|profile| profile.own_type.is_some());
        let resolved = Resolved::plain(ColumnType { of: given.of, scale: given.scale });
        (is_unanimous || given.of == Type::Text)
            .then_some(Resolved { is_from_a_schema: true, ..resolved })
    }

    /// The type that every value plainly has.
    fn detected(&self) -> Option<Resolved> {
        let is_an_id = self.forms.numbers.contains(NumberForm::LIKE_AN_ID);
        let candidates = [
            (!self.forms.has(Seen::LOOSE_BOOLEAN)).then(|| self.typed(Type::Boolean)),
            if is_an_id { None } else { self.numbers() },
            (self.forms.has(Seen::DATE) && !self.forms.has(Seen::UNCLEAR_YEAR))
                .then(|| self.moments()),
        ];
        candidates.into_iter().flatten().find(|candidate| self.all_fit(candidate))
    }

    /// A column that has a type keeps it for as long as any file fits, so that one stray word
    /// breaks no query.
    fn kept(&self) -> Option<Resolved> {
        let resolved = match self.previous? {
            Type::Text => return None,
            Type::Boolean => self.typed(Type::Boolean),
            of if of.is_moment() && self.forms.has(Seen::UNCLEAR_YEAR) => return None,
            of if of.is_moment() => self.moments(),
            // Numbers whose mark has come into doubt are still numbers.
            _ if self.forms.numbers.intersects(NumberForm::UNCLEAR) => return self.numbers(),
            _ => self.numbers()?,
        };
        self.any_fits(&resolved).then_some(resolved)
    }

    /// `None` for codes, and for amounts in different units, whose sum would mean nothing.
    fn numbers(&self) -> Option<Resolved> {
        let Forms { scale, numbers, .. } = self.forms;
        let currencies = (numbers & NumberForm::CURRENCY).bits().count_ones();
        let is_mixed = currencies > 1
            || (numbers.contains(NumberForm::PERCENTAGE) && self.forms.has(Seen::QUANTITY));
        let of = if scale == 0 && currencies == 0 { Type::Long } else { Type::Decimal };
        (!is_mixed && !numbers.contains(NumberForm::LEADING_ZERO)).then(|| self.typed(of))
    }

    fn moments(&self) -> Resolved {
        self.typed(if self.forms.has(Seen::TIME) { Type::Timestamp } else { Type::Date })
    }
}
