//! A mask goes by its column's name, so a reworded heading or key would slip out from under it.

use std::collections::{BTreeSet, HashSet};

use super::sifted::Sifted;
use crate::input::Header;
use crate::model::problems::left_out::MASK_MAY_BE_REWORDED;
use crate::model::{StoredSchema, distinct_headers};
use crate::problem::Problem;
use crate::settings::Settings;

/// Leaves out each file that lacks one of its table's masked columns and brings a new one, until
/// `_columns.csv` lists the new one.
pub(super) fn without_reworded_masks(
    mut files: Sifted,
    stored: Option<&StoredSchema>,
    settings: &Settings,
) -> Sifted {
    let privacy = &settings.read.privacy;
    // Where the settings have given the columns other names, the masks are moved to follow them.
    let stored = stored.filter(|stored| stored.naming == settings.read.naming_digest());
    for masked in privacy.masked.iter().filter(|name| !is_a_twin(name, &privacy.masked)) {
        let Some(mut known) = columns_beside(masked, &files, stored) else { continue };
        known.extend(privacy.listed.iter().chain(&privacy.masked).cloned());
        files = files.sift(|source| {
            let header = &source.scan.header;
            let may_escape =
                !holds(header, masked) && header.names.iter().any(|name| !known.contains(name));
            may_escape.then(|| MASK_MAY_BE_REWORDED.in_column(masked))
        });
    }
    files
}

/// The masked columns that files are left out for. The table keeps them meanwhile, or the next pass
/// would not miss them.
pub(super) fn missed_columns(files: &Sifted) -> impl Iterator<Item = &str> {
    let problems = files.left_out.iter().flat_map(|file| &file.problems);
    problems.filter(|own| own.is(&MASK_MAY_BE_REWORDED)).filter_map(Problem::column)
}

/// A second column with a masked heading, such as `phone_1`, may come and go.
fn is_a_twin(name: &str, masked: &BTreeSet<String>) -> bool {
    name.rsplit_once('_')
        .is_some_and(|(stem, number)| masked.contains(stem) && number.parse::<u16>().is_ok())
}

fn holds(header: &Header, masked: &String) -> bool {
    header.names.contains(masked) || header.personal.values().any(|field| field == masked)
}

/// The columns that have been seen together with `masked`, and so are something else or masked too. `None` if the
/// table has no such column.
fn columns_beside(
    masked: &String,
    files: &Sifted,
    stored: Option<&StoredSchema>,
) -> Option<HashSet<String>> {
    let holders = distinct_headers(&files.kept).filter(|header| holds(header, masked));
    let names: HashSet<&String> =
        holders.flat_map(|header| header.names.iter().chain(header.personal.keys())).collect();
    if !names.is_empty() {
        return Some(names.into_iter().cloned().collect());
    }
    let header = &stored?.header;
    header.contains(masked).then(|| header.iter().cloned().collect())
}
