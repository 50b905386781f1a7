//! Designs one table and its views from the files that were shared out to it.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::definition::{ColumnDesign, Counts, Table};
use super::design::{Design, Home, TableDesign};
use super::fit::{Fit, fit};
use super::layout::Layout;
use super::mirror::{Copy, Lineage};
use super::outcome::{Notice, Outcome, Status};
use super::parts::{Group, is_available};
use super::select::{Candidate, Source, sources};
use super::shape::Shape;
use super::views::{TYPED, View};
use super::{Known, Observed, masks};
use crate::file::types::{Conversion, Declared, Profile, Profiler, Resolved, Type};
use crate::file::{Weight, listed};
use crate::naming::{MAX_NAME_BYTES, is_hidden};
use crate::settings::{Mistake, Settings, Update};

/// Glue's limit on a view's text.
const MAX_VIEW_BYTES: usize = 409_600;

pub(super) struct Builder<'a> {
    pub observed: &'a Observed,
    pub settings: &'a Settings,
    pub known: &'a Known<'a>,
    pub masked: BTreeSet<String>,
    pub table_names: BTreeSet<String>,
    /// The files that belong to no table.
    pub strays: &'a [Outcome],
}

impl Builder<'_> {
    /// Adds the group's outcomes to `design`, and its table if there is to be one.
    pub(super) fn add_table(
        &self,
        name: &str,
        group: Group,
        design: &mut Design,
    ) -> Result<(), Mistake> {
        let Group { label, mut candidates } = group;
        let existing = self.observed.table(name).filter(|table| !table.is_view());
        let stored = existing.map(Layout::evident);
        // A table that had no header is guarded more strictly when its masks are worked out.
        let guards_masks = !self.masked.is_empty() && self.headerless_layout().is_none();
        let fit =
            fit(&mut candidates, stored.as_ref(), self.settings, guards_masks).or_else(|| {
                stored.clone().map(|Layout { header, extension, delimiter, .. }| Fit {
                    header,
                    extension,
                    delimiter,
                })
            });
        if let Some(fit) = fit {
            let layout = self.layout(fit, label, &candidates, existing)?;
            let table = self.table(name, &layout, &mut candidates, existing, &mut design.notices);
            design.tables.push(table);
        }
        design.files.extend(candidates.into_iter().map(|candidate| candidate.outcome));
        Ok(())
    }

    fn headerless_layout(&self) -> Option<Layout> {
        self.observed.own_tables().filter_map(Layout::of).find(|layout| layout.headerless)
    }

    fn layout(
        &self,
        fit: Fit,
        label: Option<String>,
        candidates: &[Candidate],
        existing: Option<&Table>,
    ) -> Result<Layout, Mistake> {
        let Fit { header, extension, delimiter } = fit;
        let (stored, read) = (existing.and_then(Layout::of), &self.settings.read);
        let all = sources(candidates).map(Rc::as_ref);
        // When `split` goes, the same files come to a new table, and lose their names too if they have no header.
        let earlier = stored.clone().or_else(|| self.headerless_layout());
        let masked =
            masks::for_table(self.masked.clone(), &header, all, earlier.as_ref(), self.settings)?;
        let oldest = sources(candidates).next();
        let adopted_names = match (&stored, existing) {
            (Some(stored), _) => stored.adopted_names && stored.header == header,
            (None, Some(table)) => {
                oldest.is_none_or(|oldest| may_keep_names(table, &header, oldest))
            }
            (None, None) => false,
        };
        // While nothing is readable the header is still the one that the earlier settings named.
        let (headerless, naming) = match stored.filter(|_| oldest.is_none()) {
            Some(stored) => (stored.headerless, stored.naming),
            None => (read.is_headerless(), read.naming_digest()),
        };
        Ok(Layout {
            header,
            extension,
            delimiter,
            masked,
            headerless,
            naming,
            label,
            adopted_names,
        })
    }

    fn table(
        &self,
        name: &str,
        layout: &Layout,
        candidates: &mut [Candidate],
        existing: Option<&Table>,
        notices: &mut Vec<Notice>,
    ) -> TableDesign {
        let shape = Rc::new(Shape::new(
            &layout.header,
            layout.delimiter,
            &layout.masked,
            self.settings,
            &self.observed.bucket,
        ));
        self.accept(candidates, layout);
        let sources: Vec<Rc<Source>> = sources(candidates).cloned().collect();
        let outcomes = || candidates.iter().map(|candidate| &candidate.outcome);
        let counts = Counts {
            files: sources.len(),
            rows: sources.iter().map(|source| source.scan.rows).sum(),
            rejected_files: outcomes()
                .chain(self.strays)
                .filter(|file| file.status == Status::Rejected)
                .count(),
        };
        let columns = self.columns(&shape, &sources, existing.filter(|_| layout.adopted_names));
        let sticky = |name: &&String| {
            self.settings.column(name).is_none_or(|column| column.personal.is_none())
        };
        let masked: Vec<&String> =
            shape.columns.iter().filter(|name| layout.masked.contains(*name)).collect();
        notices.extend(masked.iter().copied().filter(sticky).cloned().map(Notice::StillMasked));

        let mut definition = Table::claimed(name, existing, &self.observed.location());
        definition.set_layout(layout, &columns);
        definition.set_counts(counts);
        TableDesign {
            views: self.views(&definition, &shape, &sources, notices),
            home: self.home(name, &shape, candidates, &masked),
            header_from: outcomes()
                .find(|file| file.status.gives_rows())
                .map(|file| file.name.clone()),
            rows: Some((shape, sources)),
            definition,
            columns,
            counts,
        }
    }

    /// Gives the files that fit their status, their row count and the notes that depend on the table.
    fn accept(&self, candidates: &mut [Candidate], layout: &Layout) {
        let mut first_with: HashMap<String, String> = HashMap::new();
        for Candidate { outcome, source, .. } in candidates {
            let Some(Source { scan, .. }) = source.as_deref() else { continue };
            outcome.status =
                if scan.has(Weight::Repair) { Status::Repaired } else { Status::Accepted };
            outcome.rows = scan.rows;
            let first =
                first_with.entry(scan.content.clone()).or_insert_with(|| outcome.name.clone());
            if *first != outcome.name && scan.rows > 0 {
                outcome.notes.push(format!(
                    "It is identical to {first}, so the table has those rows twice. Delete one."
                ));
            }
            for (name, profile) in scan.header.names.iter().zip(scan.profiles.iter()) {
                if profile.misfits > 0 && !layout.masked.contains(name) {
                    let lines: Vec<String> =
                        profile.misfit_lines.iter().map(|line| format!("line {line}")).collect();
                    let (count, lines) = (profile.misfits, listed(&lines));
                    let values = if count == 1 { "value does" } else { "values do" };
                    outcome.notes.push(format!(
                        "{count} {values} not fit the type of {name} in _columns.csv, starting with {lines}. The typed \
                         view has NULL there."
                    ));
                }
            }
        }
    }

    fn columns(
        &self,
        shape: &Shape,
        sources: &[Rc<Source>],
        names_from: Option<&Table>,
    ) -> Vec<ColumnDesign> {
        let mut headings: HashMap<&String, &String> = HashMap::new();
        for header in sources.iter().map(|source| &source.scan.header) {
            if headings.len() < shape.own {
                header
                    .names
                    .iter()
                    .zip(&header.headings)
                    .for_each(|(name, typed)| _ = headings.entry(name).or_insert(typed));
            }
        }
        let column = |(at, name): (usize, &String)| ColumnDesign {
            name: names_from
                .and_then(|t| t.columns.get(at))
                .filter(|_| at < shape.own)
                .map_or(name, |c| &c.name)
                .clone(),
            heading: headings.get(name).map(|&heading| heading.clone()),
            description: self.settings.column(name).and_then(|column| column.description.clone()),
            masked: shape.masked[at],
        };
        shape.columns.iter().enumerate().map(column).collect()
    }

    fn home(
        &self,
        name: &str,
        shape: &Rc<Shape>,
        candidates: &[Candidate],
        masked: &[&String],
    ) -> Home {
        let in_table =
            || candidates.iter().filter_map(|c| Some((&c.outcome.id, c.source.as_ref()?)));
        let as_they_are: BTreeSet<&str> = in_table()
            .filter(|(_, source)| shape.takes_as_it_is(source))
            .map(|(_, s)| s.object.key.as_str())
            .collect();
        let mut read_by_athena = self
            .observed
            .objects
            .iter()
            .filter(|object| object.size > 0 && !is_hidden(self.observed.folder.path(object)));
        // With added or masked columns, even an empty table must not show the next upload as it is.
        let plain =
            self.settings.split.is_none() && shape.columns.len() == shape.own && !shape.has_masks();
        if plain && read_by_athena.all(|object| as_they_are.contains(object.key.as_str())) {
            return Home::Folder;
        }
        let rows_digest = self.settings.read.rows_digest();
        let copy = |(id, source): (&String, &Rc<Source>)| match as_they_are
            .contains(source.object.key.as_str())
        {
            true => Copy::verbatim(id, &source.object),
            false => Copy::rewritten(id, source, shape, &rows_digest),
        };
        // The file that replaces another gets a prefix of its own, so that no query sees both.
        let only_file =
            in_table().next().filter(|_| self.settings.update == Update::Replace).map(|(id, _)| id);
        Home::Mirror(
            Lineage::new(&(name, shape.as_ref(), only_file), masked),
            in_table().map(copy).collect(),
        )
    }

    fn views(
        &self,
        table: &Table,
        shape: &Shape,
        sources: &[Rc<Source>],
        notices: &mut Vec<Notice>,
    ) -> Vec<Table> {
        let database = self.observed.folder.department().database();
        let mut views = Vec::new();
        if self.settings.read.typing.is_wanted() {
            let types =
                (0..shape.columns.len()).map(|at| self.conversion(at, shape, sources, notices));
            views.push(View::typed(table, &database, types.collect()));
        }
        if self.settings.update == Update::Upsert {
            let in_table = |name: &String| {
                let at = shape.columns.iter().position(|column| column == name);
                at.map(|at| table.columns[at].name.clone()).ok_or_else(|| name.clone())
            };
            match self.settings.key.iter().map(in_table).collect::<Result<Vec<_>, _>>() {
                Ok(key) => views.push(View::latest(table, &database, &key)),
                Err(column) => {
                    notices.push(Notice::KeyMissing { table: table.name.clone(), column })
                }
            }
        }
        let define = |view: View| {
            let existing = self.observed.table(&view.name).filter(|existing| existing.is_view());
            // With no values to go by, the types stay as they were.
            let keep = |old: &&Table| {
                sources.is_empty()
                    && view.name.ends_with(TYPED)
                    && old.column_names() == table.column_names()
            };
            let defined = existing.filter(keep).cloned().unwrap_or_else(|| {
                view.define(
                    Table::claimed(&view.name, existing, &self.observed.location()),
                    table,
                    &database,
                )
            });
            let fits = view.name.len() <= MAX_NAME_BYTES
                && defined.view_text.as_ref().is_some_and(|t| t.len() <= MAX_VIEW_BYTES);
            if fits
                && !self.table_names.contains(&view.name)
                && is_available(&view.name, self.observed, self.known).is_ok()
            {
                return Some(defined);
            }
            notices.push(Notice::ViewBlocked(view.name));
            None
        };
        views.into_iter().filter_map(define).collect()
    }

    fn conversion(
        &self,
        at: usize,
        shape: &Shape,
        sources: &[Rc<Source>],
        notices: &mut Vec<Notice>,
    ) -> Conversion {
        let (name, typing) = (&shape.columns[at], &self.settings.read.typing);
        let mut profile = Profile::default();
        let mut declared = typing.declared.get(name).cloned();
        match name.as_str() {
            _ if shape.masked[at] => return Conversion::plain(Type::Text),
            _ if at < shape.own => {
                for Source { scan, .. } in sources.iter().map(Rc::as_ref) {
                    let names = &scan.header.names;
                    let own = if names.get(at) == Some(name) {
                        Some(at)
                    } else {
                        names.iter().position(|own| own == name)
                    };
                    own.and_then(|own| scan.profiles.get(own))
                        .inspect(|other| profile.merge(other));
                }
            }
            "_line" => return Conversion::plain(Type::Long),
            "_uploaded_at" => declared = Some(Declared::upload_time()),
            _ => {
                let mut profiler = Profiler::new(typing, name, false);
                sources
                    .iter()
                    .filter_map(|source| source.groups.get(at - shape.own))
                    .for_each(|value| profiler.add(value, 0));
                profile = profiler.finish();
            }
        }
        match profile.resolve(declared.as_ref()) {
            Resolved::Typed(conversion) => conversion,
            Resolved::EitherWay => {
                notices.push(Notice::EitherWay(name.clone()));
                Conversion::plain(Type::Text)
            }
        }
    }
}

/// Whether a table of the Python function's can keep the names that analysts' queries already use.
fn may_keep_names(table: &Table, header: &[String], oldest: &Source) -> bool {
    let names = table.column_names();
    let misplaced = |(own, name): (&String, &String)| own != name && header.contains(name);
    oldest.scan.header_line == 1
        && names.len() == header.len()
        && names != header
        && !header.iter().zip(&names).any(misplaced)
}
