//! A mask goes by its column's name, so a reworded heading or key would slip out from under it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::desired::select::Group;
use crate::desired::shared::{Inputs, Selection};
use crate::input::{Content, Header, Privacy};
use crate::model::problems::left_out::MASK_MAY_BE_REWORDED;
use crate::model::{StoredSchema, distinct_headers};
use crate::problem::Problem;
use crate::settings::Settings;

/// Leaves out each file that lacks one of its table's masked columns and brings a new one, until
/// `_columns.csv` lists the new one.
pub(in crate::desired) fn without_reworded_masks(
    mut files: Selection,
    stored: Option<&StoredSchema>,
    settings: &Settings,
) -> Selection {
    let privacy = &settings.read.privacy;
    // Where the settings have given the columns other names, the masks are moved to follow them.
    let stored = stored.filter(|stored| stored.naming == settings.read.naming_digest());
    for masked in privacy.masked.iter().filter(|name| !is_a_twin(name, &privacy.masked)) {
        let Some(mut known) = columns_beside(masked, &files, stored) else { continue };
        known.extend(privacy.listed.iter().chain(&privacy.masked).cloned());
        files = files.leave_out(|source| {
            let header = &source.scan.header;
            let may_escape =
                !header.holds(masked) && header.names.iter().any(|name| !known.contains(name));
            may_escape.then(|| MASK_MAY_BE_REWORDED.in_column(masked))
        });
    }
    files
}

/// The masked columns that files are left out for. The table keeps them meanwhile, or the next pass
/// would not miss them.
pub(in crate::desired) fn missed_columns(files: &Selection) -> impl Iterator<Item = &str> {
    let problems = files.left_out.iter().flat_map(|file| &file.problems);
    problems.filter(|problem| problem.is(&MASK_MAY_BE_REWORDED)).filter_map(Problem::column)
}

/// A second column with a masked heading, such as `phone_1`, may come and go.
fn is_a_twin(name: &str, masked: &BTreeSet<String>) -> bool {
    name.rsplit_once('_')
        .is_some_and(|(stem, number)| masked.contains(stem) && number.parse::<u16>().is_ok())
}

/// The columns that have been seen together with `masked`, and so are something else or masked too. `None` if the
/// table has no such column.
fn columns_beside(
    masked: &String,
    files: &Selection,
    stored: Option<&StoredSchema>,
) -> Option<HashSet<String>> {
    let holders = distinct_headers(&files.kept).filter(|header| header.holds(masked));
    let names: HashSet<&String> =
        holders.flat_map(|header| header.names.iter().chain(header.personal.keys())).collect();
    if !names.is_empty() {
        return Some(names.into_iter().cloned().collect());
    }
    let header = &stored?.header;
    header.contains(masked).then(|| header.iter().cloned().collect())
}

/// A header that has a masked column.
struct MaskedHeader {
    masked: String,
    names: Vec<String>,
    /// Empty where only the table is left to show the header.
    contents: Vec<Content>,
}

/// The same rule across the tables that `split` makes. Their files may be about quite other things, so
/// a file waits only if it resembles one that has the masked column.
pub(in crate::desired) fn hold_back_across_tables(
    groups: &mut BTreeMap<String, Group>,
    inputs: Inputs,
) {
    let privacy = &inputs.settings.read.privacy;
    if inputs.settings.split.is_none() || !privacy.is_on() {
        return;
    }
    let known = masked_headers(groups, inputs);
    for group in groups.values_mut() {
        group.files = std::mem::take(&mut group.files).leave_out(|source| {
            let escaped = known
                .iter()
                .find(|other| other.may_be_reworded_in(&source.scan.header, privacy))?;
            Some(MASK_MAY_BE_REWORDED.in_column(&escaped.masked))
        });
    }
}

fn masked_headers(groups: &BTreeMap<String, Group>, inputs: Inputs) -> Vec<MaskedHeader> {
    let masks = &inputs.settings.read.privacy.masked;
    let sources = Vec::from_iter(groups.values().flat_map(|group| group.files.kept.clone()));
    let mut headers = Vec::from_iter(
        distinct_headers(&sources).map(|header| (header.names.to_vec(), header.contents.clone())),
    );
    for stored in inputs.snapshot.own_tables().filter_map(|table| inputs.stored_schema(table)) {
        if headers.iter().all(|(names, _)| *names != stored.header) {
            headers.push((stored.header, Vec::new()));
        }
    }
    let mut found = Vec::new();
    for (names, contents) in headers {
        for masked in names.iter().filter(|name| masks.contains(*name) && !is_a_twin(name, masks)) {
            found.push(MaskedHeader {
                masked: masked.clone(),
                names: names.clone(),
                contents: contents.clone(),
            });
        }
    }
    found
}

impl MaskedHeader {
    fn may_be_reworded_in(&self, header: &Header, privacy: &Privacy) -> bool {
        let is_related = header.names.iter().any(|name| self.names.contains(name))
            || header.contents == self.contents;
        if header.holds(&self.masked) || !is_related {
            return false;
        }
        let place = self.names.iter().position(|name| *name == self.masked);
        let hidden = place.and_then(|at| self.contents.get(at)).copied().unwrap_or(Content::Empty);
        header.names.iter().enumerate().any(|(at, name)| {
            let is_known = self.names.contains(name)
                || privacy.listed.contains(name)
                || privacy.masked.contains(name);
            !is_known && could_hold(header.content(at), hidden)
        })
    }
}

/// Whether a column with the content `shown` could be one that had the content `hidden`.
fn could_hold(shown: Content, hidden: Content) -> bool {
    use Content::*;
    !matches!(
        (shown, hidden),
        (Empty, _) | (Quantity, Text | Date | Personal) | (Date, Text | Quantity | Code)
    )
}
