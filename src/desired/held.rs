//! While a file that was in a table is overwritten and waits for its marker, the table keeps the
//! copy that it had.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::Inputs;
use super::{DesiredFolder, DesiredTable, Location, MirrorFile, frozen};
use crate::model::{Notice, Reason, file_id_of, upload_id_of};

pub(super) fn keep_overwritten(desired: &mut DesiredFolder, inputs: Inputs) {
    let waiting =
        desired.files.iter().filter(|file| matches!(file.reasons[..], [Reason::AwaitsMarker(_)]));
    let waiting: BTreeMap<String, String> =
        waiting.map(|file| (upload_id_of(&file.file.id).to_owned(), file.name.clone())).collect();
    if waiting.is_empty() {
        return;
    }
    for held in frozen::folder(inputs.snapshot, Vec::new(), inputs.findings).tables {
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
        let ids: BTreeSet<String> = had.iter().map(|copy| file_id_of(&copy.name)).collect();
        let earlier = inputs
            .findings
            .last_results
            .iter()
            .filter(|(id, result)| ids.contains(*id) && result.status.gives_rows());
        if old == new && held.views == desired.tables[at].views {
            add_copies(&mut desired.tables[at], &overwritten, inputs);
        } else {
            hold_back(desired, &held, &waiting[upload_id_of(&first.name)]);
            let rejected_files = desired.tables[at].counts.rejected_files;
            desired.tables[at] = held;
            let table = &mut desired.tables[at];
            table.counts.rejected_files = rejected_files;
            table.definition.set_counts(table.counts);
        }
        for (id, result) in earlier {
            if desired.results.get(id).is_none_or(|now| !now.status.gives_rows()) {
                desired.results.insert(id.clone(), result.clone());
            }
        }
    }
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
            *file = file.clone().because(vec![Reason::AwaitsOther(waiting_file.to_owned())]);
            desired.results.insert(file.file.id.clone(), file.result());
        }
    }
    desired.notices.push(Notice::HeldForMarker(held.definition.name.clone()));
}
