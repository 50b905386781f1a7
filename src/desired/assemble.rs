//! The last stage: makes one table and its views from the files that were matched for it.

use std::collections::BTreeSet;

use super::catalog_columns::{describe, set_columns};
use super::findings::Inputs;
use super::folder::Assembled;
use super::location::location;
use super::shape::{Matched, Shape};
use super::sifted::Sifted;
use super::views::ViewMaker;
use super::warnings::{self, Warnings};
use super::{DesiredTable, Rows};
use crate::model::{Counts, FileReport, Table};
use crate::problem::Problem;

pub(super) struct Assembler<'a> {
    pub inputs: Inputs<'a>,
    /// Those of all the folder's tables, which no view may take.
    pub table_names: BTreeSet<String>,
    /// The files that are left out and belong to no table. Each table counts them.
    pub rejected_elsewhere: usize,
}

impl Assembler<'_> {
    pub(super) fn assemble(&self, Matched { name, files, shape }: Matched) -> Assembled {
        let mut assembled = Assembled::default();
        if let Some(mut shape) = shape {
            assembled.problems.append(&mut shape.notes);
            let mut warnings = warnings::across_files(&files, &shape.stored, self.inputs.settings);
            assembled.tables.push(self.table(
                &name,
                shape,
                &files,
                &mut assembled.problems,
                &mut warnings,
            ));
            let mut doubts = vec![Vec::new(); files.kept.len()];
            warnings.into_iter().for_each(|(at, doubt)| doubts[at].push(doubt));
            let in_table = files.kept.iter().zip(doubts);
            assembled.files.extend(in_table.map(|(source, own)| FileReport::in_table(source, own)));
        }
        assembled.files.extend(files.left_out);
        assembled.files.iter_mut().for_each(|file| file.table = Some(name.clone()));
        assembled
    }

    fn table(
        &self,
        name: &str,
        Shape { stored, schema, .. }: Shape,
        files: &Sifted,
        notices: &mut Vec<Problem>,
        warnings: &mut Warnings,
    ) -> DesiredTable {
        let Inputs { snapshot, settings, .. } = self.inputs;
        let existing = self.inputs.existing_table(name);
        let sources = files.kept.clone();
        let rejected_here = files.left_out.iter().filter(|file| file.is_left_out()).count();
        let counts = Counts {
            files: sources.len(),
            rows: sources.iter().map(|source| source.scan.rows).sum(),
            rejected_files: rejected_here + self.rejected_elsewhere,
        };
        let columns =
            describe(&schema, &sources, existing.filter(|_| stored.adopted_names), settings);
        let mut definition = Table::claimed(name, existing, &snapshot.location());
        definition.store_as_csv(stored.delimiter);
        definition.set_counts(counts);
        stored.store_in(&mut definition);
        set_columns(&mut definition, &columns);
        definition.storage.partition_keys = schema.partition_keys_of(&definition);
        let view_maker = ViewMaker {
            inputs: self.inputs,
            table: &definition,
            schema: &schema,
            sources: &sources,
        };
        DesiredTable {
            views: view_maker.views(&self.table_names, notices, warnings),
            location: location(name, &schema, &sources, self.inputs),
            rows: Rows::From { schema, sources },
            definition,
            columns,
            counts,
        }
    }
}
