//! `update = "replace"`: which files make the snapshot.

use std::collections::BTreeMap;

use super::batches::Batch;
use crate::desired::select::match_name;
use crate::desired::shared::{Inputs, Selection};
use crate::model::problems::left_out::{AWAITS_OTHER_FILE, REPLACED, SNAPSHOT_BROKEN};
use crate::model::{FilePart, FileReport};
use crate::problem::Problem;
use crate::settings::Settings;
use crate::types::NameOrder;

/// The latest readable upload, with all its members if it is an archive, and all that its marker
/// released. What was wrong with an earlier file no longer matters either.
pub(in crate::desired) fn by_upload_time(files: Selection, inputs: Inputs) -> Selection {
    let Some(latest) = files.kept.last().cloned() else { return files };
    let batch = Batch::of(&latest.file, inputs);
    let Selection { kept, left_out } =
        files.leave_out(|source| (!batch.has(&source.file)).then(|| REPLACED.problem()));
    let left_out = left_out.into_iter().map(|report| {
        let is_older = !batch.has(&report.file) && report.file.age() < latest.file.age();
        if is_older { report.because(vec![REPLACED.problem()]) } else { report }
    });
    Selection { kept, left_out: left_out.collect() }
}

/// The files with the greatest value of `name`, among the values whose files can all be used.
/// `matched` leaves out the parts that do not fit the others.
pub(in crate::desired) fn whole_snapshot(
    files: Selection,
    name: &str,
    settings: &Settings,
    matched: impl Fn(Selection) -> Selection,
) -> Selection {
    let parts = files
        .kept
        .iter()
        .map(|source| &source.file)
        .chain(files.left_out.iter().map(|report| &report.file));
    let order =
        NameOrder::new(parts.filter_map(|file| value(file, name, settings)), settings.dates);
    let (mut snapshots, mut result) = (BTreeMap::<_, Selection>::new(), Selection::default());
    for source in files.kept {
        let in_its_name = value(&source.file, name, settings).unwrap_or_default();
        snapshots.entry(order.key(&in_its_name)).or_default().kept.push(source);
    }
    for report in files.left_out {
        match value(&report.file, name, settings) {
            Some(value) if report.is_left_out() || report.awaits_a_marker() => {
                snapshots.entry(order.key(&value)).or_default().left_out.push(report)
            }
            _ => result.left_out.push(report),
        }
    }
    for snapshot in snapshots.into_values().rev() {
        if !result.kept.is_empty() {
            let reports = snapshot.leave_out(|_| Some(REPLACED.problem())).left_out.into_iter();
            result.left_out.extend(reports.map(|report| report.because(vec![REPLACED.problem()])));
            continue;
        }
        let snapshot = matched(snapshot);
        match snapshot
            .left_out
            .iter()
            .min_by_key(|report| report.awaits_a_marker())
            .map(why_not_whole)
        {
            Some(reason) => {
                result.left_out.extend(snapshot.leave_out(|_| Some(reason.clone())).left_out)
            }
            None => result.kept = snapshot.kept,
        }
    }
    result
}

/// `None` if the file's name does not match the pattern.
pub(super) fn value(file: &FilePart, name: &str, settings: &Settings) -> Option<String> {
    match settings.group_names().position(|group| group == name) {
        Some(group) => match_name(file, settings)?.groups.into_iter().nth(group),
        None => Some(file.path.clone()),
    }
}

fn why_not_whole(part: &FileReport) -> Problem {
    if part.awaits_a_marker() {
        AWAITS_OTHER_FILE.with("other", &part.name)
    } else {
        SNAPSHOT_BROKEN.with("other", &part.name)
    }
}
