//! What one pass leaves for the next, in one object beside the mirror. It only saves work: missing,
//! damaged or of another version, it is rebuilt. Department users can write there, so it holds
//! digests of keys and never a key.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::kept::Kept;
use super::shared::{Pool, SharedParts};
use crate::desired::MarkersSeen;
use crate::digest::{digest, digest_bytes, to_json};
use crate::input::{Comparison, KeyHashes, PartVerdict, RecordPlace};
use crate::model::{LastResult, LoadLog};
use crate::naming::Object;
use crate::output::LatestOfFile;
use crate::reconcile::services::Written;
use crate::report::LastAlerted;
use crate::settings::FileText;
use crate::store::Target;

const FORMAT: u32 = 4;
const SEAL_DIGITS: usize = 32;
/// A larger one is not read, so that a planted object cannot exhaust memory.
pub(in crate::reconcile) const MAX_BYTES: u64 = 128 << 20;

/// Names one version of one object.
pub(in crate::reconcile) fn version_id(key: &str, etag: &str) -> String {
    digest(&(key, etag), 20)
}

pub(in crate::reconcile) fn verdict_id(object: &Object, plan_digest: &str) -> String {
    digest(&(&object.key, &object.etag, plan_digest), 20)
}

/// One run's undertaking to publish the alert that is due.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::reconcile) struct Claim {
    pub at: i64,
    pub by: u64,
}

/// What has happened so far. When another worker has stored one, it replaces ours.
#[derive(Default, Serialize, Deserialize)]
pub(in crate::reconcile) struct History {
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
    #[serde(default)]
    pub loads: LoadLog,
    /// The object that `_upload_history` reads, from which `loads` comes back if this is lost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load_list: Option<Written>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub record_places: Vec<RecordPlace>,
    #[serde(default, skip_serializing_if = "MarkersSeen::is_empty")]
    pub markers_seen: MarkersSeen,
    /// The versions that were too slow to read. Only a sweep tries them again.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub too_slow: BTreeSet<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub(in crate::reconcile) struct Cache {
    pub history: History,
    pub verdicts: Kept<Vec<PartVerdict>>,
    pub fingerprints: Kept<String>,
    pub settings: Kept<FileText>,
    #[serde(default)]
    pub comparisons: Kept<Comparison>,
    #[serde(default)]
    pub samples: Kept<Vec<Vec<String>>>,
    #[serde(default)]
    pub tallies: Kept<Vec<LatestOfFile>>,
    /// Whether it has learnt something else that is worth saving if the run stops early.
    #[serde(skip)]
    pub has_costly_news: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored<C> {
    format: u32,
    cache: C,
    #[serde(default)]
    shared: SharedParts,
}

impl Cache {
    /// Takes in what another worker has stored.
    pub(super) fn absorb(&mut self, stored: Self) {
        self.history = stored.history;
        self.verdicts.absorb(stored.verdicts);
        self.fingerprints.absorb(stored.fingerprints);
        self.settings.absorb(stored.settings);
        self.samples.absorb(stored.samples);
        self.tallies.absorb(stored.tallies);
        self.comparisons.absorb(stored.comparisons);
    }

    /// Starts a pass in which these objects exist.
    pub(in crate::reconcile) fn set_listed<'o>(
        &mut self,
        objects: impl Iterator<Item = &'o Object>,
    ) {
        let ids: HashSet<String> =
            objects.map(|object| version_id(&object.key, &object.etag)).collect();
        self.settings.want_only(
            self.settings.by_id.keys().filter(|id| ids.contains(*id)).cloned().collect(),
        );
        self.fingerprints.want_only(ids);
        self.verdicts.want_only(HashSet::default());
        self.samples.want_only(HashSet::default());
        self.tallies.want_only(HashSet::default());
        self.comparisons.want_only(HashSet::default());
    }

    /// Forgets whatever the pass had no use for.
    pub(in crate::reconcile) fn forget_the_rest(&mut self) {
        self.verdicts.forget_the_rest();
        self.fingerprints.forget_the_rest();
        self.settings.forget_the_rest();
        self.samples.forget_the_rest();
        self.tallies.forget_the_rest();
        self.comparisons.forget_the_rest();
    }

    pub(super) fn is_unsaved(&self) -> bool {
        self.has_costly_news || self.verdicts.is_unsaved || self.comparisons.is_unsaved
    }

    pub(super) fn note_saved(&mut self) {
        self.has_costly_news = false;
        self.verdicts.is_unsaved = false;
        self.comparisons.is_unsaved = false;
    }

    pub(in crate::reconcile) fn note_written(&mut self, target: Target, etag: &str) {
        if let Some(old) = target.replaces {
            self.fingerprints.release(&version_id(target.key, old));
        }
        let id = version_id(target.key, etag);
        self.fingerprints.want(&id);
        self.fingerprints.add(&id, target.fingerprint.to_owned());
    }

    /// Unlike a page, a copy is costly enough to be worth saving the cache for.
    pub(in crate::reconcile) fn note_copied(&mut self, target: Target, etag: &str) {
        self.note_written(target, etag);
        self.has_costly_news = true;
    }

    pub(in crate::reconcile) fn note_removed(&mut self, object: &Object) {
        self.fingerprints.release(&version_id(&object.key, &object.etag));
    }

    /// Differs whenever the contents do, and is far quicker than `encode`. An id settles its verdict,
    /// but for the sums that it had no room for.
    pub(super) fn digest(&self) -> String {
        let Self {
            history,
            verdicts,
            fingerprints,
            settings,
            comparisons,
            samples,
            tallies,
            has_costly_news: _,
        } = self;
        let ids = Vec::from_iter(verdicts.in_order().into_iter().map(|(id, parts)| {
            let scans = parts.iter().filter_map(|part| part.verdict.as_ref().ok());
            (id, Vec::from_iter(scans.filter_map(|scan| scan.figures.trimmed)))
        }));
        digest(&(history, ids, fingerprints, settings, comparisons, samples, tallies), 16)
    }

    /// Valid JSON whose first string is a digest of the rest, so that damage shows.
    pub(super) fn encode(&self) -> String {
        let parts = self.verdicts.in_order().into_values().flatten();
        let scans = parts.filter_map(|part| part.verdict.as_ref().ok());
        let mut json =
            to_json(&Stored { format: FORMAT, cache: self, shared: SharedParts::of(scans) });
        // The seal is put round it in place, since a second copy may take tens of megabytes.
        json.insert_str(0, &format!("[\"{}\",", digest_bytes(json.as_bytes(), SEAL_DIGITS)));
        json + "]"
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
        let parts = cache.verdicts.in_order_mut().into_values().flatten();
        shared.restore(parts.filter_map(|part| part.verdict.as_mut().ok()))?;
        pool.extend(shared);
        cache.verdicts.by_id.retain(|_, parts| {
            parts.iter().all(|part| !part.keys().contains(&KeyHashes::Forgotten))
        });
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
    fingerprints: Kept<String>,
    settings: Kept<FileText>,
}
