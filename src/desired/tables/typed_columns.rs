//! The type of each column of a typed table, and the values that do not fit it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use chrono::{DateTime, Datelike};
use foldhash::{HashMap, HashSet};

use crate::desired::shared::{Inputs, Warnings};
use crate::input::Content;
use crate::model::problems::doubts::{
    DATE_ORDER_OVERRULED, FUTURE_YEARS, MISFITS, MOVED_BY_UTC, UNORDERED_VALUES, YEAR_FIRST,
};
use crate::model::problems::folder::{
    DATES_EITHER_WAY, ORDER_UNCLEAR, ORDERED_AS_TEXT, STAYS_TEXT,
};
use crate::model::{Column, FileColumn, Origin, Source, Table};
use crate::naming::listed;
use crate::problem::{At, Cure, Problem};
use crate::types::{
    ColumnType, Misfits, Profile, Resolved, StrayTally, Strays, Type, TypeContext, Value,
    names_a_birth, names_a_code, resolve, resolve_despite, resolve_order, truth, why_text,
};

/// Every column of every file could have one.
const MAX_WARNINGS: usize = 50_000;

pub(super) struct Typer<'a> {
    inputs: Inputs<'a>,
    sources: &'a [Rc<Source>],
    /// The types that the typed table has now, by the names in the catalog.
    previous: HashMap<&'a str, ColumnType>,
    /// The different profiles of each of the files' columns, oldest first.
    profiles: HashMap<&'a String, Vec<&'a Profile>>,
}

impl<'a> Typer<'a> {
    /// `existing` is the typed table as it is.
    pub(in crate::desired) fn new(
        inputs: Inputs<'a>,
        existing: Option<&'a Table>,
        sources: &'a [Rc<Source>],
    ) -> Self {
        let columns = existing.iter().flat_map(|table| &table.columns);
        let previous = columns
            .filter_map(|column| Some((column.name.as_str(), ColumnType::named(&column.kind)?)));
        Self { inputs, sources, previous: previous.collect(), profiles: distinct_profiles(sources) }
    }

    pub(super) fn type_of(
        &self,
        column: &Column,
        content: Content,
        problems: &mut Vec<Problem>,
        warnings: &mut Warnings,
    ) -> Resolved {
        let typing = &self.inputs.settings.read.typing;
        let is_wanted = typing.detect || typing.declared.contains_key(&column.name);
        if !is_wanted && !matches!(column.origin, Origin::Added(_)) {
            return Resolved::plain(Type::Text);
        }
        let mut resolved = self.resolved(column, resolve, warnings);
        let is_detected = column.origin == Origin::File
            && !column.mask.is_on()
            && !typing.declared.contains_key(&column.name);
        if resolved.is_either_way {
            problems.push(DATES_EITHER_WAY.in_column(&column.name));
        } else if is_detected && resolved.to.is_text() && content.is_number_or_date() {
            resolved = self.despite_strays(column, problems, warnings).unwrap_or(resolved);
        }
        resolved.zone = self.inputs.settings.time_zone;
        // A word is NULL in any case, so only these make a difference to a copy.
        resolved.no_value = typing.no_value_in(&column.name);
        resolved.no_value.retain(|text| Value::of(text) != Value::Text || truth(text).is_some());
        resolved
    }

    /// Every file counts alike, so the order in which they came makes no difference.
    fn despite_strays(
        &self,
        column: &Column,
        problems: &mut Vec<Problem>,
        warnings: &mut Warnings,
    ) -> Option<Resolved> {
        let mut strays = StrayTally::default();
        for source in self.sources {
            if let Some(profile) =
                source.place_of(&column.name).and_then(|at| source.scan.profiles.get(at))
            {
                strays.add(profile, source.scan.rows);
            }
        }
        let profiles = self.profiles.get(&column.name)?;
        let context = TypeContext { dates: self.inputs.settings.dates, ..TypeContext::default() };
        let resolved = if names_a_code(&column.name) {
            None
        } else {
            resolve_despite(&strays, profiles, context)
        };
        match &resolved {
            Some(resolved) => self.warn(column, resolved, warnings),
            None => problems.push(
                STAYS_TEXT.in_column(&column.name).with("reason", why_text(&strays, profiles)),
            ),
        }
        resolved
    }

    /// How `latest_by` compares the column's values.
    pub(super) fn order_of(
        &self,
        column: &Column,
        problems: &mut Vec<Problem>,
        warnings: &mut Warnings,
    ) -> Resolved {
        let mut found = Warnings::new();
        let resolved = self.resolved(column, resolve_order, &mut found);
        let name = &column.name;
        let is_declared = self.inputs.settings.read.typing.declared.contains_key(name);
        if resolved.is_either_way {
            problems.push(ORDER_UNCLEAR.in_column(name));
        } else if resolved.to.of == Type::Text && !is_declared && column.origin == Origin::File {
            problems.push(ORDERED_AS_TEXT.in_column(name));
        }
        for (file, problem) in found {
            let problem =
                if problem.is(&MISFITS) { UNORDERED_VALUES.in_column(name) } else { problem };
            warnings.push((file, problem));
        }
        resolved
    }

    fn resolved(
        &self,
        column: &Column,
        resolve: fn(&[&Profile], TypeContext) -> Resolved,
        warnings: &mut Warnings,
    ) -> Resolved {
        let previous = self.previous.get(&*column.catalog_name).copied();
        let from_names: Vec<Cow<Profile>>;
        let profiles: Vec<&Profile> = match column.origin {
            _ if column.mask.is_on() => return Resolved::plain(Type::Text),
            Origin::Added(FileColumn::Line) => return Resolved::plain(Type::Long),
            Origin::Added(FileColumn::UploadedAt) => return Resolved::plain(Type::Timestamp),
            Origin::Added(FileColumn::AsAt) => return Resolved::plain(Type::Date),
            Origin::Added(_) => return Resolved::plain(Type::Text),
            // With no values to go by, the type stays as it was.
            _ if self.sources.is_empty()
                && let Some(previous) = previous =>
            {
                return Resolved::plain(previous);
            }
            Origin::File => self.profiles.get(&column.name).cloned().unwrap_or_default(),
            Origin::NameGroup(_) => {
                from_names =
                    self.sources.iter().filter_map(|source| source.profile(column)).collect();
                from_names.iter().map(Cow::as_ref).collect()
            }
        };
        let settings = self.inputs.settings;
        let declared = settings.read.typing.declared.get(&column.name);
        let resolved =
            resolve(&profiles, TypeContext { declared, previous, dates: settings.dates });
        if profiles.iter().any(|profile| self.doubts(&resolved, profile, column).next().is_some()) {
            self.warn(column, &resolved, warnings);
        }
        resolved
    }

    fn warn(&self, column: &Column, resolved: &Resolved, warnings: &mut Warnings) {
        let room = MAX_WARNINGS.saturating_sub(warnings.len());
        let newest_first = self.sources.iter().enumerate().rev();
        let profiles =
            newest_first.filter_map(|(file, source)| Some((file, source.profile(column)?)));
        let found = profiles.flat_map(|(file, cow)| {
            Vec::from_iter(self.doubts(resolved, &cow, column).map(|doubt| (file, doubt)))
        });
        warnings.extend(found.take(room));
    }

    /// What is wrong with one file's values in `column`.
    fn doubts(
        &self,
        resolved: &Resolved,
        profile: &Profile,
        column: &Column,
    ) -> impl Iterator<Item = Problem> {
        let misfits = resolved.misfits(profile).map(|(misfits, hint)| {
            let problem = misfit_problem(&misfits, column.origin)
                .with("type", resolved.to)
                .with("hint", hint);
            let values: Vec<String> =
                profile.strays.iter().flat_map(Strays::values).cloned().collect();
            if values.is_empty() {
                return problem;
            }
            // A value with a digit in it may well be an amount.
            let words = Vec::from_iter(
                values
                    .iter()
                    .filter(|value| !value.contains(|letter: char| letter.is_numeric()))
                    .cloned(),
            );
            let cure = (!words.is_empty())
                .then(|| Cure::NoValue(BTreeMap::from([(column.name.clone(), words)])));
            problem.with_evidence(format!("It has: {}.", listed(&values))).cured_by(cure)
        });
        let overruled = resolved.is_overruled(profile).then(|| DATE_ORDER_OVERRULED.problem());
        let future = (resolved.to.of.is_moment() && self.has_future_years(profile, column))
            .then(|| FUTURE_YEARS.problem());
        let has_no_zone =
            resolved.to.of == Type::Timestamp && self.inputs.settings.time_zone.is_none();
        let is_shown = self.inputs.settings.read.typing.is_wanted();
        let moved =
            (has_no_zone && is_shown && profile.is_moved_by_utc()).then(|| MOVED_BY_UTC.problem());
        let year_first = (resolved.to.of.is_moment() && profile.may_be_year_first())
            .then(|| YEAR_FIRST.problem());
        misfits
            .into_iter()
            .chain(overruled)
            .chain(future)
            .chain(moved)
            .chain(year_first)
            .map(|problem| problem.in_column(&column.name))
    }

    /// Leases may well end in ten years, but not in thirty, nor beside others from long ago.
    fn has_future_years(&self, profile: &Profile, column: &Column) -> bool {
        let now = DateTime::from_timestamp(self.inputs.findings.now, 0).unwrap_or_default().year();
        profile.short_years.is_some_and(|years| {
            let [first, last] = years.map(i32::from);
            last > now + 20 || (last > now + 5 && (first < now - 15 || names_a_birth(&column.name)))
        })
    }
}

/// Equal profiles are nearly always one value in memory, so their addresses tell them apart.
fn distinct_profiles(sources: &[Rc<Source>]) -> HashMap<&String, Vec<&Profile>> {
    let mut by_name: HashMap<&String, Vec<&Profile>> = HashMap::default();
    let mut lists = HashSet::default();
    for alike in sources.chunk_by(|a, b| a.scan.header == b.scan.header) {
        let header = &alike[0].scan.header;
        let mut columns = vec![Vec::new(); header.names.len()];
        for Source { scan, .. } in alike.iter().map(Rc::as_ref) {
            if lists.insert((header.id(), scan.profiles.as_ptr())) {
                columns
                    .iter_mut()
                    .zip(&*scan.profiles)
                    .for_each(|(seen, profile)| note(seen, profile));
            }
        }
        for (name, seen) in header.names.iter().zip(columns).filter(|(_, seen)| !seen.is_empty()) {
            by_name.entry(name).or_default().extend(seen);
        }
    }
    by_name
}

/// A repeat that is missed costs only time, so the search is short.
fn note<'a>(seen: &mut Vec<&'a Profile>, profile: &'a Profile) {
    if !seen.iter().take(16).any(|other| std::ptr::eq(*other, profile)) {
        seen.push(profile);
    }
}

fn misfit_problem(misfits: &Misfits, origin: Origin) -> Problem {
    let problem = match misfits.count {
        Some(1) => MISFITS.with("values_do", "1 value does"),
        Some(count) => MISFITS.with("values_do", format!("{count} values do")),
        None => MISFITS.with("values_do", "Values do"),
    };
    let lines: Vec<String> = misfits.lines.iter().map(|line| format!("line {line}")).collect();
    match misfits.lines.first() {
        Some(&first) if origin == Origin::File => problem
            .at(At::Line(first))
            .with("starting", format!("starting with {}", listed(&lines))),
        _ => problem.with("starting", "which comes from the file's name"),
    }
}
