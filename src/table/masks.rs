//! Which columns read `***`. A mask is easy to put on and hard to lose by accident.

use std::collections::BTreeSet;

use super::Observed;
use super::layout::Layout;
use super::select::Source;
use crate::naming::normalise;
use crate::settings::{Mistake, Settings, SettingsFile};

pub(super) const MASK: &str = "***";

/// The names that any table of the folder masks or `_columns.csv` marks, less those that it clears.
pub(super) fn in_force(observed: &Observed, settings: &Settings) -> BTreeSet<String> {
    let said = |personal| {
        settings
            .columns
            .iter()
            .filter(move |c| c.personal == Some(personal))
            .map(|c| c.name.clone())
    };
    let with_aliases = |mut names: BTreeSet<String>| {
        let renames = || settings.read.rename.iter();
        let new: Vec<String> =
            renames().filter(|(old, _)| names.contains(*old)).map(|(_, new)| new.clone()).collect();
        names.extend(new);
        // The old names matter once the rename is taken away again.
        let old: Vec<String> =
            renames().filter(|(_, new)| names.contains(*new)).map(|(old, _)| old.clone()).collect();
        names.extend(old);
        names
    };
    let stored = observed
        .own_tables()
        .filter(|table| !table.is_view())
        .flat_map(|table| Layout::evident(table).masked);
    let kept = &with_aliases(stored.collect()) - &with_aliases(said(false).collect());
    &kept | &with_aliases(said(true).collect())
}

/// The masks of one table, which follow a column whose name was changed by the settings rather than by the files.
pub(super) fn for_table<'a>(
    mut masked: BTreeSet<String>,
    header: &[String],
    sources: impl Iterator<Item = &'a Source>,
    stored: Option<&Layout>,
    settings: &Settings,
) -> Result<BTreeSet<String>, Mistake> {
    if masked.is_empty() {
        return Ok(masked);
    }
    let cleared =
        |name: &str| settings.column(name).is_some_and(|column| column.personal == Some(false));
    // A second column with the same heading is `plate_1`, and just as personal.
    let columns = sources
        .flat_map(|source| source.scan.header.headings.iter().zip(&source.scan.header.names));
    let twins: Vec<String> = columns
        .filter(|(heading, name)| {
            !masked.contains(*name) && !cleared(name) && masked.contains(&normalise(heading))
        })
        .map(|(_, name)| name.clone())
        .collect();
    masked.extend(twins);

    let Some(stored) = stored.filter(|stored| stored.naming != settings.read.naming_digest())
    else {
        return Ok(masked);
    };
    let was_masked = || stored.header.iter().enumerate().filter(|(_, name)| masked.contains(*name));
    let lost: Vec<&String> =
        was_masked().map(|(_, name)| name).filter(|name| !header.contains(name)).collect();
    let found = header
        .iter()
        .filter(|name| masked.contains(*name) && !stored.header.contains(name))
        .count();
    let data_became_the_header = stored.headerless && !settings.read.is_headerless();
    let in_place = header.len() == stored.header.len() && !data_became_the_header;
    if let Some(name) =
        lost.first().filter(|_| lost.len() > found && (!in_place || settings.by_name))
    {
        let cure = format!(
            "With the settings as they are now, the masked column {name} cannot be found, so its values could show \
             elsewhere. Put the settings back, or list {name} in _columns.csv with N under PII Data."
        );
        return Err(SettingsFile::Table.mistake(None, cure));
    }
    // Names given by position can slide onto other columns, so the place stays masked as well as the name.
    // Headings that have only changed places take their masks with them.
    let reordered =
        !settings.read.is_headerless() && header.iter().all(|name| stored.header.contains(name));
    if in_place && !reordered && !settings.by_name {
        let places: Vec<String> =
            was_masked().map(|(at, _)| header[at].clone()).filter(|name| !cleared(name)).collect();
        masked.extend(places);
    }
    Ok(masked)
}
