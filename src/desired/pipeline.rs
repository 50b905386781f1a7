//! Runs the stages in order.

use std::collections::BTreeSet;

use chrono::DateTime;

use super::assemble::Assembler;
use super::findings::Inputs;
use super::group::{Grouped, group};
use super::select::select;
use super::{DesiredFolder, Findings, frozen, held, late_masks, named_columns};
use crate::model::problems::folder::{
    CHANGE_REFUSED, MISNAMED_DEFAULTS, OVERDUE, UNNAMED_GROUP, settings_mistake,
};
use crate::model::problems::left_out::NOT_CHOSEN;
use crate::model::{FileReport, FolderSnapshot};
use crate::problem::Problem;
use crate::settings::{Settings, SettingsError};

pub(crate) fn desired_folder(
    snapshot: &FolderSnapshot,
    settings: &Settings,
    findings: &Findings,
) -> DesiredFolder {
    let inputs = Inputs { snapshot, settings, findings };
    let mut desired =
        match snapshot.own_tables().find_map(|table| findings.refused.get(&table.name)) {
            // A table that cannot be updated is better left as it is than emptied.
            Some(detail) => {
                frozen::folder(snapshot, vec![CHANGE_REFUSED.with("detail", detail)], &[], findings)
            }
            None => checked(inputs).unwrap_or_else(|mistakes| with_mistakes(mistakes, inputs)),
        };
    let misnamed = snapshot.above.misnamed().take(5);
    desired.problems.extend(
        misnamed.map(|(name, meant)| {
            MISNAMED_DEFAULTS.with("name", format!("{name}{}", meant.place()))
        }),
    );
    desired.problems.extend(settings.has_an_unnamed_group().then(|| UNNAMED_GROUP.problem()));
    desired.problems.extend(overdue(&desired.files, inputs));
    desired.files.sort_by(|a, b| a.name.cmp(&b.name));
    desired.has_masks = settings.read.privacy.is_on();
    desired
}

/// Some mistakes in the settings only show once the files' columns are known.
fn checked(inputs: Inputs) -> Result<DesiredFolder, Vec<SettingsError>> {
    if !inputs.settings.mistakes.is_empty() {
        return Err(inputs.settings.mistakes.clone());
    }
    let mut desired = run_stages(inputs).map_err(|mistake| vec![mistake])?;
    named_columns::check(&mut desired, inputs.settings)?;
    held::keep_overwritten(&mut desired, inputs);
    Ok(desired)
}

/// The tables are frozen, except that a new mask still goes on.
fn with_mistakes(mistakes: Vec<SettingsError>, inputs: Inputs) -> DesiredFolder {
    let notices = mistakes.iter().map(settings_mistake).collect();
    let frozen = frozen::folder(inputs.snapshot, notices, &mistakes, inputs.findings);
    if !late_masks::are_due(&frozen, inputs.settings) {
        return frozen;
    }
    let snapshot = &late_masks::without_waiting_files(inputs.snapshot, &frozen);
    let settings = &Settings { mistakes, ..inputs.settings.clone() };
    let masked =
        settings.can_read_files().then(|| run_stages(Inputs { snapshot, settings, ..inputs }));
    match masked {
        Some(Ok(masked)) if !masked.tables.is_empty() => late_masks::merged(masked, frozen),
        _ => late_masks::emptied(frozen, settings),
    }
}

fn run_stages(inputs: Inputs) -> Result<DesiredFolder, SettingsError> {
    let Grouped { groups, ungrouped } = group(select(inputs), inputs);
    let assembler = Assembler {
        inputs,

        table_names: groups.keys().cloned().collect::<BTreeSet<_>>(),
        rejected_elsewhere: ungrouped.iter().filter(|file| file.is_left_out()).count(),
    };
    let mut desired = DesiredFolder::default();
    for (name, group) in groups {
        let assembled = assembler.assemble(&name, group)?;
        desired.tables.extend(assembled.table);
        desired.files.extend(assembled.files);
        desired.problems.extend(assembled.notices);
    }
    desired.files.extend(ungrouped);
    desired.results =
        desired.files.iter().map(|report| (report.file.id.clone(), report.result())).collect();
    Ok(desired)
}

/// The only thing about a folder that changes with time alone.
fn overdue(files: &[FileReport], inputs: Inputs) -> Option<Problem> {
    let interval = inputs.settings.expect_every?;
    let wanted = files.iter().filter(|file| !file.has(&NOT_CHOSEN));
    let newest = wanted.map(|file| file.file.object.modified).max()?;
    let since = DateTime::from_timestamp(newest, 0)?.format("%-d %b %Y");
    let is_late = interval.has_passed(newest, inputs.findings.now);
    is_late.then(|| OVERDUE.with("since", since).with("interval", interval))
}
