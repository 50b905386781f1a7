//! What would make a sum wrong although each file was read correctly.

use std::collections::HashSet;
use std::rc::Rc;

use super::overlap::overlaps;
use super::sifted::Sifted;
use crate::digest::digest;
use crate::model::problems::doubts::{EMPTY_SNAPSHOT, HEADING_CHANGED, OVERLAP};
use crate::model::{FileReport, Source, StoredSchema, Table};
use crate::problem::{Cure, Problem, Renaming};
use crate::settings::{Combine, Settings};

/// Each with the position of its file among those kept.
pub(super) type Warnings = Vec<(usize, Problem)>;

pub(super) fn across_files(files: &Sifted, stored: &StoredSchema, settings: &Settings) -> Warnings {
    let (sources, mut warnings) = (&files.kept, Warnings::new());
    if settings.combine == (Combine::Append { allows_overlap: false }) {
        let pairs = overlaps(sources).into_iter();
        warnings.extend(
            pairs.map(|(later, earlier)| {
                (later, OVERLAP.with("other", sources[earlier].file.name()))
            }),
        );
    }
    if stored.emptied_by.is_some() || (is_empty_snapshot(sources, settings) && follows_rows(files))
    {
        warnings.push((0, EMPTY_SNAPSHOT.problem()));
    }
    if settings.matches_by_name() {
        warnings.extend(changed_headings(sources));
    }
    warnings
}

fn is_empty_snapshot(sources: &[Rc<Source>], settings: &Settings) -> bool {
    settings.combine.replaces()
        && !sources.is_empty()
        && sources.iter().all(|source| source.scan.rows == 0)
}

/// Whether the last readable file that was replaced has rows.
fn follows_rows(files: &Sifted) -> bool {
    let readable = files.left_out.iter().filter(|report| report.scan.is_some());
    let last: Option<&FileReport> = readable.max_by_key(|&report| report.file.age());
    last.and_then(|report| report.scan.as_ref()).is_some_and(|scan| scan.rows > 0)
}

/// When the snapshot that had rows is gone, only the table can remember that this upload emptied
/// it.
pub(super) fn emptied_by(
    files: &Sifted,
    existing: Option<&Table>,
    settings: &Settings,
) -> Option<String> {
    let upload = &files
        .kept
        .first()
        .filter(|_| is_empty_snapshot(&files.kept, settings) && !follows_rows(files))?
        .file
        .object;
    let (id, existing) = (digest(&(&upload.key, upload.modified), 8), existing?);
    let is_remembered =
        StoredSchema::of(existing).and_then(|stored| stored.emptied_by).as_ref() == Some(&id);
    (is_remembered || existing.rows().is_some_and(|rows| rows > 0)).then_some(id)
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
