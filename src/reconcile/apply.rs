//! Carries out a plan, and records what became of each file.

use futures::FutureExt;

use super::Record;
use super::cache::version_id;
use super::folder::Run;
use super::pace::{Halt, Load};
use crate::fault::Fault;
use crate::naming::{Object, is_page};
use crate::settings::Settings;
use crate::store::{Target, chunks_of};
use crate::table::{CopyWrite, Design, Filling, Observed, Outcome, Plan, Status, TableWrite};

impl Run<'_> {
    pub(super) async fn apply(
        &mut self,
        mut plan: Plan,
        observed: &Observed,
        settings: &Settings,
        record: &mut Record,
    ) -> Result<(), Halt> {
        plan.tables.retain(|write| {
            matches!(write, TableWrite::Delete(_))
                || !self.refused.contains_key(&write.table().name)
        });
        self.wrote |= !plan.is_empty();
        self.remove(&plan.strays).await?;
        self.write_copies(&plan.copies, settings).await?;
        if plan.tables.iter().any(TableWrite::is_risky) {
            self.confirm_listing(observed).await?;
        }
        for write in plan.tables {
            self.write_table(&write).await?;
            record.table_writes.push(write);
        }
        self.remove(&plan.leftovers).await?;
        self.cache.history.retired = plan.retired;
        Ok(())
    }

    async fn write_copies(
        &mut self,
        copies: &[CopyWrite],
        settings: &Settings,
    ) -> Result<(), Halt> {
        let (store, sources) = (&self.reconciler.store, &self.sources);
        let jobs = copies.iter().map(|CopyWrite { key, replaces, copy }| {
            let target =
                Target { key, replaces: replaces.as_deref(), fingerprint: &copy.fingerprint };
            let load = match &copy.filling {
                Filling::Rewritten(source, _) => Load::of_reading(&source.object, source.kind),
                _ => Load::Light,
            };
            let job = async move {
                let etag = match &copy.filling {
                    Filling::Verbatim(object) => store.copy(object, target).await?,
                    Filling::Rewritten(source, shape) => {
                        store
                            .write(target, sources.rewritten(source, shape, &settings.read).await?)
                            .await?
                    }
                    Filling::Kept | Filling::Nothing => store.write(target, chunks_of("")).await?,
                };
                Ok((target, etag))
            };
            (load, job.boxed_local())
        });
        let written = |(target, etag): (Target, String)| {
            self.cache.remember(target.key, &etag, target.fingerprint);
            if let Some(old) = target.replaces {
                self.live.remove(&version_id(target.key, old));
            }
            self.live.insert(version_id(target.key, &etag));
            self.unsaved = true;
        };
        self.pace.run(jobs.collect(), written).await
    }

    pub(super) async fn remove(&mut self, objects: &[Object]) -> Result<(), Halt> {
        let store = &self.reconciler.store;
        let jobs = objects.iter().map(|object| {
            (Load::Light, store.remove(object).map(move |done| done.map(|()| object)).boxed_local())
        });
        self.pace
            .run(jobs.collect(), |object| {
                _ = self.live.remove(&version_id(&object.key, &object.etag))
            })
            .await
    }

    async fn confirm_listing(&self, observed: &Observed) -> Result<(), Fault> {
        let now = self.reconciler.store.list(&self.folder.prefix()).await?;
        let versions = |objects: &[Object]| -> Vec<(String, String)> {
            let theirs = objects.iter().filter(|object| !is_page(self.folder.path(object)));
            theirs.map(|object| (object.key.clone(), object.etag.clone())).collect()
        };
        if versions(&now) == versions(&observed.objects) {
            Ok(())
        } else {
            Err(Fault::changed(self.folder.prefix()))
        }
    }

    async fn write_table(&mut self, write: &TableWrite) -> Result<(), Fault> {
        let (catalog, department) = (&self.reconciler.catalog, self.folder.department());
        let (database, table) = (department.database(), write.table());
        let (outcome, written) = match write {
            TableWrite::Create(_) => ("created", catalog.create(&database, table).await),
            TableWrite::Update { .. } => ("updated", catalog.update(&database, table).await),
            TableWrite::Delete(_) => ("deleted", catalog.delete(&database, &table.name).await),
        };
        let (department, key) = (department.name(), self.folder.prefix());
        match written {
            Ok(()) => tracing::info!(
                department,
                table = table.name,
                key,
                outcome,
                reason = write.summary(),
                "table"
            ),
            // No retry cures this, so the next pass tells the uploader instead.
            Err(Fault::Refused { detail, .. }) if !matches!(write, TableWrite::Delete(_)) => {
                tracing::error!(
                    department,
                    table = table.name,
                    key,
                    outcome = "refused",
                    reason = detail,
                    "table"
                );
                self.refused.insert(table.name.clone(), detail);
                return Err(Fault::changed(&table.name));
            }
            Err(fault) => return Err(fault),
        }
        Ok(())
    }

    /// Saves the cache, which goes with the last upload. Only the worker whose save lands reports the news.
    pub(super) async fn record_history(
        &mut self,
        design: &Design,
        record: &mut Record,
    ) -> Result<(), Fault> {
        if design.files.is_empty() {
            (self.cache, self.unsaved) = Default::default();
            if let Some(stored) = self.stored.take() {
                self.wrote = true;
                self.reconciler.store.remove(&stored.object).await?;
            }
            return Ok(());
        }
        let before = std::mem::replace(&mut self.cache.history.standings, design.standings.clone());
        self.cache.keep_only(&self.live);
        if let Err(fault) = self.save_cache().await {
            self.cache.history.standings = before;
            return Err(fault);
        }
        let is_news = |file: &&Outcome| {
            design.standings.get(&file.id).is_some_and(|now| before.get(&file.id) != Some(now))
        };
        for file in design.files.iter().filter(is_news) {
            self.log(file);
            record.news.push(file.clone());
        }
        Ok(())
    }

    fn log(&self, file: &Outcome) {
        let (department, table) = (
            self.folder.department().name(),
            file.table.clone().unwrap_or(self.folder.table_name()),
        );
        let (key, outcome, reason) =
            (&file.object.key, file.status.to_string(), file.messages().join(" "));
        if file.status == Status::Rejected {
            tracing::error!(department, table, key, file = file.name, outcome, reason, "file");
        } else {
            tracing::info!(
                department,
                table,
                key,
                file = file.name,
                outcome,
                reason,
                rows = file.rows,
                "file"
            );
        }
    }
}
