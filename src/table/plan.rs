//! The writes that would make the mirror and the catalog match a design.

use std::collections::{BTreeMap, BTreeSet};

use super::design::{Design, Home};
use super::layout::Layout;
use super::mirror::{Copy, Filling, Generation, contents, upload_id, upload_id_of};
use super::select::uploads;
use super::{Observed, Table};
use crate::naming::Object;

/// How long a prefix that its table has left is kept for queries that are still running.
const GRACE_SECONDS: i64 = 30 * 60;

#[derive(Debug)]
pub(crate) struct CopyWrite {
    pub key: String,
    /// The ETag that is being replaced.
    pub replaces: Option<String>,
    pub copy: Copy,
}

#[derive(Debug)]
pub(crate) enum TableWrite {
    Create(Table),
    Update { before: Box<Table>, after: Table },
    Delete(Table),
}

impl TableWrite {
    pub(crate) fn table(&self) -> &Table {
        match self {
            Self::Create(table) | Self::Update { after: table, .. } | Self::Delete(table) => table,
        }
    }

    /// What the write changes, without naming a column: a missing header would make that a cell value.
    pub(crate) fn summary(&self) -> String {
        match self {
            Self::Create(table) => format!("it has {} columns", table.columns.len()),
            Self::Delete(_) => "no file or setting calls for it any more".to_owned(),
            Self::Update { before, after } if before.column_names() != after.column_names() => {
                "its columns changed".to_owned()
            }
            Self::Update { before, after } if before.location != after.location => {
                format!("it now reads {}", after.location)
            }
            Self::Update { .. } => "its files or details changed".to_owned(),
        }
    }

    /// Whether acting on a stale listing would lose something that a later pass could not bring back.
    pub(crate) fn is_risky(&self) -> bool {
        match self {
            Self::Create(_) => false,
            Self::Delete(_) => true,
            Self::Update { before, after } => {
                let (before, after) = (Layout::evident(before), Layout::evident(after));
                before.header != after.header || !before.masked.is_subset(&after.masked)
            }
        }
    }
}

/// In the order in which they are to be done.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// What does not belong in a prefix that a table reads. It goes first, or a renamed file's rows would show twice.
    pub strays: Vec<Object>,
    /// Before the tables, which must never point at a mirror that is still filling.
    pub copies: Vec<CopyWrite>,
    pub tables: Vec<TableWrite>,
    /// What no table needs once the tables are written.
    pub leftovers: Vec<Object>,
    /// Since when each prefix that is being kept has had no table.
    pub retired: BTreeMap<String, i64>,
    /// Copies that are there but could not be vouched for. Once their fingerprints are known, plan again.
    pub unknown: Vec<Object>,
}

impl Plan {
    pub(crate) fn is_empty(&self) -> bool {
        self.copies.is_empty()
            && self.strays.is_empty()
            && self.tables.is_empty()
            && self.leftovers.is_empty()
    }
}

pub(crate) fn plan<'a>(
    observed: &Observed,
    design: &Design,
    fingerprint: impl Fn(&Object) -> Option<&'a str>,
    retired: &BTreeMap<String, i64>,
    now: i64,
) -> Plan {
    let mut generations: BTreeMap<Generation, BTreeMap<&str, &Object>> = BTreeMap::new();
    for (generation, name, object) in contents(observed) {
        generations.entry(generation).or_default().insert(name, object);
    }
    let mut plan = Plan::default();
    let mut wanted = Vec::new();
    let mut lineages = Vec::new();
    for table in &design.tables {
        let mut definition = table.definition.clone();
        definition.location = match &table.home {
            Home::Folder => observed.location(),
            Home::Mirror(lineage, copies) => {
                let current = Generation::of(&definition, observed)
                    .filter(|current| current.lineage() == *lineage);
                let generation = current.unwrap_or_else(|| lineage.generation_after(&definition));
                let prefix = generation.prefix(observed);
                plan.fill(
                    &prefix,
                    copies,
                    generations.remove(&generation).unwrap_or_default(),
                    &fingerprint,
                );
                lineages.push(lineage);
                format!("{}{prefix}", observed.bucket)
            }
        };
        wanted.push(definition);
        wanted.extend(table.views.iter().cloned());
    }
    plan.write_tables(observed, wanted);

    let uploads: BTreeSet<String> = match generations.is_empty() {
        true => BTreeSet::new(),
        false => uploads(observed).into_iter().map(|(path, _)| upload_id(path)).collect(),
    };
    let has_masks =
        design.tables.iter().flat_map(|table| &table.columns).any(|column| column.masked);
    for (generation, objects) in generations {
        let since = retired.get(generation.name()).map_or(now, |&since| since.min(now));
        let may_be_unmasked =
            has_masks && !lineages.iter().any(|own| own.has_the_masks_of(&generation.lineage()));
        let expired = now.saturating_sub(since) >= GRACE_SECONDS || may_be_unmasked;
        for (name, object) in objects {
            if expired || !uploads.contains(upload_id_of(name)) {
                plan.leftovers.push(object.clone());
            } else {
                plan.retired.insert(generation.name().to_owned(), since);
            }
        }
    }
    plan
}

impl Plan {
    fn fill<'a>(
        &mut self,
        prefix: &str,
        copies: &[Copy],
        mut present: BTreeMap<&str, &Object>,
        fingerprint: &impl Fn(&Object) -> Option<&'a str>,
    ) {
        let placeholder = [Copy::placeholder()];
        for copy in if copies.is_empty() { &placeholder } else { copies } {
            let there = present.remove(copy.name.as_str());
            match there.map(|object| (object, fingerprint(object))) {
                Some(_) if matches!(copy.filling, Filling::Kept | Filling::Nothing) => continue,
                Some((object, Some(found))) if found == copy.fingerprint && !object.archived => {
                    continue;
                }
                Some((object, None)) => self.unknown.push(object.clone()),
                _ => {}
            }
            let replaces = there.map(|object| object.etag.clone());
            self.copies.push(CopyWrite {
                key: format!("{prefix}{}", copy.name),
                replaces,
                copy: copy.clone(),
            });
        }
        self.strays.extend(
            present
                .into_iter()
                .filter(|(name, _)| !Copy::is_placeholder(name))
                .map(|(_, o)| o.clone()),
        );
    }

    fn write_tables(&mut self, observed: &Observed, wanted: Vec<Table>) {
        let mut unwanted: BTreeMap<&str, &Table> =
            observed.own_tables().map(|table| (table.name.as_str(), table)).collect();
        for table in wanted {
            match unwanted.remove(table.name.as_str()) {
                Some(before) if before.is_view() != table.is_view() => {
                    self.tables
                        .extend([TableWrite::Delete(before.clone()), TableWrite::Create(table)]);
                }
                Some(before) if *before == table => {}
                Some(before) => self
                    .tables
                    .push(TableWrite::Update { before: Box::new(before.clone()), after: table }),
                None => self.tables.push(TableWrite::Create(table)),
            }
        }
        // In reverse, so that views go before their tables.
        self.tables.extend(unwanted.into_values().rev().cloned().map(TableWrite::Delete));
    }
}
