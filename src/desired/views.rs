//! The views that the settings ask for over one table.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::findings::Inputs;
use crate::model::{Column, FileColumn, Notice, Origin, Source, Table};
use crate::naming::MAX_NAME_BYTES;
use crate::output::{OutputSchema, TYPED, View};
use crate::settings::Update;
use crate::types::{Conversion, Declared, Profile, Profiler, Resolved, Type};

/// Glue's limit on a view's text.
const MAX_VIEW_BYTES: usize = 409_600;

pub(super) struct ViewMaker<'a> {
    pub inputs: Inputs<'a>,
    pub table: &'a Table,
    pub schema: &'a OutputSchema,
    pub sources: &'a [Rc<Source>],
}

impl ViewMaker<'_> {
    /// `taken` are the names of the folder's tables.
    pub(super) fn views(&self, taken: &BTreeSet<String>, notices: &mut Vec<Notice>) -> Vec<Table> {
        let (settings, database) =
            (self.inputs.settings, self.inputs.snapshot.folder.department().database());
        let mut views = Vec::new();
        if settings.read.typing.is_wanted() {
            let types = self
                .schema
                .columns
                .iter()
                .enumerate()
                .map(|(at, column)| self.conversion(at, column, notices));
            views.push(View::typed(self.table, &database, types.collect()));
        }
        if settings.update == Update::Upsert {
            match settings
                .key
                .iter()
                .map(|name| self.name_in_catalog(name))
                .collect::<Result<Vec<_>, _>>()
            {
                Ok(key) => views.push(View::latest(self.table, &database, &key)),
                Err(notice) => notices.push(notice),
            }
        }
        let mut defined = Vec::new();
        for view in views.iter().map(|view| self.define(view, &database)) {
            let fits = view.name.len() <= MAX_NAME_BYTES
                && view.view_text.as_ref().is_some_and(|text| text.len() <= MAX_VIEW_BYTES);
            if fits
                && !taken.contains(&view.name)
                && self.inputs.check_available(&view.name).is_ok()
            {
                defined.push(view);
            } else {
                notices.push(Notice::ViewBlocked(view.name));
            }
        }
        defined
    }

    /// The two differ in an adopted table.
    fn name_in_catalog(&self, name: &str) -> Result<String, Notice> {
        match self.schema.columns.iter().position(|column| column.name == name) {
            Some(at) => Ok(self.table.columns[at].name.clone()),
            None => {
                Err(Notice::KeyMissing { table: self.table.name.clone(), column: name.to_owned() })
            }
        }
    }

    fn define(&self, view: &View, database: &str) -> Table {
        let snapshot = self.inputs.snapshot;
        match snapshot.table(&view.name).filter(|existing| existing.is_view()) {
            // With no values to go by, the types stay as they were.
            Some(old)
                if self.sources.is_empty()
                    && view.name.ends_with(TYPED)
                    && old.column_names() == self.table.column_names() =>
            {
                old.clone()
            }
            existing => view.define(
                Table::claimed(&view.name, existing, &snapshot.location()),
                self.table,
                database,
            ),
        }
    }

    fn conversion(&self, at: usize, column: &Column, notices: &mut Vec<Notice>) -> Conversion {
        let typing = &self.inputs.settings.read.typing;
        let declared = typing.declared.get(&column.name);
        let resolved = match column.origin {
            _ if column.mask.is_on() => return Conversion::plain(Type::Text),
            Origin::File => self.merged_profile(at, &column.name).resolve(declared),
            Origin::NameGroup(group) => {
                let mut profiler = Profiler::new(typing, &column.name, false);
                self.sources
                    .iter()
                    .filter_map(|source| source.groups.get(group))
                    .for_each(|value| profiler.add(value, 0));
                profiler.finish().resolve(declared)
            }
            Origin::Added(FileColumn::Line) => return Conversion::plain(Type::Long),
            Origin::Added(FileColumn::UploadedAt) => {
                Profile::default().resolve(Some(&Declared::upload_time()))
            }
            Origin::Added(_) => return Conversion::plain(Type::Text),
        };
        match resolved {
            Resolved::Typed(conversion) => conversion,
            Resolved::EitherWay => {
                notices.push(Notice::EitherWay(column.name.clone()));
                Conversion::plain(Type::Text)
            }
        }
    }

    fn merged_profile(&self, at: usize, name: &String) -> Profile {
        let mut merged = Profile::default();
        for source in self.sources {
            let names = source.column_names();
            let own = if names.get(at) == Some(name) {
                Some(at)
            } else {
                names.iter().position(|own| own == name)
            };
            own.and_then(|own| source.scan.profiles.get(own))
                .inspect(|profile| merged.merge(profile));
        }
        merged
    }
}
