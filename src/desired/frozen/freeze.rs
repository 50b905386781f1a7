//! What a folder should be while its settings have a mistake: each table keeps its definition and
//! the files that it had. Nothing is rewritten, so nothing can be unmasked or read with the wrong
//! settings.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::desired::shared::{DescribedColumn, Findings, Inputs};
use crate::desired::tables::{
    Assembled, DesiredTable, Location, MirrorFile, Rows, TypedTable, copies,
};
use crate::input::{
    Content, Format, Header, OptIns, Part, PartVerdict, ReadPlan, Scan, SharedHeader,
};
use crate::model::problems::doubts::EARLIER_VERSION_KEPT;
use crate::model::problems::folder::TABLE_FROZEN;
use crate::model::problems::left_out::{AWAITS_MENDING, MISNAMED_SETTINGS};
use crate::model::{
    CatalogColumn, Counts, FilePart, FileReport, FolderSnapshot, LastResult, Lineage, Source,
    Status, StoredSchema, Table, file_id_of, upload_id, upload_id_of,
};
use crate::naming::is_hidden;
use crate::output::{CopyFormat, HISTORY, LATEST, LATEST_TYPED, OutputSchema, TYPED};
use crate::problem::Problem;
use crate::settings::{Settings, SettingsError, SettingsFile};

struct Freezer<'a> {
    snapshot: &'a FolderSnapshot,
    findings: &'a Findings<'a>,
    /// By upload id.
    uploads: BTreeMap<String, FilePart>,
    /// When the settings file with the mistake was uploaded.
    broken_at: Option<i64>,
    /// The files that the tables still have, by their ids.
    results: BTreeMap<String, LastResult>,
    /// The rows that the tables still have, by upload id.
    rows: BTreeMap<String, u64>,
}

/// `problems` say why it is frozen.
pub(in crate::desired) fn frozen_folder(
    inputs: Inputs,
    mut problems: Vec<Problem>,
    mistakes: &[SettingsError],
) -> Assembled {
    let Inputs { snapshot, findings, .. } = inputs;
    let uploads = snapshot.uploads().into_iter();
    let uploads: BTreeMap<_, _> = uploads
        .map(|(path, object)| (upload_id(path), FilePart::new(object, path, Part::default())))
        .collect();
    let mut results = findings.last_results.clone();
    results
        .retain(|id, result| result.status.gives_rows() && uploads.contains_key(upload_id_of(id)));
    let broken_files = mistakes.iter().filter_map(|mistake| snapshot.object_with(mistake));
    let broken_at = broken_files.map(|object| object.modified).min();
    let mut freezer =
        Freezer { snapshot, findings, uploads, broken_at, results, rows: BTreeMap::new() };

    let mut tables: Vec<DesiredTable> =
        snapshot.own_tables().filter_map(|table| freezer.table(table)).collect();
    for table in &mut tables {
        // So that an analyst can see that something is missing.
        let rejected_files = freezer.uploads.len() - freezer.rows.len();
        table.set_counts(Counts { rejected_files, ..table.counts });
    }
    problems.extend((!tables.is_empty()).then_some(TABLE_FROZEN.problem()));
    let files = freezer.uploads.iter().map(|(id, file)| freezer.report(id, file)).collect();
    Assembled { tables, files, problems, results: freezer.results, ..Assembled::default() }
}

impl Freezer<'_> {
    /// `None` once the table's last file has gone.
    fn table(&mut self, table: &Table) -> Option<DesiredTable> {
        let mut definition = Table::claimed(&table.name, Some(table), &self.snapshot.location());
        let (lineage, copies) = self.copies_it_has(table).unwrap_or_else(|| {
            definition.store_as_parquet();
            self.copies_of_what_it_read(table)
        });
        // A mask goes with its table, and the broken settings may be what makes the files count.
        let guards_a_mask =
            !self.uploads.is_empty() && table.columns.iter().any(CatalogColumn::is_masked);
        if copies.is_empty()
            && self.results.is_empty()
            && !guards_a_mask
            && !self.uploads.values().any(is_plain_upload)
        {
            return None;
        }
        let mut total = Some(0);
        for copy in &copies {
            let rows = self.results.get(&file_id_of(&copy.name)).map(|result| result.rows);
            *self.rows.entry(upload_id_of(&copy.name).to_owned()).or_default() += rows.unwrap_or(0);
            total = total.zip(rows).map(|(total, rows)| total + rows);
        }
        let counts = Counts {
            files: copies.len(),
            rows: total.or(table.rows()).unwrap_or(0),
            rejected_files: 0,
        };
        Some(self.unchanged(definition, counts, Location::Mirror(lineage, copies)))
    }

    /// Less those of deleted uploads. `None` for a table that reads its folder.
    fn copies_it_has(&self, table: &Table) -> Option<(Lineage, Vec<MirrorFile>)> {
        let generation = self.snapshot.generation_of(table)?;
        let names = self
            .snapshot
            .copies()
            .filter(|(holder, ..)| *holder == generation)
            .map(|(_, name, _)| name);
        let kept = names.filter(|name| self.uploads.contains_key(upload_id_of(name)));
        Some((generation.lineage(), kept.map(MirrorFile::kept).collect()))
    }

    fn copies_of_what_it_read(&mut self, table: &Table) -> (Lineage, Vec<MirrorFile>) {
        let stored = StoredSchema::inferred(table);
        let schema =
            OutputSchema::new(&stored, Some(table), &BTreeSet::new(), &Settings::default(), "");
        let format = Rc::new(CopyFormat {
            schema: Rc::new(schema),
            types: None,
            latest_by: None,
            name_order: None,
        });
        let lineage = Lineage::new(&(&table.name, &stored.header, "frozen"), &[]);
        (lineage, copies(&format, &self.files_it_read(&stored)))
    }

    fn unchanged(&self, definition: Table, counts: Counts, location: Location) -> DesiredTable {
        let made_from_it = self.snapshot.own_tables_and_views().filter(|other| {
            [TYPED, LATEST, LATEST_TYPED, HISTORY]
                .contains(&other.name.strip_prefix(&definition.name).unwrap_or_default())
        });
        let [typed, history] = [TYPED, HISTORY].map(|suffix| {
            let typed = made_from_it
                .clone()
                .find(|other| other.is_typed_table() && other.name.ends_with(suffix))?;
            let (lineage, copies) = self.copies_it_has(typed)?;
            Some(TypedTable {
                definition: typed.clone(),
                location: Location::Mirror(lineage, copies),
                format: None,
            })
        });
        let columns = definition.columns.iter().map(|column| DescribedColumn {
            name: column.name.clone(),
            heading: column.comment.clone(),
            description: None,
            mask: column.mask(),
            content: Content::Text,
        });
        DesiredTable {
            views: made_from_it.filter(|other| other.is_view()).cloned().collect(),
            columns: columns.collect(),
            definition,
            typed,
            history,
            counts,
            rows: Rows::Frozen,
            counts_every_version: false,
            location,
        }
    }

    /// For a table that still reads its folder: the files that were in it, or that were there
    /// before the mistake and fit.
    fn files_it_read(&mut self, schema: &StoredSchema) -> Vec<Rc<Source>> {
        let plan = Rc::new(ReadPlan::as_athena_reads(schema.delimiter));
        let header =
            SharedHeader::new(Header { names: schema.header.clone().into(), ..Header::default() });
        // Times are whole seconds, so a tie goes to the record if there is one.
        let has_no_record = self.findings.last_results.is_empty();
        let cutoff = self.broken_at.unwrap_or(i64::MIN).saturating_add(i64::from(has_no_record));
        let mut sources = Vec::new();
        for file in self.uploads.values().filter(|file| !file.object.archived) {
            let verdicts = self.findings.verdicts.get(file.object.key.as_str()).copied();
            if verdicts.unwrap_or_default().iter().any(PartVerdict::is_out_of_reach) {
                continue;
            }
            let before = self.results.get(&file.id);
            if !before
                .is_some_and(|before| before.is_about(file) && before.status == Status::Accepted)
            {
                let scan = if file.object.modified < cutoff {
                    scan_that_fits(file, schema, self.findings)
                } else {
                    None
                };
                let Some(scan) = scan else { continue };
                self.results
                    .insert(file.id.clone(), LastResult::new(file, Status::Accepted, scan.rows));
            }
            let scan = Rc::new(Scan::of_plain_text(
                header.clone(),
                schema.delimiter,
                self.results[&file.id].rows,
            ));
            sources.push(Rc::new(Source {
                file: file.clone(),
                format: Format::csv(),
                scan,
                groups: Vec::new(),
                position: 0,
                plan: plan.clone(),
            }));
        }
        sources
    }

    fn report(&self, id: &str, file: &FilePart) -> FileReport {
        let Some(&rows) = self.rows.get(id) else {
            let misnamed = SettingsFile::nearly_named(&file.path)
                .map(|meant| MISNAMED_SETTINGS.with("meant", meant.name()));
            return FileReport::unread(file.clone(), misnamed.unwrap_or(AWAITS_MENDING.problem()));
        };
        let first_copy =
            self.results.range(id.to_owned()..).next().filter(|(copy, _)| upload_id_of(copy) == id);
        let before = first_copy.map(|(_, result)| result);
        let mut report = FileReport::new(
            file.clone(),
            before.map_or(Status::Accepted, |before| before.status),
            rows,
        );
        if before.is_some_and(|before| !before.is_about(file)) {
            report.problems.push(EARLIER_VERSION_KEPT.problem());
        }
        report
    }
}

fn is_plain_upload(file: &FilePart) -> bool {
    !is_hidden(&file.path)
        && !file.path.contains('/')
        && Format::of(&file.path, &OptIns::default()).is_ok()
}

/// The file's scan, if the table reads it correctly as it is.
fn scan_that_fits<'a>(
    file: &FilePart,
    schema: &StoredSchema,
    findings: &Findings<'a>,
) -> Option<&'a Scan> {
    let format = Format::of(&file.path, &OptIns::default()).ok()?;
    let scan = findings.verdicts.get(file.object.key.as_str())?.first()?.verdict.as_ref().ok()?;
    let same_extension = schema.extension.as_ref().is_none_or(|name| format.ending.ends_with(name));
    let alike =
        same_extension && scan.delimiter == schema.delimiter && scan.header.fits(&schema.header);
    (alike && !scan.needs_rewriting()).then_some(scan)
}
