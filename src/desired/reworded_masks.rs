//! A mask goes by its column's name, so a reworded heading or key would slip out from under it.

use std::collections::HashSet;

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
    for masked in &privacy.masked {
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

fn holds(header: &Header, masked: &String) -> bool {
    header.names.contains(masked) || header.personal.values().any(|field| field == masked)
}

/// The columns that have been seen together with `masked`, and so are something else. `None` if the
/// table has no such column.
fn columns_beside(
    masked: &String,
    files: &Sifted,
    stored: Option<&StoredSchema>,
) -> Option<HashSet<String>> {
    let holders = distinct_headers(&files.kept).filter(|header| holds(header, masked));
    let names: HashSet<&String> = holders.flat_map(|header| header.names.iter()).collect();
    if !names.is_empty() {
        return Some(names.into_iter().cloned().collect());
    }
    let header = &stored?.header;
    header.contains(masked).then(|| header.iter().cloned().collect())
}
