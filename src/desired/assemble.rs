//! The last stage: makes one table and its views from the files that were shared out to it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::catalog_columns::{describe, set_columns};
use super::findings::Inputs;
use super::group::Group;
use super::location::location;
use super::match_schema::{MatchedHeader, match_schema};
use super::sifted::Sifted;
use super::views::ViewMaker;
use super::warnings::{self, Warnings};
use super::{DesiredTable, Rows, alike_keys, mask};
use crate::model::problems::folder::{MASKED_TOO, STILL_MASKED};
use crate::model::{Counts, FileReport, Source, StoredSchema, Table};
use crate::output::OutputSchema;
use crate::problem::Problem;
use crate::settings::SettingsError;

pub(super) struct Assembler<'a> {
    pub inputs: Inputs<'a>,
    /// Those of all the folder's tables, which no view may take.
    pub table_names: BTreeSet<String>,
    /// The files that are left out and belong to no table. Each table counts them.
    pub rejected_elsewhere: usize,
}

pub(super) struct Assembled {
    /// `None` if no file has ever been readable.
    pub table: Option<DesiredTable>,
    pub files: Vec<FileReport>,
    pub notices: Vec<Problem>,
}

impl Assembler<'_> {
    pub(super) fn assemble(&self, name: &str, group: Group) -> Result<Assembled, SettingsError> {
        let existing = self.existing(name);
        let inferred = existing.map(StoredSchema::inferred);
        if let Some(earlier) = inferred.clone().or_else(|| self.headerless_schema()) {
            mask::check_still_found(&earlier, &group.files, self.inputs.settings)?;
        }
        let alike = alike_keys::find(
            &group.files,
            inferred.iter().flat_map(|stored| stored.alike_keys.clone()).collect(),
        );
        let aligned = alike_keys::align(group.files, &alike, &self.inputs.settings.read.rename);
        let (header, sifted) = match_schema(aligned, inferred.as_ref(), self.inputs.settings);
        let (mut table, mut files, mut notices) = (None, Vec::<FileReport>::new(), Vec::new());
        if let Some(header) = header {
            let stored = StoredSchema {
                alike_keys: alike,
                ..self.schema_to_store(header, group.label, &sifted, existing)?
            };
            let mut warnings = warnings::across_files(&sifted, &stored, self.inputs.settings);
            table = Some(self.table(name, &stored, &sifted, &mut notices, &mut warnings));
            let mut doubts = vec![Vec::new(); sifted.kept.len()];
            warnings.into_iter().for_each(|(at, doubt)| doubts[at].push(doubt));
            files.extend(
                sifted
                    .kept
                    .iter()
                    .zip(doubts)
                    .map(|(source, own)| FileReport::in_table(source, own)),
            );
        }
        files.extend(sifted.left_out);
        files.iter_mut().for_each(|file| file.table = Some(name.to_owned()));
        Ok(Assembled { table, files, notices })
    }

    fn existing(&self, name: &str) -> Option<&Table> {
        self.inputs.snapshot.table(name).filter(|table| !table.is_view())
    }

    fn headerless_schema(&self) -> Option<StoredSchema> {
        self.inputs
            .snapshot
            .own_tables()
            .filter_map(StoredSchema::of)
            .find(|schema| schema.headerless)
    }

    fn schema_to_store(
        &self,
        header: MatchedHeader,
        label: Option<String>,
        files: &Sifted,
        existing: Option<&Table>,
    ) -> Result<StoredSchema, SettingsError> {
        let sources = &files.kept;
        let MatchedHeader { names: header, extension, delimiter } = header;
        let (stored, settings) = (existing.and_then(StoredSchema::of), self.inputs.settings);
        // When `split` goes, the same files come to a new table, and lose their names too if they
        // have no header.
        let earlier = stored.clone().or_else(|| self.headerless_schema());
        let masked = mask::for_table(&header, files, earlier.as_ref(), settings)?;
        let adopted_names = match (&stored, existing) {
            (Some(stored), _) => stored.adopted_names && stored.header == header,
            (None, Some(table)) => {
                sources.first().is_none_or(|oldest| may_keep_names(table, &header, oldest))
            }
            (None, None) => false,
        };
        // While nothing is readable the header is still the one that the earlier settings named.
        let (headerless, naming) = match stored.filter(|_| sources.is_empty()) {
            Some(stored) => (stored.headerless, stored.naming),
            None => (settings.read.is_headerless(), settings.read.naming_digest()),
        };
        Ok(StoredSchema {
            header,
            extension,
            delimiter,
            hashed: if settings.lacks_a_mask_key() {
                BTreeSet::new()
            } else {
                settings.hashed.clone()
            },
            masked,
            headerless,
            naming,
            label,
            adopted_names,
            emptied_by: warnings::emptied_by(files, existing, settings),
            alike_keys: BTreeMap::new(),
        })
    }

    fn table(
        &self,
        name: &str,
        stored: &StoredSchema,
        files: &Sifted,
        notices: &mut Vec<Problem>,
        warnings: &mut Warnings,
    ) -> DesiredTable {
        let existing = self.existing(name);
        let Inputs { snapshot, settings, .. } = self.inputs;
        let holders = mask::holders(&files.kept, &stored.masked, settings);
        let masked = stored.masked.iter().chain(holders.keys()).cloned().collect();
        let schema = Rc::new(OutputSchema::new(
            &stored.header,
            stored.delimiter,
            &masked,
            settings,
            &snapshot.bucket,
        ));
        let sources = files.kept.clone();
        let rejected_here = files.left_out.iter().filter(|file| file.is_left_out()).count();
        let counts = Counts {
            files: sources.len(),
            rows: sources.iter().map(|source| source.scan.rows).sum(),
            rejected_files: rejected_here + self.rejected_elsewhere,
        };
        for name in schema.masked_names() {
            if let Some(field) = holders.get(name) {
                notices.push(MASKED_TOO.in_column(name).with("field", field));
            } else if settings.column(name).is_none_or(|column| column.personal.is_none()) {
                notices.push(STILL_MASKED.in_column(name));
            }
        }
        let columns =
            describe(&schema, &sources, existing.filter(|_| stored.adopted_names), settings);
        let mut definition = Table::claimed(name, existing, &snapshot.location());
        definition.store_as_csv(stored.delimiter);
        definition.set_counts(counts);
        stored.store_in(&mut definition);
        set_columns(&mut definition, &columns);
        definition.storage.partition_keys =
            definition.columns[columns.len() - schema.partition_keys..].to_vec();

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

/// Whether a table of the Python function's can keep the names that analysts' queries already use.
fn may_keep_names(table: &Table, header: &[String], oldest: &Source) -> bool {
    let names = table.column_names();
    let is_any_misplaced =
        header.iter().zip(&names).any(|(own, name)| own != name && header.contains(name));
    oldest.scan.header_line == 1
        && names.len() == header.len()
        && names != header
        && !is_any_misplaced
}
