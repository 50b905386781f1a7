//! Keeps one place's stored status, or its list of loads, up to date. No place ever writes another's.

use super::services::{Services, Writer, Written};
use crate::digest::digest_bytes;
use crate::service_error::ServiceError;

pub(super) struct StatusKeeper<'a> {
    services: &'a Services,
    /// What this run last wrote.
    written: Option<Written>,
    has_tried_to_write: bool,
    is_new_place: bool,
}

impl<'a> StatusKeeper<'a> {
    pub(super) fn new(services: &'a Services) -> Self {
        Self { services, written: None, has_tried_to_write: false, is_new_place: false }
    }

    /// A write that fails may have landed all the same.
    pub(super) fn may_have_changed_it(&self) -> bool {
        self.has_tried_to_write
    }

    /// A place that has never had a page most likely has no status either.
    pub(super) fn note_new_place(&mut self) {
        self.is_new_place = true;
    }

    /// `text` is `None` for a place with no uploads. `record` is what the cache says is there.
    pub(super) async fn update(
        &mut self,
        writer: &Writer<'_>,
        key: &str,
        text: Option<String>,
        record: &mut Option<Written>,
    ) -> Result<(), ServiceError> {
        let Some(text) = text else {
            *record = None;
            let Some(there) = self.services.find(key).await? else { return Ok(()) };
            self.has_tried_to_write = true;
            return writer.remove(&there).await;
        };
        let fingerprint = digest_bytes(text.as_bytes(), 16);
        let mut there = match record.take() {
            Some(remembered) if self.written.as_ref() == Some(&remembered) => Some(remembered),
            // A conditional write shows whether the record was right, which saves a look.
            Some(other) if other.fingerprint != fingerprint && !self.has_tried_to_write => {
                Some(other)
            }
            None if self.is_new_place && !self.has_tried_to_write => None,
            recorded => self.services.find_written(key, recorded).await?,
        };
        if there.as_ref().is_none_or(|there| there.fingerprint != fingerprint) {
            (self.written, self.has_tried_to_write) = (None, true);
            writer.replace(key, &mut there, text, fingerprint).await?;
            self.written.clone_from(&there);
        }
        *record = there;
        Ok(())
    }
}
