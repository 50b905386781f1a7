//! What would make a sum wrong although each file was read correctly.

use std::collections::HashSet;
use std::rc::Rc;

use super::backwards;
use super::sifted::Sifted;
use crate::model::problems::doubts::HEADING_CHANGED;
use crate::model::{Source, StoredSchema};
use crate::problem::{Cure, Problem, Renaming};
use crate::settings::Settings;

/// Each with the position of its file among those kept.
pub(super) type Warnings = Vec<(usize, Problem)>;

pub(super) fn across_files(files: &Sifted, stored: &StoredSchema, settings: &Settings) -> Warnings {
    let (sources, mut warnings) = (&files.kept, Warnings::new());
    warnings.extend(backwards::unlike_the_last(files, stored, settings));
    warnings.extend(backwards::out_of_order(files, settings));
    if settings.matches_by_name() {
        warnings.extend(changed_headings(sources));
    }
    warnings
}

/// Files that bring a new column and lack one of the file before.
fn changed_headings(sources: &[Rc<Source>]) -> Warnings {
    let (mut warnings, mut seen) = (Warnings::new(), HashSet::new());
    for (at, pair) in sources.windows(2).enumerate().filter(|(_, pair)| {
        pair[0].scan.header != pair[1].scan.header && !pair.iter().any(|source| source.has_keys())
    }) {
        let (before, names) = (pair[0].column_names(), pair[1].column_names());
        seen.extend(before);
        let gone =
            before.iter().filter(|name| !names.contains(name) && !name.starts_with("unnamed_"));
        let new = names.iter().filter(|name| !seen.contains(name) && !name.starts_with("unnamed_"));
        for (old, new) in gone.zip(new).take(5) {
            let typed = [new, old].map(String::clone);
            let cure = Cure::Rename(vec![Renaming { from: new.clone(), to: old.clone(), typed }]);
            let problem =
                HEADING_CHANGED.in_column(new).with("old", old).with("other", pair[0].file.name());
            warnings.push((at + 1, problem.cured_by([cure])));
        }
    }
    warnings
}
