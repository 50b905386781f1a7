//! What the cached verdicts say of a folder's files, by which the others are read.

use super::kept::Kept;
use crate::input::cells::rejections::{MASKED_RECORDS, TOO_MANY_VALUES};
use crate::input::{Names, PartVerdict, RecordPlace, most_sums_a_file};

/// Holds one upload's sums to its share, in a folder of that many `files`. False if it has fewer than
/// that share allows, and so must be read again.
pub(super) fn share_out_sums(parts: &mut [PartVerdict], files: usize) -> bool {
    let most = most_sums_a_file(files.max(parts.len()));
    let mut scans = parts.iter_mut().filter_map(|part| part.verdict.as_mut().ok());
    scans.all(|scan| {
        scan.figures.keep_first_sums(most, scan.summed_columns());
        !scan.figures.has_fewer_sums_than(most)
    })
}

impl Kept<Vec<PartVerdict>> {
    /// How many members and sheets the file with this verdict has. Until it is read, that is one.
    pub(in crate::reconcile) fn parts(&self, id: &str) -> usize {
        self.get(id).map_or(1, Vec::len)
    }

    /// The names in each header that was found in the file with this verdict. `None` stands for one that
    /// had too few for its rows.
    pub(in crate::reconcile) fn found_headers(
        &self,
        id: &str,
    ) -> impl Iterator<Item = Option<&Names>> {
        self.get(id).into_iter().flatten().filter_map(|part| match &part.verdict {
            Ok(scan) => (scan.header_line > 0).then_some(Some(&scan.header.names)),
            Err(rejection) => rejection
                .problems
                .iter()
                .any(|problem| problem.is(&TOO_MANY_VALUES))
                .then_some(None),
        })
    }

    /// Where the parts of the file with this verdict have their records.
    pub(in crate::reconcile) fn record_places(
        &self,
        id: &str,
    ) -> impl Iterator<Item = &RecordPlace> + Clone {
        let parts = self.get(id).into_iter().flatten();
        parts.filter_map(|part| part.verdict.as_ref().ok()?.records.as_deref())
    }

    /// Whether it was rejected for where its records seemed to be.
    pub(in crate::reconcile) fn has_masked_records(&self, id: &str) -> bool {
        let mut rejections =
            self.get(id).into_iter().flatten().filter_map(|part| part.verdict.as_ref().err());
        rejections
            .any(|rejection| rejection.problems.iter().any(|problem| problem.is(&MASKED_RECORDS)))
    }
}
