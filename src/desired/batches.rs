//! Under `replace`, the files that one marker releases are one snapshot.

use std::rc::Rc;

use super::findings::Inputs;
use super::markers::{directories, markers};
use super::markers_seen::comes_in_snapshots;
use super::sifted::Sifted;
use crate::model::problems::doubts::BATCH_UNCLEAR;
use crate::model::problems::left_out::REPLACED;
use crate::model::{FilePart, Source};
use crate::problem::Problem;

/// What one marker released.
struct Batch {
    directory: String,
    /// The time of the marker before it, if one is known.
    after: Option<i64>,
}

impl Batch {
    fn with(file: &FilePart, inputs: Inputs) -> Self {
        let remembered = inputs
            .findings
            .markers_seen
            .latest
            .iter()
            .map(|(time, directory)| (directory.as_str(), *time));
        let all: Vec<(&str, i64)> =
            remembered.chain(markers(inputs.snapshot, inputs.settings)).collect();
        let uploaded = file.object.modified;
        let mut candidates = directories(&file.path);
        let directory = candidates
            .find(|own| all.iter().any(|(other, time)| other == own && *time >= uploaded))
            .unwrap_or_default();
        let earlier = all.iter().filter(|(other, time)| *other == directory && *time < uploaded);
        Self { directory: directory.to_owned(), after: earlier.map(|(_, time)| *time).max() }
    }

    fn has(&self, file: &FilePart) -> bool {
        file.path.starts_with(&self.directory)
            && self.after.is_none_or(|time| file.object.modified > time)
    }
}

/// Leaves out all but the batch of the latest readable file.
pub(super) fn latest(files: Sifted, inputs: Inputs) -> Sifted {
    let Some(latest) = files.kept.last().filter(|_| comes_in_snapshots(inputs.settings)).cloned()
    else {
        return files;
    };
    let batch = Batch::with(&latest.file, inputs);
    let Sifted { kept, left_out } =
        files.sift(|source| (!batch.has(&source.file)).then(|| REPLACED.problem()));
    let left_out = left_out.into_iter().map(|report| {
        let is_older = !batch.has(&report.file) && report.file.age() < latest.file.age();
        if is_older { report.because(vec![REPLACED.problem()]) } else { report }
    });
    Sifted { kept, left_out: left_out.collect() }
}

/// A doubt about the oldest of `sources`, if a marker that nobody saw may have come after it.
pub(super) fn doubt(sources: &[Rc<Source>], inputs: Inputs) -> Option<(usize, Problem)> {
    let (first, last) =
        sources.first().zip(sources.last()).filter(|_| comes_in_snapshots(inputs.settings))?;
    let seen = inputs.findings.markers_seen;
    let is_known = seen.from_the_start
        || seen.latest.len() > 1
        || first.file.object.modified == last.file.object.modified;
    (!is_known).then(|| (0, BATCH_UNCLEAR.with("other", last.file.name())))
}
