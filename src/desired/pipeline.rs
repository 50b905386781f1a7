//! Runs the stages in order.

use std::collections::BTreeSet;

use super::assemble::Assembler;
use super::findings::Inputs;
use super::group::{Grouped, group};
use super::select::select;
use super::{DesiredFolder, Findings, frozen, mask, named_columns};
use crate::model::{FolderSnapshot, Notice, Status};
use crate::settings::{Settings, SettingsError};

pub(crate) fn desired_folder(
    snapshot: &FolderSnapshot,
    settings: Result<&Settings, &[SettingsError]>,
    findings: &Findings,
) -> DesiredFolder {
    let mut desired = match snapshot
        .own_tables()
        .find_map(|table| findings.refused.get(&table.name))
    {
        // A table that cannot be updated is better left as it is than emptied.
        Some(detail) => frozen::folder(snapshot, vec![Notice::Refused(detail.clone())], findings),
        None => settings
            .map_err(<[SettingsError]>::to_vec)
            .and_then(|settings| run_stages(Inputs { snapshot, settings, findings }))
            .unwrap_or_else(|mistakes| {
                frozen::folder(
                    snapshot,
                    mistakes.into_iter().map(Notice::Mistake).collect(),
                    findings,
                )
            }),
    };
    desired.files.sort_by(|a, b| a.name.cmp(&b.name));
    desired
}

/// Some mistakes in the settings only show once the files' columns are known.
fn run_stages(inputs: Inputs) -> Result<DesiredFolder, Vec<SettingsError>> {
    let Grouped { groups, ungrouped } = group(select(inputs), inputs);
    let assembler = Assembler {
        inputs,
        masked: mask::in_force(inputs),
        table_names: groups.keys().cloned().collect::<BTreeSet<_>>(),
        rejected_elsewhere: ungrouped.iter().filter(|file| file.status == Status::Rejected).count(),
    };
    let mut desired = DesiredFolder::default();
    for (name, group) in groups {
        let assembled = assembler.assemble(&name, group).map_err(|mistake| vec![mistake])?;
        desired.tables.extend(assembled.table);
        desired.files.extend(assembled.files);
        desired.notices.extend(assembled.notices);
    }
    desired.files.extend(ungrouped);
    named_columns::check(&mut desired, inputs.settings)?;
    desired.results =
        desired.files.iter().map(|report| (report.file.id.clone(), report.result())).collect();
    Ok(desired)
}
