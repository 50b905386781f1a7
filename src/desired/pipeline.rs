//! Runs the stages in order.

use super::across_files::{marker_overdue, overdue};
use super::columns::{Matched, check_named_columns, matched};
use super::frozen::{
    KeptUntilMarker, emptied, frozen_folder, has_late_masks, with_waiting_files,
    without_waiting_files,
};
use super::masks::hold_back_across_tables;
use super::select::{Grouped, group, select};
use super::shared::{Findings, Inputs};
use super::tables::{Assembled, Assembler, DesiredFolder, loads_after};
use crate::model::problems::folder::{
    CHANGE_REFUSED, COLUMNS_FILE_ABOVE, MISNAMED_DEFAULTS, UNNAMED_GROUP, settings_mistake,
};
use crate::model::{FileReport, FolderSnapshot};
use crate::problem::Problem;
use crate::settings::{Settings, SettingsError};

pub(crate) fn desired_folder(
    snapshot: &FolderSnapshot,
    settings: &Settings,
    findings: &Findings,
) -> DesiredFolder {
    let inputs = Inputs { snapshot, settings, findings };
    let refusal = snapshot.own_tables().find_map(|table| findings.refused.get(&table.name));
    let Assembled { tables, mut files, mut problems, results, wanted } = match refusal {
        // A table that cannot be updated is better left as it is than emptied.
        Some(detail) => frozen_folder(inputs, vec![CHANGE_REFUSED.with("detail", detail)], &[]),
        None => run_stages(inputs).unwrap_or_else(|mistakes| with_mistakes(mistakes, inputs)),
    };
    problems.extend(notes_on_the_settings(inputs));
    problems.extend(overdue(&files, inputs));
    problems.extend(marker_overdue(&files, inputs));
    files.sort_by(|a, b| a.name.cmp(&b.name));

    DesiredFolder {
        loads: loads_after(&files, &tables, inputs),
        wanted,
        tables,
        files,
        problems,
        results,
        has_masks: settings.read.privacy.is_on(),
        comes_in_batches: settings.wait_for.is_some(),
    }
}

/// Some mistakes in the settings only show once the files' columns are known.
fn run_stages(inputs: Inputs) -> Result<Assembled, Vec<SettingsError>> {
    if !inputs.settings.mistakes.is_empty() {
        return Err(inputs.settings.mistakes.clone());
    }
    let (tables, ungrouped) = match_files(inputs).map_err(|mistake| vec![mistake])?;
    let notes = check_named_columns(&tables, inputs.settings)?;
    Ok(assemble(tables, ungrouped, notes, inputs))
}

/// Each table's files and columns, and the files that are meant for none.
fn match_files(inputs: Inputs) -> Result<(Vec<Matched>, Vec<FileReport>), SettingsError> {
    let Grouped { mut groups, ungrouped } = group(select(inputs), inputs);
    hold_back_across_tables(&mut groups, inputs);
    let tables = groups.into_iter().map(|(name, group)| matched(name, group, inputs));
    Ok((tables.collect::<Result<_, _>>()?, ungrouped))
}

fn assemble(
    tables: Vec<Matched>,
    ungrouped: Vec<FileReport>,
    notes: Vec<Problem>,
    inputs: Inputs,
) -> Assembled {
    let left_out = tables.iter().flat_map(|table| &table.files.left_out).chain(&ungrouped);
    let mut held = KeptUntilMarker::new(left_out, inputs);
    let assembler = Assembler {
        inputs,
        table_names: tables.iter().map(|table| table.name.clone()).collect(),
        rejected_elsewhere: ungrouped.iter().filter(|file| file.is_left_out()).count(),
    };
    let mut all = Assembled { files: ungrouped, problems: notes, ..Assembled::default() };
    for table in tables {
        all.append(held.keep_overwritten(assembler.assemble(table)));
    }
    held.account_for(all)
}

/// The tables are frozen, except that a new mask still goes on.
fn with_mistakes(mistakes: Vec<SettingsError>, inputs: Inputs) -> Assembled {
    let frozen = frozen_folder(inputs, mistakes.iter().map(settings_mistake).collect(), &mistakes);
    if !has_late_masks(&frozen, inputs.settings) {
        return frozen;
    }
    let snapshot = &without_waiting_files(inputs.snapshot, &frozen);
    let settings = &Settings { mistakes, ..inputs.settings.clone() };
    let inputs = Inputs { snapshot, settings, ..inputs };
    match settings.can_read_files().then(|| match_files(inputs)) {
        Some(Ok((tables, ungrouped))) if tables.iter().any(|table| table.shape.is_some()) => {
            with_waiting_files(assemble(tables, ungrouped, Vec::new(), inputs), frozen)
        }
        _ => emptied(frozen, settings),
    }
}

fn notes_on_the_settings(inputs: Inputs) -> impl Iterator<Item = Problem> {
    let misnamed = inputs.snapshot.above.misnamed().take(5);
    let misnamed = misnamed
        .map(|(name, meant)| MISNAMED_DEFAULTS.with("name", format!("{name}{}", meant.place())));
    let too_high = inputs.snapshot.above.columns_files().take(5);
    let too_high = too_high.map(|name| COLUMNS_FILE_ABOVE.with("name", name));
    misnamed
        .chain(too_high)
        .chain(inputs.settings.has_an_unnamed_group().then(|| UNNAMED_GROUP.problem()))
}
