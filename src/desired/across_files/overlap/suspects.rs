//! Chooses the pairs of files that may have rows in common.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::model::Source;

/// Each file is compared with this many others for each kind of sign.
const LIKELIEST: usize = 3;
/// How many files that start before it each one's dates are held against.
const DATED_NEIGHBOURS: usize = 64;
/// A sketch's key leaves this many bits of a word free for a file's position.
const POSITION_BITS: u32 = 16;
const FEWEST_DATED_ROWS: usize = 3;

/// The positions of the files that can be paired. Those that `name_pattern` tells apart never are.
pub(super) fn comparable_sets(sources: &[Rc<Source>]) -> Vec<Vec<usize>> {
    let mut alike: BTreeMap<&[String], Vec<usize>> = BTreeMap::new();
    for (at, source) in sources.iter().enumerate() {
        alike.entry(&source.groups).or_default().push(at);
    }
    let sets = alike.values().flat_map(|positions| positions.chunks(1 << POSITION_BITS));
    sets.filter(|set| set.len() > 1).map(<[usize]>::to_vec).collect()
}

/// The positions of the later and the earlier file of each pair in `set` that may share rows.
pub(super) fn suspects(set: &[usize], sources: &[Rc<Source>]) -> BTreeSet<(usize, usize)> {
    let by_rows = sharing_keys(set, |at| sources[at].scan.sketch.keys());
    let likely = by_rows.filter(|&(a, b)| {
        mostly_overlap(&sources[a], &sources[b]) || may_share_dated_rows(&sources[a], &sources[b])
    });
    likely.chain(sharing_days(set, sources)).collect()
}

/// Whether over half of the smaller file's rows seem to be in the other.
pub(super) fn mostly_overlap(a: &Source, b: &Source) -> bool {
    let (smaller, larger) = if a.scan.rows <= b.scan.rows { (a, b) } else { (b, a) };
    smaller.scan.sketch.is_mostly_in(&larger.scan.sketch)
}

/// Small files need not be read again to rule that out.
fn may_share_dated_rows(a: &Source, b: &Source) -> bool {
    let [sketch, other] = [&a.scan.sketch, &b.scan.sketch];
    let is_settled = sketch.is_whole() && other.is_whole() && a.column_names() == b.column_names();
    a.scan.overlap_signs.days_shared(&b.scan.overlap_signs).is_some()
        && a.scan.rows.min(b.scan.rows) >= FEWEST_DATED_ROWS as u64
        && (!is_settled || sketch.figures_shared_with(other) >= FEWEST_DATED_ROWS)
}

/// Pairs each file with the earlier ones that have most of its keys, the likeliest first.
pub(super) fn sharing_keys<'a>(
    positions: &[usize],
    keys: impl Fn(usize) -> &'a [u64],
) -> impl Iterator<Item = (usize, usize)> {
    let mut holdings = Vec::new();
    for (file, &at) in positions.iter().enumerate() {
        holdings.extend(keys(at).iter().map(|key| key << POSITION_BITS | file as u64));
    }
    holdings.sort_unstable();
    // A key that every file has would make every pair, so each holder is paired only with the first
    // and the one before.
    let mut sharers: Vec<Vec<u16>> = vec![Vec::new(); positions.len()];
    for holders in holdings.chunk_by(|a, b| a >> POSITION_BITS == b >> POSITION_BITS) {
        for pair in holders.windows(2) {
            sharers[usize::from(pair[1] as u16)].extend([holders[0] as u16, pair[0] as u16]);
        }
    }
    positions.iter().zip(sharers).flat_map(move |(&later, sharers)| {
        commonest(sharers).into_iter().map(move |file| (later, positions[usize::from(file)]))
    })
}

fn commonest(mut files: Vec<u16>) -> Vec<u16> {
    files.sort_unstable();
    let mut runs: Vec<&[u16]> = files.chunk_by(u16::eq).collect();
    runs.sort_by_key(|run| Reverse((run.len(), run[0])));
    runs.iter().take(LIKELIEST).map(|run| run[0]).collect()
}

/// The first and last day, read day first as the rows' keys are. A file whose dates may not be
/// recorded could have any.
fn span(source: &Source) -> [u32; 2] {
    source.scan.figures.days.map_or([0, u32::MAX], |days| days.day_first)
}

/// Pairs each file with those that have most of its days.
fn sharing_days(positions: &[usize], sources: &[Rc<Source>]) -> Vec<(usize, usize)> {
    let mut dated: Vec<usize> = positions
        .iter()
        .copied()
        .filter(|&at| sources[at].scan.overlap_signs.has_dates())
        .collect();
    dated.sort_by_key(|&at| span(&sources[at]));
    let mut likeliest: BTreeMap<usize, Vec<(Reverse<u32>, usize)>> = BTreeMap::new();
    let mut open: Vec<usize> = Vec::new();
    for at in dated {
        let source = &sources[at];
        open.retain(|&other| span(&sources[other])[1] >= span(source)[0]);
        for &other in open.iter().filter(|&&other| may_share_dated_rows(source, &sources[other])) {
            let shared = Reverse(
                source
                    .scan
                    .overlap_signs
                    .days_shared(&sources[other].scan.overlap_signs)
                    .unwrap_or(0),
            );
            for (file, partner) in [(at, other), (other, at)] {
                let best = likeliest.entry(file).or_default();
                best.insert(
                    best.partition_point(|entry| *entry < (shared, partner)),
                    (shared, partner),
                );
                best.truncate(LIKELIEST);
            }
        }
        open.push(at);
        if open.len() > DATED_NEIGHBOURS {
            // The largest are the likeliest to hold a later file's rows.
            let smallest = (0..open.len()).min_by_key(|&place| sources[open[place]].scan.rows);
            open.remove(smallest.unwrap_or(0));
        }
    }
    likeliest
        .into_iter()
        .flat_map(|(at, best)| {
            best.into_iter().map(move |(_, other)| (at.max(other), at.min(other)))
        })
        .collect()
}
