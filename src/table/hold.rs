//! The design while the settings have a mistake: each table keeps its definition and the files that it had.
//! Nothing is rewritten, so nothing can be unmasked or read with the wrong settings.

use std::collections::{BTreeMap, BTreeSet};

use super::definition::{ColumnDesign, Counts, Table};
use super::design::{Design, Home, TableDesign};
use super::layout::Layout;
use super::mirror::{Copy, Generation, Lineage, contents, upload_id, upload_id_of};
use super::outcome::{Notice, Outcome, Reason, Standing, Status};
use super::select::uploads;
use super::views::{LATEST, TYPED};
use super::{Known, Observed};
use crate::file::{Kind, Part, Scan, Weight};
use crate::naming::{Object, is_hidden};

/// The uploads by their ids.
type Uploads<'a> = BTreeMap<String, (&'a str, &'a Object)>;

pub(super) fn design(observed: &Observed, causes: Vec<Notice>, known: &Known) -> Design {
    let uploads: Uploads = uploads(observed)
        .into_iter()
        .map(|(path, object)| (upload_id(path), (path, object)))
        .collect();
    let mut design = Design::default();
    let still_there = |id: &str| uploads.contains_key(upload_id_of(id));
    let had = known
        .standings
        .iter()
        .filter(|(id, standing)| standing.status.gives_rows() && still_there(id));
    design.standings = had.map(|(id, standing)| (id.clone(), standing.clone())).collect();

    let broken_at = causes
        .iter()
        .filter_map(|cause| observed.object(cause.settings_file()?.name()))
        .map(|object| object.modified)
        .min();
    let has_plain_file = uploads.values().any(|(path, _)| {
        !is_hidden(path) && !path.contains('/') && Kind::of(path, &BTreeSet::new()).is_ok()
    });
    let mut rows_by_upload: BTreeMap<String, u64> = BTreeMap::new();
    for table in observed.own_tables().filter(|table| !table.is_view()) {
        let layout = Layout::evident(table);
        let (lineage, copies) = match Generation::of(table, observed) {
            Some(generation) => {
                let kept = contents(observed)
                    .filter(|(own, name, _)| *own == generation && still_there(name));
                (generation.lineage(), kept.map(|(_, name, _)| Copy::kept(name)).collect())
            }
            None => {
                let copies =
                    files_it_had(&layout, &uploads, broken_at, known, &mut design.standings);
                (Lineage::new(&(&table.name, &layout.header, layout.delimiter), &[]), copies)
            }
        };
        if !has_plain_file && copies.is_empty() && design.standings.is_empty() {
            continue;
        }
        let rows = |copy: &Copy| design.standings.get(&copy.name).map(|standing| standing.rows);
        for copy in &copies {
            *rows_by_upload.entry(upload_id_of(&copy.name).to_owned()).or_default() +=
                rows(copy).unwrap_or(0);
        }
        let total = copies.iter().map(rows).sum::<Option<u64>>().or(table.rows()).unwrap_or(0);
        design.tables.push(keep(table, observed, total, lineage, copies));
    }

    for (id, (path, object)) in &uploads {
        let outcome = Outcome::new(object, path, &Part::default());
        design.files.push(match rows_by_upload.get(id) {
            Some(&rows) => {
                let before = design.standings.range(id.clone()..).next().filter(|(copy, _)| upload_id_of(copy) == id);
                let overwritten = before.is_some_and(|(_, before)| before.version != outcome.standing().version);
                let note = "The table has an earlier version of it. This one waits until the settings are mended.";
                let status = before.map_or(Status::Accepted, |(_, before)| before.status);
                Outcome { status, rows, notes: overwritten.then(|| note.to_owned()).into_iter().collect(), ..outcome }
            }
            None => outcome.left_out([Reason::Waiting]),
        });
    }
    for table in &mut design.tables {
        // So that an analyst can see that something is missing.
        table.counts.rejected_files = uploads.len() - rows_by_upload.len();
        table.definition.set_counts(table.counts);
    }
    design.notices = causes;
    design.notices.extend((!design.tables.is_empty()).then_some(Notice::Held));
    design
}

/// For a table that still reads its folder: the files that were in it, or that were there before the mistake and fit.
fn files_it_had(
    layout: &Layout,
    uploads: &Uploads,
    broken_at: Option<i64>,
    known: &Known,
    standings: &mut BTreeMap<String, Standing>,
) -> Vec<Copy> {
    // Times are whole seconds, so a tie goes to the record if there is one.
    let cutoff =
        broken_at.unwrap_or(i64::MIN).saturating_add(i64::from(known.standings.is_empty()));
    let mut copies = Vec::new();
    for &(path, object) in uploads.values().filter(|(_, object)| !object.archived) {
        let outcome = Outcome::new(object, path, &Part::default());
        let version = outcome.standing().version;
        let was_in =
            |before: &Standing| before.version == version && before.status == Status::Accepted;
        if !standings.get(&outcome.id).is_some_and(was_in) {
            let scan =
                scan_that_fits(path, object, layout, known).filter(|_| object.modified < cutoff);
            let Some(scan) = scan else { continue };
            standings.insert(
                outcome.id.clone(),
                Standing { version, status: Status::Accepted, rows: scan.rows },
            );
        }
        copies.push(Copy::verbatim(&outcome.id, object));
    }
    copies
}

/// The file's scan, if the table reads it correctly as it is.
fn scan_that_fits<'a>(
    path: &str,
    object: &Object,
    layout: &Layout,
    known: &Known<'a>,
) -> Option<&'a Scan> {
    let kind = Kind::of(path, &BTreeSet::new()).ok()?;
    let scan = known.verdicts.get(object.key.as_str())?.first()?.verdict.as_ref().ok()?;
    let alike =
        layout.extension.is_none_or(|own| own == kind) && scan.delimiter == layout.delimiter;
    (alike && scan.header.fits(&layout.header) && !scan.has(Weight::Repair)).then_some(scan)
}

fn keep(
    table: &Table,
    observed: &Observed,
    rows: u64,
    lineage: Lineage,
    copies: Vec<Copy>,
) -> TableDesign {
    let counts = Counts { files: copies.len(), rows, rejected_files: 0 };

    let is_its_view = |view: &&Table| {
        view.is_view()
            && [TYPED, LATEST].contains(&view.name.strip_prefix(&table.name).unwrap_or_default())
    };
    let column = |column: &super::Column| ColumnDesign {
        name: column.name.clone(),
        heading: column.comment.clone(),
        description: None,
        masked: column.is_masked(),
    };
    TableDesign {
        definition: Table::claimed(&table.name, Some(table), &observed.location()),
        views: observed.own_tables().filter(is_its_view).cloned().collect(),
        columns: table.columns.iter().map(column).collect(),
        counts,
        header_from: None,
        rows: None,
        home: Home::Mirror(lineage, copies),
    }
}
