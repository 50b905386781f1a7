//! A small sample of a file's rows, from which the rows that two files share can be estimated.
//!
//! Each row gets a key, and the sketch is the smallest keys. Any two files therefore sample the
//! same rows, whatever their order. A key does not depend on the delimiter, the quotes, the order
//! of the columns or how a number or date is written.

use std::collections::BTreeSet;
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::types::Amount;

const KEY_BYTES: usize = 6;
const FEWEST_KEYS: usize = 64;
const MOST_KEYS: usize = 512;
/// Fewer shared keys than this could be a standing charge that every month has.
const CONVINCING_KEYS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sketch(Rc<[u64]>);

impl Sketch {
    /// In order.
    pub(crate) fn keys(&self) -> &[u64] {
        &self.0
    }

    /// Up to this key, the sketch has all of the file's.
    fn reach(&self) -> u64 {
        self.0.get(FEWEST_KEYS - 1..).and_then(<[u64]>::last).copied().unwrap_or(u64::MAX)
    }

    /// Whether more than half of this file's rows seem to be in `other`.
    pub(crate) fn is_mostly_in(&self, other: &Self) -> bool {
        let comparable = &self.0[..self.0.partition_point(|&key| key <= other.reach())];
        let shared = comparable.iter().filter(|key| other.0.binary_search(key).is_ok()).count();
        shared * 2 > comparable.len()
            && (shared >= CONVINCING_KEYS || comparable.len() == self.0.len())
    }
}

impl Serialize for Sketch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut bytes = Vec::with_capacity(self.0.len() * KEY_BYTES);
        self.0.iter().for_each(|key| bytes.extend_from_slice(&key.to_le_bytes()[..KEY_BYTES]));
        serializer.serialize_str(&STANDARD.encode(bytes))
    }
}

impl<'de> Deserialize<'de> for Sketch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = STANDARD
            .decode(String::deserialize(deserializer)?)
            .map_err(serde::de::Error::custom)?;
        let keys = bytes
            .as_chunks()
            .0
            .iter()
            .map(|&[a, b, c, d, e, f]| u64::from_le_bytes([a, b, c, d, e, f, 0, 0]));
        Ok(Self(keys.collect()))
    }
}

/// A scattered number for each byte, but none for zeros, spaces and punctuation, which vary with
/// the format.
static WEIGHTS: [u32; 256] = {
    let (mut weights, mut byte) = ([0; 256], 0);
    while byte < 256 {
        let mixed = (byte as u32).wrapping_mul(0x9E37_79B1);
        // These two bytes are the pound sign.
        if matches!(byte as u8, b'1'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | 128..)
            && byte != 0xC2
            && byte != 0xA3
        {
            weights[byte] = (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B);
        }
        byte += 1;
    }
    weights
};

#[derive(Default)]
pub(super) struct Sketcher {
    /// One for each column, from its name.
    seeds: Vec<u64>,
    keys: BTreeSet<u64>,
    /// No key above this is wanted.
    cutoff: u64,
}

impl Sketcher {
    pub(super) fn new(names: &[String]) -> Self {
        let seeds = names.iter().map(|name| xxh3_64(name.as_bytes())).collect();
        Self { seeds, keys: BTreeSet::new(), cutoff: u64::MAX }
    }

    /// The top of a key comes from the row's text and is cheap, so most rows of a large file stop
    /// there.
    #[inline]
    pub(super) fn add<'a>(&mut self, text: &str, cells: impl Iterator<Item = &'a str>) {
        let top = u64::from(weigh(text.as_bytes()) >> 16) << 32;
        if top <= self.cutoff {
            self.insert(top, cells);
        }
    }

    #[inline(never)]
    fn insert<'a>(&mut self, top: u64, cells: impl Iterator<Item = &'a str>) {
        let hashes = cells.zip(&self.seeds).map(|(cell, &seed)| hash_value(cell.trim(), seed));
        self.keys.insert(top | hashes.fold(0, u64::wrapping_add) >> 32);
        if self.keys.len() > MOST_KEYS {
            self.cutoff = self.keys.pop_last().unwrap_or(u64::MAX);
        }
    }

    /// A larger file keeps more keys, so that a small one inside it can still be found.
    pub(super) fn finish(self, rows: u64) -> Sketch {
        let kept = (2 * rows.isqrt() as usize).max(FEWEST_KEYS);
        Sketch(self.keys.into_iter().take(kept).collect())
    }
}

#[inline]
fn weigh(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(WEIGHTS[usize::from(byte)]))
}

/// A workbook has `100.5` and `2026-01-31` where its export has `100.50` and `31/01/2026`.
fn hash_value(cell: &str, seed: u64) -> u64 {
    if let Some(amount) = Amount::read(cell, false).filter(|_| cell.len() <= 15) {
        return xxh3_64_with_seed(&amount.value.to_le_bytes(), seed);
    }
    match date_parts(cell) {
        Some(parts) => xxh3_64_with_seed(parts.map(u16::to_le_bytes).as_flattened(), seed),
        None if cell.is_empty() => 0,
        None => xxh3_64_with_seed(cell.as_bytes(), seed),
    }
}

/// Year, month and day, where the date has them in that order or its reverse.
fn date_parts(cell: &str) -> Option<[u16; 3]> {
    let mut numbers = cell.splitn(3, ['/', '-']).map(|part| part.parse::<u16>().ok());
    let [first, month, last] = [numbers.next()??, numbers.next()??, numbers.next()??];
    Some(if last > 1900 { [last, month, first] } else { [first, month, last] })
}
