//! All that a run remembers about its place, and the one object in which that is stored between
//! runs.

use std::collections::HashSet;

use futures::stream::{self, StreamExt};
use tokio::sync::SemaphorePermit;

use super::cache::{self, Cache, History, version_id};
use super::obstacles::Obstacles;
use super::shared::Pool;
use super::verdicts::share_out_sums;
use crate::desired::Findings;
use crate::input::PartVerdict;
use crate::model::Generation;
use crate::naming::{MAX_KEY_BYTES, Object, Place};
use crate::plan::MirrorRecord;
use crate::reconcile::services::{REQUESTS_AT_ONCE, Services, Writer};
use crate::service_error::ServiceError;
use crate::store::{Target, chunks_of};

const LARGE_LISTING: usize = 1_000;
const LARGE_CACHE_BYTES: u64 = 1 << 20;

/// The cache object, as last read or written.
struct StoredCache {
    object: Object,
    /// `None` if it is damaged.
    digest: Option<String>,
}

pub(in crate::reconcile) struct State<'a> {
    services: &'a Services,
    place: &'a Place,
    pub cache: Cache,
    stored: Option<StoredCache>,
    pool: Pool,
    /// About how many files, members and sheets share the folder's room for sums.
    files: usize,
    pub obstacles: Obstacles,
    /// Held while the folder is a large one.
    room: Option<SemaphorePermit<'a>>,
}

impl<'a> State<'a> {
    pub(in crate::reconcile) fn new(services: &'a Services, place: &'a Place) -> Self {
        Self {
            services,
            place,
            cache: Cache::default(),
            stored: None,
            pool: Pool::default(),
            files: 0,
            obstacles: Obstacles::default(),
            room: None,
        }
    }

    /// Lists the place's mirror, and takes in the stored cache if it has changed.
    pub(in crate::reconcile) async fn list_and_load(
        &mut self,
    ) -> Result<Vec<Object>, ServiceError> {
        let prefix = self.place.mirror_prefix();
        let mirror = match self.place {
            Place::Folder(_) => self.services.list(&prefix).await?,
            Place::Department(_) | Place::Overview(_) => {
                self.services.list_level(&prefix).await?.objects
            }
        };
        self.make_room_for(&mirror).await;
        self.load(&mirror).await?;
        Ok(mirror)
    }

    /// Large folders take turns, so that a batch of them stays within the function's memory.
    pub(in crate::reconcile) async fn make_room_for(&mut self, listing: &[Object]) {
        let key = self.place.cache_key();
        let has_a_large_cache =
            listing.iter().any(|object| object.size > LARGE_CACHE_BYTES && object.key == key);
        if self.room.is_none() && (listing.len() > LARGE_LISTING || has_a_large_cache) {
            self.room = self.services.room.acquire().await.ok();
        }
    }

    /// Brings the stored record of slow uploads together with what this run has found.
    pub(in crate::reconcile) fn recall_slow(&mut self, objects: &[Object], is_sweep: bool) {
        let stored = std::mem::take(&mut self.cache.history.too_slow);
        let found: HashSet<String> = self.obstacles.too_slow().cloned().collect();
        if stored.is_empty() && found.is_empty() {
            return;
        }
        for object in objects {
            let id = version_id(&object.key, &object.etag);
            if found.contains(&object.key) || (!is_sweep && stored.contains(&id)) {
                self.obstacles.note_too_slow(&object.key);
                self.cache.has_costly_news |= !stored.contains(&id);
                self.cache.history.too_slow.insert(id);
            }
        }
    }

    pub(in crate::reconcile) async fn load(
        &mut self,
        mirror: &[Object],
    ) -> Result<(), ServiceError> {
        let key = self.place.cache_key();
        let Some(object) = mirror.iter().find(|object| object.key == key) else {
            self.stored = None;
            return Ok(());
        };
        if self.stored.as_ref().is_some_and(|stored| stored.object.etag == object.etag) {
            return Ok(());
        }
        let is_readable = object.size <= cache::MAX_BYTES && !self.obstacles.is_archived(object);
        let bytes = if is_readable { self.services.read_whole(object).await? } else { Vec::new() };
        let stored = Cache::decode(&bytes, &mut self.pool);
        let digest = stored.as_ref().map(Cache::digest);
        if let Some(stored) = stored {
            self.cache.absorb(stored);
        }
        self.stored = Some(StoredCache { object: object.clone(), digest });
        Ok(())
    }

    /// Writes the cache, unless the stored one is the same. It fails if another worker has written
    /// it meanwhile.
    pub(in crate::reconcile) async fn save(
        &mut self,
        writer: &Writer<'_>,
    ) -> Result<(), ServiceError> {
        let key = self.place.cache_key();
        let digest = self.cache.digest();
        let is_new =
            self.stored.as_ref().is_none_or(|cache| cache.digest.as_ref() != Some(&digest));
        // A folder whose name is too long must still get its page.
        if is_new && key.len() <= MAX_KEY_BYTES {
            let contents = self.cache.encode();
            let size = contents.len() as u64;
            let replaces = self.stored.as_ref().map(|stored| stored.object.etag.as_str());
            let target = Target { key: &key, replaces, fingerprint: &digest };
            let etag = writer.write(target, chunks_of(contents)).await?;
            let object = Object { key, etag, size, modified: self.services.now(), archived: false };
            self.stored = Some(StoredCache { object, digest: Some(digest) });
        }
        self.cache.note_saved();
        Ok(())
    }

    /// For a run that stops early.
    pub(in crate::reconcile) async fn save_progress(&mut self, writer: &Writer<'_>) {
        if self.cache.is_unsaved() {
            // The next run looks again anyway, so a failure here only costs it time.
            _ = self.save(writer).await;
        }
    }

    /// For a place with no uploads left.
    pub(in crate::reconcile) async fn erase(
        &mut self,
        writer: &Writer<'_>,
    ) -> Result<(), ServiceError> {
        self.cache = Cache::default();
        match self.stored.take() {
            Some(stored) => writer.remove(&stored.object).await,
            None => Ok(()),
        }
    }

    pub(in crate::reconcile) fn is_stored(&self) -> bool {
        self.stored.is_some()
    }

    pub(in crate::reconcile) fn history(&mut self) -> &mut History {
        &mut self.cache.history
    }

    pub(in crate::reconcile) async fn fetch_fingerprints(
        &mut self,
        objects: &[Object],
    ) -> Result<(), ServiceError> {
        let services = self.services;
        let requests =
            stream::iter(objects).map(async |object| (object, services.fingerprint(object).await));
        let mut answers = requests.buffer_unordered(REQUESTS_AT_ONCE);
        while let Some((object, fingerprint)) = answers.next().await {
            self.cache
                .fingerprints
                .by_id
                .insert(version_id(&object.key, &object.etag), fingerprint?);
        }
        Ok(())
    }

    /// Shares the room for sums among that many `uploads`, or the parts that the last pass found in them.
    pub(in crate::reconcile) fn share_out_sums(&mut self, uploads: usize) {
        self.files = uploads.max(self.cache.history.last_results.len());
        self.cache.verdicts.by_id.retain(|_, parts| share_out_sums(parts, self.files));
    }

    pub(in crate::reconcile) fn add_verdict(&mut self, id: String, mut parts: Vec<PartVerdict>) {
        share_out_sums(&mut parts, self.files);
        for scan in parts.iter_mut().filter_map(|part| part.verdict.as_mut().ok()) {
            self.pool.share(scan);
        }
        self.cache.verdicts.add(&id, parts);
    }

    /// `verdict_ids` are the key of each file that is read, and the id of its verdict. Of two, the
    /// later counts.
    pub(in crate::reconcile) fn findings<'s, 'i>(
        &'s self,
        verdict_ids: impl Iterator<Item = (&'s str, &'i str)>,
    ) -> Findings<'s> {
        let verdicts = verdict_ids.filter_map(|(key, id)| {
            let stored = self.cache.verdicts.get(id).map(Vec::as_slice);
            Some((key, self.obstacles.verdict(key).or(stored)?))
        });
        Findings {
            verdicts: verdicts.collect(),
            last_results: &self.cache.history.last_results,
            markers_seen: &self.cache.history.markers_seen,
            loads: &self.cache.history.loads,
            refused: &self.obstacles.refused,
            samples: &self.cache.samples.by_id,
            tallies: &self.cache.tallies.by_id,
            comparisons: &self.cache.comparisons.by_id,
            now: self.services.now(),
        }
    }
}

impl MirrorRecord for State<'_> {
    fn fingerprint(&self, object: &Object) -> Option<&str> {
        self.cache.fingerprints.get(&version_id(&object.key, &object.etag)).map(String::as_str)
    }

    fn retired_at(&self, generation: &Generation) -> Option<i64> {
        self.cache.history.retired.get(generation.name()).copied()
    }
}
