//! Reads again the pairs of files that may have rows in common.

use std::collections::HashSet;

use futures::FutureExt;

use super::Uploads;
use super::pace::{Halt, Load};
use super::run::Run;
use crate::desired::Pair;
use crate::input::{Comparer, Comparison, ROWS_COMPARED};
use crate::service_error::ServiceError;

/// What is held of one row of a smaller file, with its reference.
const BYTES_A_ROW: u64 = 200;

/// Makes the comparisons that the cache lacks, and says whether there were any.
pub(super) async fn compare(run: &mut Run<'_>, pairs: &[Pair]) -> Result<bool, Halt> {
    let mut missing: Vec<&Pair> =
        pairs.iter().filter(|pair| !run.state.cache.comparisons.want(&pair.id)).collect();
    missing.sort_by_key(|pair| {
        (&pair.larger.file.path, &pair.smaller.file.path, &pair.larger.file.id)
    });
    // A large file is read once for many small ones, and a workbook is opened once for many sheets.
    let mut rows = 0;
    let batches = missing.chunk_by(|a, b| {
        rows += a.smaller.scan.rows;
        let goes_on = a.larger.file.path == b.larger.file.path
            && rows + b.smaller.scan.rows <= ROWS_COMPARED / 2;
        rows *= u64::from(goes_on);
        goes_on
    });
    let uploads = &run.uploads;
    let jobs = batches.map(|batch| {
        let held = batch
            .iter()
            .map(|pair| pair.smaller.scan.rows + pair.larger.scan.rows)
            .sum::<u64>()
            .min(ROWS_COMPARED);
        let files = batch.iter().flat_map(|pair| [&*pair.smaller, &*pair.larger]);
        (Load::of_comparing(files, held * BYTES_A_ROW), compare_batch(uploads, batch).boxed_local())
    });
    run.pace
        .run(jobs.collect(), |found| {
            found
                .into_iter()
                .for_each(|(id, comparison)| run.state.cache.comparisons.add(id, comparison))
        })
        .await?;
    Ok(!missing.is_empty())
}

/// The larger files of the pairs are all in one upload.
async fn compare_batch<'p>(
    uploads: &Uploads<'_>,
    batch: &[&'p Pair],
) -> Result<Vec<(&'p str, Comparison)>, ServiceError> {
    let mut comparers = Vec::new();
    for pair in batch {
        let mut comparer = Comparer::new(&pair.focus);
        let side = pair.side(&pair.smaller);
        uploads.read_rows(&pair.smaller, |row| comparer.add_of_smaller(row, &side)).await?;
        comparers.push((comparer, pair.side(&pair.larger)));
    }
    let mut read = HashSet::new();
    for larger in
        batch.iter().map(|pair| &pair.larger).filter(|source| read.insert(&source.file.id))
    {
        let pairs = comparers.iter_mut().zip(batch);
        let mut its_comparers: Vec<_> =
            pairs.filter(|(_, pair)| pair.larger.file.id == larger.file.id).collect();
        let reading = uploads.read_rows(larger, |row| {
            its_comparers
                .iter_mut()
                .for_each(|((comparer, side), _)| comparer.add_of_larger(row, side));
            true
        });
        reading.await?;
    }
    Ok(batch
        .iter()
        .zip(comparers)
        .map(|(pair, (comparer, _))| (pair.id.as_str(), comparer.finish()))
        .collect())
}
