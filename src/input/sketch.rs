//! A small sample of a file's rows, from which the rows that two files share can be estimated.
//!
//! Each row gets a key, and the sketch is the smallest keys. Any two files therefore sample the
//! same rows, whatever their order. A key does not depend on the delimiter, the quotes, the order
//! of the columns or how a number or date is written.

use std::collections::BTreeSet;
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chrono::Datelike;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::types::{Value, trimmed};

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

    /// `values` are what the reader made of the row's `cells`.
    #[inline]
    pub(super) fn add<'a>(&mut self, cells: impl Iterator<Item = &'a str>, values: &[Value]) {
        let columns = cells.zip(values).zip(&self.seeds);
        let hashes = columns.map(|((cell, value), &seed)| hash_value(cell, value, seed));
        let key = hashes.fold(0, u64::wrapping_add) >> (64 - 8 * KEY_BYTES);
        if key <= self.cutoff {
            self.insert(key);
        }
    }

    #[inline(never)]
    fn insert(&mut self, key: u64) {
        self.keys.insert(key);
        if self.keys.len() > MOST_KEYS {
            self.cutoff = self.keys.pop_last().unwrap_or(u64::MAX);
        }
    }

    /// A larger file keeps more keys, so that a small one inside it can still be found.
    pub(super) fn into_sketch(self, rows: u64) -> Sketch {
        let kept = (2 * rows.isqrt() as usize).max(FEWEST_KEYS);
        Sketch(self.keys.into_iter().take(kept).collect())
    }
}

/// A workbook has `100.5` and `2026-01-31` where its export has `100.50` and `31-Jan-26`.
#[inline(always)]
fn hash_value(cell: &str, value: &Value, seed: u64) -> u64 {
    let meaning = match value {
        Value::Empty | Value::Missing => return 0,
        Value::Text => return xxh3_64_with_seed(trimmed(cell).as_bytes(), seed),
        Value::Bool(truth) => u64::from(*truth),
        Value::Time(millis) => u64::from(*millis),
        Value::Number(number) => {
            let number = number.reduced();
            (number.digits as u64).rotate_left(8) ^ number.scale as u64
        }
        Value::Moment(moment) => {
            let day = moment.date.likeliest().num_days_from_ce();
            (day as u64) << 32 | u64::from(moment.time.unwrap_or(0))
        }
    };
    xxh3_64_with_seed(&meaning.to_le_bytes(), seed)
}
