//! What one pass leaves for the next, in one object beside the mirror. It only saves work: missing,
//! damaged or of another version, it is rebuilt. Department users can write there, so it holds
//! digests of keys and never a key.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::services::Written;
use super::shared::{Pool, SharedParts};
use crate::desired::MarkersSeen;
use crate::digest::{digest, digest_bytes, to_json};
use crate::input::{Comparison, PartVerdict, RecordPlace};
use crate::model::LastResult;
use crate::naming::Object;
use crate::report::LastAlerted;
use crate::settings::FileText;

const FORMAT: u32 = 3;
const SEAL_DIGITS: usize = 32;
/// A larger one is not read, so that a planted object cannot exhaust memory.
pub(super) const MAX_BYTES: u64 = 128 << 20;

/// Names one version of one object.
pub(super) fn version_id(key: &str, etag: &str) -> String {
    digest(&(key, etag), 20)
}

pub(super) fn verdict_id(object: &Object, options_digest: &str) -> String {
    digest(&(&object.key, &object.etag, options_digest), 20)
}

/// One run's undertaking to publish the alert that is due.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Claim {
    pub at: i64,
    pub by: u64,
}

/// What has happened so far. When another worker has stored one, it replaces ours.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    /// By file id.
    #[serde(rename = "standings")]
    pub last_results: BTreeMap<String, LastResult>,
    /// Since when each generation that is kept for running queries has had no table.
    pub retired: BTreeMap<String, i64>,
    #[serde(rename = "told")]
    pub last_alerted: Option<LastAlerted>,
    pub alert_claim: Option<Claim>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Written>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub record_places: Vec<RecordPlace>,
    #[serde(default, skip_serializing_if = "MarkersSeen::is_empty")]
    pub markers_seen: MarkersSeen,
    /// The versions that were too slow to read. Only a sweep tries them again.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub too_slow: BTreeSet<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Cache {
    pub history: History,
    pub verdicts: BTreeMap<String, Vec<PartVerdict>>,
    pub fingerprints: BTreeMap<String, String>,
    pub settings: BTreeMap<String, FileText>,
    #[serde(default)]
    pub comparisons: BTreeMap<String, Comparison>,
    #[serde(default)]
    pub samples: BTreeMap<String, Vec<Vec<String>>>,
}

#[derive(Serialize, Deserialize)]
struct Stored<C> {
    format: u32,
    cache: C,
    #[serde(default)]
    shared: SharedParts,
}

impl Cache {
    /// Takes in what another worker has stored. Facts about a version never change, so none is
    /// lost.
    pub(super) fn absorb(&mut self, mut stored: Self) {
        stored.verdicts.append(&mut self.verdicts);
        stored.fingerprints.append(&mut self.fingerprints);
        stored.settings.append(&mut self.settings);
        stored.samples.append(&mut self.samples);
        stored.comparisons.append(&mut self.comparisons);
        *self = stored;
    }

    /// Forgets each version that is not among `ids`.
    pub(super) fn keep_only(&mut self, ids: &HashSet<String>) {
        self.verdicts.retain(|id, _| ids.contains(id));
        self.fingerprints.retain(|id, _| ids.contains(id));
        self.settings.retain(|id, _| ids.contains(id));
        self.samples.retain(|id, _| ids.contains(id));
        self.comparisons.retain(|id, _| ids.contains(id));
    }

    /// Differs whenever the contents do, and is far quicker than `encode`. An id settles its verdict,
    /// so the ids stand for those.
    pub(super) fn digest(&self) -> String {
        let Self { history, verdicts, fingerprints, settings, comparisons, samples } = self;
        let ids = Vec::from_iter(verdicts.keys());
        digest(&(history, ids, fingerprints, settings, comparisons, samples), 16)
    }

    /// Valid JSON whose first string is a digest of the rest, so that damage shows.
    pub(super) fn encode(&self) -> String {
        let scans = self.verdicts.values().flatten().filter_map(|part| part.verdict.as_ref().ok());
        let json = to_json(&Stored { format: FORMAT, cache: self, shared: SharedParts::of(scans) });
        format!("[\"{}\",{json}]", digest_bytes(json.as_bytes(), SEAL_DIGITS))
    }

    pub(super) fn decode(bytes: &[u8], pool: &mut Pool) -> Option<Self> {
        let (seal, rest) = bytes.strip_prefix(b"[\"")?.split_at_checked(SEAL_DIGITS)?;
        let json = rest.strip_prefix(b"\",")?.strip_suffix(b"]")?;
        if digest_bytes(json, SEAL_DIGITS).as_bytes() != seal {
            return None;
        }
        let Ok(Stored::<Self> { format: FORMAT, mut cache, mut shared }) =
            serde_json::from_slice(json)
        else {
            return Self::without_verdicts(json);
        };
        shared.restore(
            cache.verdicts.values_mut().flatten().filter_map(|part| part.verdict.as_mut().ok()),
        )?;
        pool.extend(shared);
        Some(cache)
    }

    /// The verdicts of another format are of no use, but a frozen table and the alerts depend on
    /// its history.
    fn without_verdicts(json: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct AnyFormat {
            cache: Lasting,
        }
        let Lasting { history, fingerprints, settings } =
            serde_json::from_slice::<AnyFormat>(json).ok()?.cache;
        Some(Self { history, fingerprints, settings, ..Self::default() })
    }
}

/// The parts of a cache that every format has.
#[derive(Deserialize)]
struct Lasting {
    history: History,
    fingerprints: BTreeMap<String, String>,
    settings: BTreeMap<String, FileText>,
}
