//! The last stage: makes one table, its typed table and its views from the files that were matched.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::catalog_columns::{describe, set_columns};
use super::folder::{Assembled, DesiredTable, Rows, TypedTable};
use super::history::history;

use super::location::{Location, can_read_the_folder, mirror};
use super::receipts::receipts;
use super::typed_columns::Typer;
use super::{typed_table, views};
use crate::desired::across_files::{
    ask_about_headings, check_sums, doubts_across_files, note_on_missing_sums, odd_files, overlaps,
    overwrites, summaries,
};
use crate::desired::columns::{Matched, Shape};
use crate::desired::combine::unclear_batch;
use crate::desired::shared::{DescribedColumn, Inputs, Selection, Warnings};
use crate::input::Totals;
use crate::model::problems::folder::NAME_BLOCKED;
use crate::model::{Counts, FileColumn, FileReport, Origin, Receipt, Source, Table};
use crate::naming::MAX_NAME_BYTES;
use crate::output::{CopyFormat, HISTORY, LATEST, LATEST_TYPED, TYPED};
use crate::problem::Problem;
use crate::types::NameOrder;

pub(in crate::desired) struct Assembler<'a> {
    pub inputs: Inputs<'a>,
    /// Those of all the folder's tables, which no view or typed table may take.
    pub table_names: BTreeSet<String>,
    /// The files that are left out and belong to no table. Each table counts them.
    pub rejected_elsewhere: usize,
}

impl Assembler<'_> {
    pub(in crate::desired) fn assemble(
        &self,
        Matched { name, mut files, readable, shape, history: snapshots }: Matched,
    ) -> Assembled {
        let mut assembled = Assembled::default();
        let reworded = ask_about_headings(
            &mut files,
            &readable,
            self.inputs,
            &mut assembled.wanted.first_values,
        );
        if let Some(shape) = shape {
            let mut maker = TableMaker {
                assembler: self,
                name: &name,
                sources: &files.kept,
                counts: self.counts(&files),
                problems: shape.notes.clone(),
                warnings: doubts_across_files(&files, &shape.stored, self.inputs.settings),
            };
            let mut table = maker.table(&shape);
            if let Some(snapshots) = &snapshots
                && let Some(definition) = maker.claim(HISTORY, Table::is_typed_table)
            {
                table.history =
                    Some(history(definition, snapshots, &mut files.left_out, self.inputs));
            }
            let settings = self.inputs.settings;
            maker.warnings.extend(reworded);
            maker.warnings.extend(overwrites(&files.kept, self.inputs));
            maker.warnings.extend(unclear_batch(&files.kept, self.inputs));
            maker.warnings.extend(check_sums(&files.kept, &shape.schema, &mut table.columns));
            maker.problems.extend(note_on_missing_sums(&files.kept));
            maker.warnings.extend(odd_files(&files.kept, &shape.schema, &table.columns));
            let mut receipts = receipts(&files.kept, &shape.schema, &table.columns, settings.dates);
            let money = table
                .money(&Receipt::of_all(receipts.iter()))
                .map(|at| &shape.schema.columns[at].name);
            maker.warnings.extend(overlaps(
                &files.kept,
                money,
                self.inputs,
                &mut assembled.wanted.pairs,
            ));
            if settings.combine.upsert().is_none() && settings.read.totals != Totals::Keep {
                maker.warnings.extend(money.and_then(|column| summaries(&files.kept, column)));
            }
            let wanted = table.wanted_tally(settings);
            match wanted
                .as_ref()
                .and_then(|wanted| Some((wanted, self.inputs.findings.tallies.get(&wanted.id)?)))
            {
                Some((wanted, tally)) => {
                    wanted.narrow(&mut receipts, tally);
                    maker.warnings.extend(wanted.doubts(tally));
                }
                None => table.counts_every_version = settings.combine.upsert().is_some(),
            }
            assembled.wanted.tallies.extend(wanted);
            assembled.tables.push(table);
            assembled.problems = maker.problems;
            let mut doubts = vec![Vec::new(); files.kept.len()];
            maker.warnings.into_iter().for_each(|(at, doubt)| doubts[at].push(doubt));
            for ((source, doubts), receipt) in files.kept.iter().zip(doubts).zip(receipts) {
                let mut report =
                    FileReport { receipt: Some(receipt), ..FileReport::in_table(source, doubts) };
                for problem in &mut report.problems {
                    problem.rename_column(|id| shape.stored.sql_names.name_of(id).to_owned());
                }
                report.accept(&settings.checked);
                assembled.files.push(report);
            }
        }
        assembled.files.extend(files.left_out);
        assembled.files.iter_mut().for_each(|file| file.table = Some(name.clone()));
        assembled
    }

    fn counts(&self, files: &Selection) -> Counts {
        let rejected_here = files.left_out.iter().filter(|file| file.is_left_out()).count();
        Counts {
            files: files.kept.len(),
            rows: files.kept.iter().map(|source| source.scan.rows).sum(),
            rejected_files: rejected_here + self.rejected_elsewhere,
        }
    }
}

/// Gathers what is to be said of one table as it is made.
struct TableMaker<'a> {
    assembler: &'a Assembler<'a>,
    name: &'a str,
    sources: &'a [Rc<Source>],
    counts: Counts,
    problems: Vec<Problem>,
    warnings: Warnings,
}

impl TableMaker<'_> {
    fn table(&mut self, Shape { stored, schema, .. }: &Shape) -> DesiredTable {
        let inputs = self.assembler.inputs;
        let Inputs { snapshot, settings, .. } = inputs;
        let earlier_types =
            snapshot.table(&format!("{}{TYPED}", self.name)).filter(|table| table.has_types());
        let typer = Typer::new(inputs, earlier_types, self.sources);
        let order = settings.read.typing.ordering.as_ref().and_then(|name| schema.place_of(name));
        let latest_by = order.map(|at| {
            (at, typer.order_of(&schema.columns[at], &mut self.problems, &mut self.warnings))
        });
        let goes_by_name =
            order.is_some_and(|at| schema.columns[at].origin == Origin::Added(FileColumn::File));
        let paths = self.sources.iter().map(|source| source.file.full_path());
        let name_order = goes_by_name.then(|| NameOrder::new(paths, settings.dates));
        let format =
            Rc::new(CopyFormat { schema: schema.clone(), types: None, latest_by, name_order });

        let columns = describe(schema, self.sources, settings);
        let mut definition =
            Table::claimed(self.name, inputs.existing_table(self.name), &snapshot.location());
        definition.set_counts(self.counts);
        stored.store_in(&mut definition);
        set_columns(&mut definition, &columns);
        definition.storage.partition_keys = schema.partition_keys_of(&definition);
        let location = if can_read_the_folder(schema, stored.delimiter, self.sources, inputs) {
            definition.store_as_csv(stored.delimiter);
            Location::Folder
        } else {
            definition.store_as_parquet();
            mirror(&[self.name], &format, self.sources, inputs)
        };

        let typed = self.typed_table(&definition, &format, &columns, &typer);
        if let Some(upsert) = settings.combine.upsert() {
            self.problems.extend(views::problems(upsert, &definition, schema));
        }
        let mut views = Vec::from_iter(self.latest_view(LATEST, &definition, &format));
        if let Some(TypedTable { definition, format: Some(format), .. }) = &typed {
            views.extend(self.latest_view(LATEST_TYPED, definition, format));
        }
        let rows = Rows::From { format, sources: self.sources.to_vec() };
        DesiredTable {
            definition,
            location,
            typed,
            history: None,
            views,
            columns,
            counts: self.counts,
            rows,
            counts_every_version: false,
        }
    }

    fn typed_table(
        &mut self,
        table: &Table,
        text: &CopyFormat,
        described: &[DescribedColumn],
        typer: &Typer,
    ) -> Option<TypedTable> {
        let inputs = self.assembler.inputs;
        if !inputs.settings.read.typing.is_wanted() {
            return None;
        }
        let mut definition = self.claim(TYPED, Table::is_typed_table)?;
        let columns = text.schema.columns.iter().zip(described);
        let types: Vec<_> = columns
            .map(|(column, described)| {
                typer.type_of(column, described.content, &mut self.problems, &mut self.warnings)
            })
            .collect();
        let epoch = typed_table::define(&mut definition, table, &types);
        definition.set_counts(self.counts);
        definition.storage.partition_keys = text.schema.partition_keys_of(&definition);
        let format = Rc::new(CopyFormat {
            schema: text.schema.clone(),
            types: Some(types),
            latest_by: text.latest_by.clone(),
            name_order: text.name_order.clone(),
        });
        let location = mirror(&[&definition.name, &epoch], &format, self.sources, inputs);
        Some(TypedTable { definition, location, format: Some(format) })
    }

    fn latest_view(&mut self, suffix: &str, over: &Table, format: &CopyFormat) -> Option<Table> {
        let Inputs { snapshot, settings, .. } = self.assembler.inputs;
        let latest =
            views::latest(settings.combine.upsert()?, format, settings.read.typing.mark())?;
        let view = self.claim(suffix, Table::is_view)?;
        Some(latest.define(view, over, &snapshot.folder.department().database()))
    }

    /// The entry whose name ends in `suffix`, as it is if it `is_alike`, and otherwise new. `None` if
    /// the folder cannot have that name.
    fn claim(&mut self, suffix: &str, is_alike: fn(&Table) -> bool) -> Option<Table> {
        let Assembler { inputs, table_names, .. } = self.assembler;
        let name = format!("{}{suffix}", self.name);
        if name.len() > MAX_NAME_BYTES
            || table_names.contains(&name)
            || inputs.check_available(&name).is_err()
        {
            self.problems.push(NAME_BLOCKED.with("name", name));
            return None;
        }
        let existing = inputs.snapshot.table(&name).filter(|table| is_alike(table));
        Some(Table::claimed(&name, existing, &inputs.snapshot.location()))
    }
}
