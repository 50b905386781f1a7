//! The views that the settings ask for over one table.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::findings::Inputs;
use super::typed_columns::Typer;
use super::warnings::Warnings;
use crate::model::problems::folder::{KEY_MISSING, NOTHING_DELETED, VIEW_BLOCKED};
use crate::model::{Source, Table};
use crate::naming::MAX_NAME_BYTES;
use crate::output::{LATEST_TYPED, Latest, OutputSchema, TYPED, View};
use crate::problem::Problem;
use crate::settings::Upsert;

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
        notices: &mut Vec<Problem>,
        warnings: &mut Warnings,
    ) -> Vec<Table> {
        let (settings, database) =
            (self.inputs.settings, self.inputs.snapshot.folder.department().database());
        let typer = Typer::new(self.inputs, self.table, &self.schema.columns, self.sources);
        let types: Option<Vec<_>> = settings.read.typing.is_wanted().then(|| {
            (0..self.schema.columns.len())
                .map(|at| typer.conversion(at, notices, warnings))
                .collect()
        });
        let mut views = Vec::new();
        if let Some(types) = &types {
            views.push(
                self.define(&View::typed(self.table, &database, types.clone(), false), &database),
            );
        }
        if let Some(upsert) = settings.combine.upsert() {
            match self.latest(upsert, &typer, notices, warnings) {
                Ok(latest) => {
                    views.push(
                        self.define(&View::latest(self.table, &database, &latest), &database),
                    );
                    views.extend(types.map(|types| {
                        self.define(&View::typed(self.table, &database, types, true), &database)
                    }));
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
                notices.push(VIEW_BLOCKED.with("name", view.name));
            }
        }
        defined
    }

    fn latest<'u>(
        &self,
        upsert: &'u Upsert,
        typer: &Typer,
        notices: &mut Vec<Problem>,
        warnings: &mut Warnings,
    ) -> Result<Latest<'u>, Problem> {
        let key = upsert.key.iter().map(|name| Ok(self.find(name)?.1)).collect::<Result<_, _>>()?;
        let order = upsert.latest_by.as_ref().map(|name| self.find(name)).transpose()?;
        // A table that lacks one of these columns has had no deletion yet.
        notices.extend(
            upsert
                .delete_when
                .keys()
                .filter(|name| self.find(name).is_err())
                .map(|name| NOTHING_DELETED.in_column(name)),
        );
        let tests = upsert
            .delete_when
            .iter()
            .map(|(name, values)| Some((self.find(name).ok()?.1, values.as_slice())));
        Ok(Latest {
            key,
            order: order.map(|(at, name)| (name, typer.order(at, notices, warnings))),
            deleted_when: tests.collect::<Option<_>>().unwrap_or_default(),
        })
    }

    /// A column's place, and its name in the catalog, which differs in an adopted table.
    fn find(&self, name: &str) -> Result<(usize, String), Problem> {
        match self.schema.columns.iter().position(|column| column.name == name) {
            Some(at) => Ok((at, self.table.columns[at].name.clone())),
            None => Err(KEY_MISSING.in_column(name).with("table", &self.table.name)),
        }
    }

    fn define(&self, view: &View, database: &str) -> Table {
        let snapshot = self.inputs.snapshot;
        match snapshot.table(&view.name).filter(|existing| existing.is_view()) {
            // With no values to go by, the types stay as they were.
            Some(old)
                if self.sources.is_empty()
                    && (view.name.ends_with(TYPED) || view.name.ends_with(LATEST_TYPED))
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
