//! The views that the settings ask for over one table.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::findings::Inputs;
use super::typed_columns::Typer;
use super::warnings::Warnings;
use crate::model::{Notice, Source, Table};
use crate::naming::MAX_NAME_BYTES;
use crate::output::{OutputSchema, TYPED, View};
use crate::settings::Update;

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
    pub(super) fn views(
        &self,
        taken: &BTreeSet<String>,
        notices: &mut Vec<Notice>,
        warnings: &mut Warnings,
    ) -> Vec<Table> {
        let (settings, database) =
            (self.inputs.settings, self.inputs.snapshot.folder.department().database());
        let mut views = Vec::new();
        if settings.read.typing.is_wanted() {
            let typer = Typer::new(self.inputs, self.table, self.sources);
            let types = self
                .schema
                .columns
                .iter()
                .enumerate()
                .map(|(at, column)| typer.conversion(at, column, notices, warnings));
            let mut view =
                self.define(&View::typed(self.table, &database, types.collect()), &database);
            typer.mark(&mut view);
            views.push(view);
        }
        if settings.update == Update::Upsert {
            match settings
                .key
                .iter()
                .map(|name| self.name_in_catalog(name))
                .collect::<Result<Vec<_>, _>>()
            {
                Ok(key) => {
                    views.push(self.define(&View::latest(self.table, &database, &key), &database))
                }
                Err(notice) => notices.push(notice),
            }
        }
        let mut defined = Vec::new();
        for view in views {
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
}
