//! Finds the files of one table that have largely the same rows, at a cost that grows only with
//! their number.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::model::Source;

/// A file is compared in full with this many of those that share its sampled rows.
const LIKELIEST: usize = 4;
/// A sketch's key leaves this many bits of a word free for a file's position.
const POSITION_BITS: u32 = 16;

/// For each file that overlaps an earlier one, the positions of both. Files that `name_pattern`
/// tells apart never do.
pub(super) fn overlaps(sources: &[Rc<Source>]) -> Vec<(usize, usize)> {
    let mut alike: BTreeMap<&[String], Vec<usize>> = BTreeMap::new();
    for (at, source) in sources.iter().enumerate() {
        alike.entry(&source.groups).or_default().push(at);
    }
    let batches = alike.values().flat_map(|positions| positions.chunks(1 << POSITION_BITS));
    batches
        .filter(|batch| batch.len() > 1)
        .flat_map(|batch| overlaps_among(batch, sources))
        .collect()
}

fn overlaps_among(positions: &[usize], sources: &[Rc<Source>]) -> Vec<(usize, usize)> {
    let mut holdings = Vec::new();
    for (file, &at) in positions.iter().enumerate() {
        holdings.extend(
            sources[at].scan.sketch.keys().iter().map(|key| key << POSITION_BITS | file as u64),
        );
    }
    holdings.sort_unstable();
    // A row that every file has would make every pair, so each holder is paired only with the first
    // and the one before.
    let mut suspects: Vec<Vec<u16>> = vec![Vec::new(); positions.len()];
    for holders in holdings.chunk_by(|a, b| a >> POSITION_BITS == b >> POSITION_BITS) {
        for pair in holders.windows(2) {
            suspects[usize::from(pair[1] as u16)].extend([holders[0] as u16, pair[0] as u16]);
        }
    }
    let pairs = positions.iter().zip(suspects).filter_map(|(&later, suspects)| {
        let mut earlier = commonest(suspects).into_iter().map(|file| positions[usize::from(file)]);
        Some((later, earlier.find(|&earlier| is_overlap(&sources[earlier], &sources[later]))?))
    });
    pairs.collect()
}

fn commonest(mut files: Vec<u16>) -> Vec<u16> {
    files.sort_unstable();
    let mut runs: Vec<&[u16]> = files.chunk_by(u16::eq).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    runs.iter().take(LIKELIEST).map(|run| run[0]).collect()
}

fn is_overlap(a: &Source, b: &Source) -> bool {
    let (smaller, larger) = if a.scan.rows <= b.scan.rows { (a, b) } else { (b, a) };
    smaller.scan.sketch.is_mostly_in(&larger.scan.sketch)
}
