//! The type of each column of a typed view, and the values that do not fit it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::findings::Inputs;
use super::warnings::Warnings;
use crate::model::problems::doubts::{MISFITS, UNORDERED_VALUES};
use crate::model::problems::folder::{DATES_EITHER_WAY, ORDER_UNCLEAR, ORDERED_AS_TEXT};
use crate::model::{Column, FileColumn, Origin, Source, Table};
use crate::naming::listed;
use crate::output::TYPED;
use crate::problem::{At, Problem};
use crate::types::{
    Conversion, FileProfiler, Known, Misfits, Profile, Resolved, Type, TypeContext, Value, resolve,
    resolve_order,
};

/// Every column of every file could have one.
const MAX_WARNINGS: usize = 50_000;

pub(super) struct Typer<'a> {
    inputs: Inputs<'a>,
    table: &'a Table,
    columns: &'a [Column],
    sources: &'a [Rc<Source>],
    existing: Option<&'a Table>,
    /// The different profiles of each of the files' columns, oldest first.
    profiles: HashMap<&'a String, Vec<&'a Profile>>,
}

impl<'a> Typer<'a> {
    pub(super) fn new(
        inputs: Inputs<'a>,
        table: &'a Table,
        columns: &'a [Column],
        sources: &'a [Rc<Source>],
    ) -> Self {
        let existing =
            inputs.snapshot.table(&format!("{}{TYPED}", table.name)).filter(|view| view.is_view());
        Self { inputs, table, columns, sources, existing, profiles: distinct_profiles(sources) }
    }

    pub(super) fn conversion(
        &self,
        at: usize,
        notices: &mut Vec<Problem>,
        warnings: &mut Warnings,
    ) -> Conversion {
        let (column, typing) = (&self.columns[at], &self.inputs.settings.read.typing);
        if !typing.detect
            && !typing.declared.contains_key(&column.name)
            && !matches!(column.origin, Origin::Added(_))
        {
            return Conversion::plain(Type::Text);
        }
        let warned = warnings.len();
        let resolved = self.resolved(at, resolve, warnings);
        let all_fit = warnings.len() == warned && warned < MAX_WARNINGS;
        notices.extend(resolved.is_either_way.then(|| DATES_EITHER_WAY.in_column(&column.name)));
        let mut conversion = resolved.conversion;
        conversion.is_guarded = !(all_fit && self.table.partition_names().contains(&&column.name));
        conversion
    }

    /// How `latest_by` compares the column's values.
    pub(super) fn order(
        &self,
        at: usize,
        notices: &mut Vec<Problem>,
        warnings: &mut Warnings,
    ) -> Conversion {
        let mut misfits = Warnings::new();
        let resolved = self.resolved(at, resolve_order, &mut misfits);
        let name = &self.columns[at].name;
        notices.extend(resolved.is_either_way.then(|| ORDER_UNCLEAR.in_column(name)));
        let is_undeclared = !self.inputs.settings.read.typing.declared.contains_key(name)
            && self.columns[at].origin == Origin::File;
        notices.extend(
            (is_undeclared && resolved.conversion.to == Type::Text && !resolved.is_either_way)
                .then(|| ORDERED_AS_TEXT.in_column(name)),
        );
        warnings
            .extend(misfits.into_iter().map(|(file, _)| (file, UNORDERED_VALUES.in_column(name))));
        resolved.conversion
    }

    fn resolved(
        &self,
        at: usize,
        resolve: fn(&[&Profile], TypeContext) -> Resolved,
        warnings: &mut Warnings,
    ) -> Resolved {
        let column = &self.columns[at];
        let from_names: Vec<Profile>;

        let profiles: Vec<&Profile> = match column.origin {
            _ if column.mask.is_on() => return Conversion::plain(Type::Text).into(),
            Origin::File => self.profiles.get(&column.name).cloned().unwrap_or_default(),
            Origin::NameGroup(group) => {
                from_names = self
                    .sources
                    .iter()
                    .map(|source| self.profile_of_group(source, group, column))
                    .collect();
                from_names.iter().collect()
            }
            Origin::Added(FileColumn::Line) => return Conversion::plain(Type::Long).into(),
            Origin::Added(FileColumn::UploadedAt) => return Conversion::upload_time().into(),
            Origin::Added(_) => return Conversion::plain(Type::Text).into(),
        };
        let resolved = resolve(&profiles, self.context(at, column));
        if profiles.iter().any(|profile| resolved.misfits(profile).is_some()) {
            let of_files =
                self.sources.iter().enumerate().filter_map(|(file, source)| match column.origin {
                    Origin::File => {
                        Some((file, resolved.misfits(profile_in(source, at, &column.name)?)?))
                    }
                    _ => Some((file, resolved.misfits(profiles[file])?)),
                });
            let room = MAX_WARNINGS.saturating_sub(warnings.len());
            for (file, (misfits, hint)) in of_files.rev().take(room) {
                let problem = misfit_problem(&misfits, column.origin).in_column(&column.name);
                warnings.push((
                    file,
                    problem
                        .with("type", resolved.conversion.trino_type())
                        .with("hint", hint.trim()),
                ));
            }
        }
        resolved
    }

    fn context(&self, at: usize, column: &Column) -> TypeContext<'a> {
        let (settings, name) = (self.inputs.settings, &self.table.columns[at].name);
        let previous =
            self.existing.and_then(|view| view.columns.iter().find(|own| own.name == *name));
        TypeContext {
            declared: settings.read.typing.declared.get(&column.name),
            previous: previous.map(|column| column.kind.as_str()),
            dates: settings.dates,
            has_decimal_commas: settings.read.typing.has_decimal_commas(),
        }
    }

    fn profile_of_group(&self, source: &Source, group: usize, column: &Column) -> Profile {
        let mut profiler = FileProfiler::new(
            &self.inputs.settings.read.typing,
            std::slice::from_ref(&column.name),
            false,
        );
        let text = source.groups.get(group).map_or("", String::as_str);
        let mark = self.inputs.settings.read.typing.mark();
        profiler.add([text].into_iter(), &[Value::read(text, Known::Nothing, mark)], 0);
        profiler.finish().next().unwrap_or_default()
    }
}

/// `at` is where the column is in the table, and most likely in the file too.
fn profile_in<'s>(source: &'s Source, at: usize, name: &String) -> Option<&'s Profile> {
    let names = source.column_names();
    let own =
        if names.get(at) == Some(name) { at } else { names.iter().position(|own| own == name)? };
    source.scan.profiles.get(own).map(Rc::as_ref)
}

/// Equal profiles are nearly always one value in memory, so their addresses tell them apart.
fn distinct_profiles(sources: &[Rc<Source>]) -> HashMap<&String, Vec<&Profile>> {
    let mut by_name: HashMap<&String, Vec<&Profile>> = HashMap::new();
    let mut lists = HashSet::new();
    for alike in sources.chunk_by(|a, b| Rc::ptr_eq(&a.scan.header, &b.scan.header)) {
        let header = &alike[0].scan.header;
        let mut columns = vec![Vec::new(); header.names.len()];
        for Source { scan, .. } in alike.iter().map(Rc::as_ref) {
            if lists.insert((Rc::as_ptr(header), scan.profiles.as_ptr())) {
                columns.iter_mut().zip(&*scan.profiles).for_each(|(seen, own)| note(seen, own));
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
