//! Publishes each alert once, even when workers race, and at least once, even when one dies.

use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};

use super::MAX_PASSES;
use super::folder::Run;
use crate::fault::Fault;
use crate::report::Told;
use crate::table::{Design, Observed};

/// A worker that has not published by now is taken to be dead. Its message comes back later than this.
const CLAIM_SECONDS: u64 = 120;

/// One run's undertaking to publish the alert that is due.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Claim {
    at: i64,
    by: u64,
}

/// Lets a run know its own claim when the write landed but the reply was lost.
pub(super) fn claimant() -> u64 {
    RandomState::new().hash_one(())
}

impl Run<'_> {
    pub(super) async fn announce(
        &mut self,
        design: &Design,
        observed: &Observed,
    ) -> Result<(), Fault> {
        let (now, history) = (self.reconciler.now(), &mut self.cache.history);
        if history.alert_claim.is_some_and(|claim| {
            claim.by != self.claimant && claim.at.abs_diff(now) < CLAIM_SECONDS
        }) {
            return Ok(());
        }
        let alert = history.told.as_ref().and_then(|told| told.news(design, observed));
        let Some((alerts, alert)) = self.reconciler.alerts.as_ref().zip(alert) else {
            (history.told, history.alert_claim) = (Some(Told::of(design)), None);
            return Ok(());
        };
        // The save is conditional, so only one worker gets past it.
        history.alert_claim = Some(Claim { at: now, by: self.claimant });
        let claimed = self.save_cache().await;
        self.cache.history.alert_claim = None;
        claimed?;
        alerts.publish(&alert).await?;
        self.record_told(Told::of(design)).await
    }

    /// Done at once and with insistence: until it is, a later worker would publish the same alert again.
    async fn record_told(&mut self, told: Told) -> Result<(), Fault> {
        for _ in 0..MAX_PASSES {
            (self.cache.history.told, self.cache.history.alert_claim) = (Some(told.clone()), None);
            match self.save_cache().await {
                Err(Fault::Changed { .. }) => {}
                saved => return saved,
            }
            match self.observe_mirror().await {
                Ok(_) | Err(Fault::Changed { .. }) => {}
                Err(fault) => return Err(fault),
            }
        }
        Err(Fault::changed(self.folder.cache_key()))
    }
}
