//! Reads and writes the cache object.

use super::cache::{self, Cache};
use super::folder::Run;
use crate::digest::digest_bytes;
use crate::fault::Fault;
use crate::naming::Object;
use crate::store::{Target, chunks_of, collect};

/// The cache object, as last read or written.
pub(super) struct StoredCache {
    pub object: Object,
    contents_digest: String,
}

impl Run<'_> {
    /// Lists the mirror, and reads the cache if it has changed.
    pub(super) async fn observe_mirror(&mut self) -> Result<Vec<Object>, Fault> {
        let (mirror, cache_key) = (
            self.reconciler.store.list(&self.folder.mirror_prefix()).await?,
            self.folder.cache_key(),
        );
        self.load_cache(mirror.iter().find(|object| object.key == cache_key)).await?;
        Ok(mirror)
    }

    async fn load_cache(&mut self, listed: Option<&Object>) -> Result<(), Fault> {
        let Some(object) = listed else {
            self.stored = None;
            return Ok(());
        };
        if self.stored.as_ref().is_some_and(|stored| stored.object.etag == object.etag) {
            return Ok(());
        }
        let readable = (1..=cache::MAX_BYTES).contains(&object.size)
            && !object.archived
            && !self.archived.contains(&object.key);
        let bytes = if readable {
            collect(self.reconciler.store.read(object, 0..object.size).await?).await?
        } else {
            Vec::new()
        };
        if let Some(stored) = Cache::decode(&bytes) {
            self.cache.absorb(stored);
        }
        self.stored =
            Some(StoredCache { object: object.clone(), contents_digest: digest_bytes(&bytes, 16) });
        Ok(())
    }

    /// Writes the cache, unless the stored one is the same.
    pub(super) async fn save_cache(&mut self) -> Result<(), Fault> {
        let (key, contents) = (self.folder.cache_key(), self.cache.encode());
        let contents_digest = digest_bytes(contents.as_bytes(), 16);
        if self.stored.as_ref().is_none_or(|stored| stored.contents_digest != contents_digest) {
            self.wrote = true;
            let size = contents.len() as u64;
            let replaces = self.stored.as_ref().map(|stored| stored.object.etag.as_str());
            let target = Target { key: &key, replaces, fingerprint: &contents_digest };
            let etag = self.reconciler.store.write(target, chunks_of(contents)).await?;
            let object =
                Object { key, etag, size, modified: self.reconciler.now(), archived: false };
            self.stored = Some(StoredCache { object, contents_digest });
        }
        self.unsaved = false;
        Ok(())
    }
}
