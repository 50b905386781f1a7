//! While a file that was in a table waits for a marker again, the table keeps the copy that it had.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::Inputs;
use super::{CopySource, DesiredFolder, DesiredTable, Location, MirrorFile, frozen};
use crate::model::problems::folder::{HELD_FOR_MARKER, ROWS_WITHHELD};
use crate::model::problems::left_out::AWAITS_OTHER_FILE;
use crate::model::{Counts, file_id_of, upload_id_of};

pub(super) fn keep_overwritten(desired: &mut DesiredFolder, inputs: Inputs) {
    let waiting = desired.files.iter().filter(|file| file.awaits_a_marker());
    let waiting: BTreeMap<String, String> =
        waiting.map(|file| (upload_id_of(&file.file.id).to_owned(), file.name.clone())).collect();
    if waiting.is_empty() {
        return;
    }
    for held in frozen::folder(inputs.snapshot, Vec::new(), &[], inputs.findings).tables {
        let Some(at) =
            desired.tables.iter().position(|table| table.definition.name == held.definition.name)
        else {
            continue;
        };
        let (Location::Mirror(old, had), Location::Mirror(new, _)) =
            (&held.location, &desired.tables[at].location)
        else {
            continue;
        };
        let overwritten: Vec<&MirrorFile> =
            had.iter().filter(|copy| waiting.contains_key(upload_id_of(&copy.name))).collect();
        // A new mask does not wait.
        let Some(first) = overwritten.first().filter(|_| old.has_the_masks_of(new)) else {
            continue;
        };
        if old == new && held.views == desired.tables[at].views {
            add_copies(&mut desired.tables[at], &overwritten, inputs);
        } else {
            hold_back(desired, &held, &waiting[upload_id_of(&first.name)]);
            let counts =
                Counts { rejected_files: desired.tables[at].counts.rejected_files, ..held.counts };
            desired.tables[at] = DesiredTable { counts, ..held };
            desired.tables[at].definition.set_counts(counts);
        }
    }
    account_for_earlier_rows(desired, &waiting, inputs);
}

/// Remembers the rows that waiting files had, and says so if the table could not keep them.
fn account_for_earlier_rows(
    desired: &mut DesiredFolder,
    waiting: &BTreeMap<String, String>,
    inputs: Inputs,
) {
    let copies = desired.tables.iter().flat_map(|table| match &table.location {
        Location::Mirror(_, copies) => copies.as_slice(),
        Location::Folder => &[],
    });
    let kept: BTreeSet<String> = copies
        .filter(|copy| matches!(copy.source, CopySource::Kept))
        .map(|copy| file_id_of(&copy.name))
        .collect();
    let (mut rows, mut missing) = (BTreeMap::<&str, u64>::new(), None);
    for (id, result) in
        inputs.findings.last_results.iter().filter(|(_, result)| result.status.gives_rows())
    {
        let name = waiting.get(upload_id_of(id));
        if kept.contains(id) {
            *rows.entry(upload_id_of(id)).or_default() += result.rows;
        } else {
            missing = missing.or(name);
        }
        if kept.contains(id) || name.is_some() {
            desired.results.insert(id.clone(), result.clone());
        }
    }
    for file in desired.files.iter_mut().filter(|file| file.awaits_a_marker()) {
        file.rows = rows.remove(upload_id_of(&file.file.id)).unwrap_or(0);
    }
    desired.problems.extend(missing.map(|name| ROWS_WITHHELD.with("other", name)));
}

fn add_copies(table: &mut DesiredTable, old: &[&MirrorFile], inputs: Inputs) {
    let Location::Mirror(_, copies) = &mut table.location else { return };
    for &copy in old {
        table.counts.files += 1;
        table.counts.rows += inputs
            .findings
            .last_results
            .get(&file_id_of(&copy.name))
            .map_or(0, |result| result.rows);
        copies.push(copy.clone());
    }
    table.definition.set_counts(table.counts);
}

/// The old copies would not suit the new columns or types, so the rest of the change waits too.
fn hold_back(desired: &mut DesiredFolder, held: &DesiredTable, waiting_file: &str) {
    let Location::Mirror(_, had) = &held.location else { return };
    let ids: BTreeSet<String> = had.iter().map(|copy| file_id_of(&copy.name)).collect();
    for file in
        desired.files.iter_mut().filter(|file| file.table.as_ref() == Some(&held.definition.name))
    {
        if file.status.gives_rows() && !ids.contains(&file.file.id) {
            *file = file.clone().because(vec![AWAITS_OTHER_FILE.with("other", waiting_file)]);
            desired.results.insert(file.file.id.clone(), file.result());
        }
    }
    desired.problems.push(HELD_FOR_MARKER.with("table", &held.definition.name));
}
