//! Gives an SQL name to each column whose identity is not one. A heading keeps the name that it
//! first got, and a new heading takes the next free one.

use std::collections::HashSet;
use std::rc::Rc;

use crate::desired::select::{group, select};
use crate::desired::shared::{Findings, Inputs};
use crate::model::{FolderSnapshot, Source, StoredSchema, distinct_columns, distinct_headers};
use crate::naming::{
    SqlNames, SqlNamesByTable, column_id, column_ids, column_name, column_names, free_name,
    is_an_sql_name, next_free_name, normalise,
};
use crate::settings::Settings;

/// A table remembers no more names than this, besides those that its files have now.
const MOST_REMEMBERED: usize = 3_000;

/// The names that the folder's tables have stored.
pub(crate) fn stored_sql_names(snapshot: &FolderSnapshot) -> SqlNamesByTable {
    let tables = snapshot.own_tables();
    let all = tables.map(|table| (table.name.clone(), StoredSchema::inferred(table).sql_names));
    all.filter(|(_, names)| !names.is_empty()).collect()
}

/// The stored names, and one for each new heading in the files that have been read.
pub(crate) fn sql_names(
    snapshot: &FolderSnapshot,
    settings: &Settings,
    findings: &Findings,
) -> SqlNamesByTable {
    let mut all = stored_sql_names(snapshot);
    let parts = findings.verdicts.values().copied().flatten();
    let scans = parts.filter_map(|part| part.verdict.as_ref().ok());
    let headers = scans.map(|scan| &scan.header);
    if all.is_empty() && !distinct_columns(headers).any(needs_an_sql_name) {
        return all;
    }
    let inputs = Inputs { snapshot, settings, findings };
    for (table, group) in group(select(inputs), inputs).groups {
        let stored = inputs.existing_table(&table).map(StoredSchema::inferred);
        let mut sources = group.files.kept;
        // A table of format 3 has no record of its headings, but its files still give the same names.
        sources.sort_by_key(|source| {
            findings.last_results.get(&source.file.id).is_none_or(|last| !last.status.gives_rows())
        });
        all.insert(table, named(&sources, stored));
    }
    all.retain(|_, names| !names.is_empty());
    all
}

fn needs_an_sql_name((heading, id): (&String, &String)) -> bool {
    !is_an_sql_name(id) || !is_an_sql_name(&column_id(heading, 0))
}

fn named(sources: &[Rc<Source>], stored: Option<StoredSchema>) -> SqlNames {
    let mut namer = Namer::default();
    if let Some(stored) = stored {
        let present: HashSet<&String> =
            distinct_headers(sources).flat_map(|header| &header.names).collect();
        // A format-3 header may list `cost` for `Cost %`, so it says nothing of the heading `Cost`.
        stored.sql_names.0.iter().for_each(|(id, name)| namer.give(id, name.clone()));
        for id in stored.header.iter().filter(|id| stored.has_ids && present.contains(id)) {
            namer.give(id, id.clone());
        }
        namer.take_over_alike_keys(&stored);
    }
    let mut seen = HashSet::new();
    for source in sources.iter().filter(|source| seen.insert(source.scan.header.id())) {
        namer.name_columns_of(source);
    }
    namer.names.0.retain(|id, name| id != name);
    namer.names
}

/// The names that a table stores: those that it had, and those of the headings that it now shows.
/// What a rejected file took for headings may be someone's data.
pub(super) fn to_store(all: &SqlNames, had: Option<&SqlNames>, sources: &[Rc<Source>]) -> SqlNames {
    let mut names = all.clone();
    if names.is_empty() {
        return names;
    }
    let shown: HashSet<String> = distinct_headers(sources)
        .flat_map(|header| [header.names.to_vec(), column_ids(&header.headings.to_vec())].concat())
        .collect();
    let had = had.into_iter().filter(|had| had.0.len() <= MOST_REMEMBERED);
    names.0.retain(|id, _| shown.contains(id) || had.clone().any(|had| had.0.contains_key(id)));
    names
}

#[derive(Default)]
struct Namer {
    names: SqlNames,
    taken: HashSet<String>,
}

impl Namer {
    /// Does nothing if `id` has a name already.
    fn give(&mut self, id: &str, name: String) {
        if !self.names.0.contains_key(id) {
            self.taken.insert(name.clone());
            self.names.0.insert(id.to_owned(), name);
        }
    }

    /// Format 3 numbered the keys of records that had one SQL name, in an order that it stored.
    fn take_over_alike_keys(&mut self, stored: &StoredSchema) {
        for (name, keys) in &stored.alike_keys {
            if keys.iter().any(|key| column_id(key, 0) != *name) {
                for id in column_ids(keys) {
                    self.give(&id, free_name(name, |text| self.taken.contains(text)));
                }
            }
        }
    }

    fn name_columns_of(&mut self, source: &Source) {
        let headings = source.scan.header.headings.to_vec();
        let mut wanted = column_names(&headings);
        let letterless = (0..headings.len()).filter(|&at| normalise(&headings[at]).is_empty());
        // Keys have no places, so several with no letter from a to z are numbered among themselves.
        if source.has_keys() && letterless.clone().count() > 1 {
            for (count, at) in letterless.enumerate() {
                wanted[at] =
                    if count == 0 { "column".to_owned() } else { format!("column_{count}") };
            }
        }
        for (at, (id, name)) in column_ids(&headings).iter().zip(wanted).enumerate() {
            let renamed = &source.column_names()[at];
            // The settings can only rename a column by its SQL name if it has one.
            if renamed == id || *id != name {
                self.give_free(id, name, &headings[at], at);
            }
            self.give_free(renamed, column_name(renamed, at), renamed, at);
        }
    }

    fn give_free(&mut self, id: &str, wanted: String, heading: &str, position: usize) {
        let name = if self.taken.contains(&wanted) {
            next_free_name(heading, position, |text| self.taken.contains(text))
        } else {
            wanted
        };
        self.give(id, name);
    }
}
