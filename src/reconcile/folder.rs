//! The passes over one table folder.

use std::collections::{BTreeMap, BTreeSet};

use futures::stream::{self, StreamExt};

use super::announce::claimant;
use super::cache::{Cache, version_id};
use super::pace::{Halt, Pace};
use super::persist::StoredCache;
use super::{MAX_PASSES, Preview, Progress, REQUESTS_AT_ONCE, Reconciler, Record, Sources};
use crate::fault::Fault;
use crate::naming::{MAX_NAME_BYTES, Object, TableFolder};
use crate::report::Told;
use crate::settings::Settings;
use crate::table::{Design, Known, Observed, Plan, design, plan};

pub(super) struct Run<'a> {
    pub reconciler: &'a Reconciler,
    pub folder: &'a TableFolder,
    pub sources: Sources<'a>,
    pub pace: Pace<'a>,
    pub cache: Cache,
    pub stored: Option<StoredCache>,
    /// Whether the cache holds work that would be lost if the run stopped now.
    pub unsaved: bool,
    /// The ids that the cache has a use for in this pass.
    pub live: BTreeSet<String>,
    pub refused: BTreeMap<String, String>,
    pub claimant: u64,
    /// Objects that turned out to be in archive storage, which a listing does not always show.
    pub archived: BTreeSet<String>,
    /// Whether this pass has written anything.
    pub wrote: bool,
}

impl<'a> Run<'a> {
    pub(super) fn new(
        reconciler: &'a Reconciler,
        folder: &'a TableFolder,
        pause_at: Option<i64>,
    ) -> Self {
        Self {
            reconciler,
            folder,
            sources: Sources::new(reconciler),
            pace: Pace::new(reconciler, pause_at),
            cache: Cache::default(),
            stored: None,
            unsaved: false,
            live: BTreeSet::new(),
            refused: BTreeMap::new(),
            claimant: claimant(),
            archived: BTreeSet::new(),
            wrote: false,
        }
    }

    pub(super) async fn reconcile(mut self, record: &mut Record) -> Result<Progress, Fault> {
        let mut end = Ok(Progress::Unfinished);
        for _ in 0..MAX_PASSES {
            self.wrote = false;
            let passed = self.pass(record).await;
            self.sources.close();
            record.wrote |= self.wrote;
            #[cfg(test)]
            if passed.is_ok() && !self.reconciler.looks_again {
                self.wrote = false;
            }
            match passed {
                Ok(()) if self.wrote => {}
                Ok(()) => return Ok(Progress::InStep),
                Err(Halt::OutOfTime) => break,
                Err(Halt::Fault(fault)) => {
                    end = self.recover(fault).map(|()| Progress::Unfinished);
                    if end.is_err() {
                        break;
                    }
                }
            }
        }
        if self.unsaved {
            // The next run looks again anyway, so a failure here only costs it time.
            _ = self.save_cache().await;
        }
        end
    }

    pub(super) async fn preview(mut self, only: Option<Vec<Object>>) -> Result<Preview, Fault> {
        let mut passes = 0;
        loop {
            passes += 1;
            let previewed = async {
                let observed = self.observe(only.clone()).await?;
                let (settings, design) = self.design(&observed).await?;
                Ok(Preview { plan: self.plan(&observed, &design).await?, design, settings })
            };
            match previewed.await {
                Ok(preview) => return Ok(preview),
                Err(Halt::Fault(fault)) if passes == MAX_PASSES => return Err(fault),
                Err(Halt::Fault(fault)) => self.recover(fault)?,
                Err(Halt::OutOfTime) => {}
            }
        }
    }

    /// Prepares for another pass, if that is all that `fault` calls for.
    fn recover(&mut self, fault: Fault) -> Result<(), Fault> {
        match fault {
            Fault::Changed { .. } => {}
            Fault::Archived { key } => _ = self.archived.insert(key),
            Fault::StaleVerdict { .. } => self.cache.verdicts.clear(),
            other => return Err(other),
        }
        Ok(())
    }

    async fn pass(&mut self, record: &mut Record) -> Result<(), Halt> {
        let observed = self.observe(None).await?;
        let (settings, design) = self.design(&observed).await?;
        let applied = async {
            let plan = self.plan(&observed, &design).await?;
            self.apply(plan, &observed, &settings, record).await?;
            // The page does not wait for an alert that cannot be published.
            let announced = self.announce(&design, &observed).await;
            let shown = async {
                self.update_page(&design, &observed, &settings).await?;
                self.record_history(&design, record).await
            }
            .await;
            Ok(announced.and(shown)?)
        }
        .await;
        record.design = design;
        applied
    }

    /// The order matters. A copy listed before the folder is known to have lost its upload if the folder lacks it,
    /// and a table read before the folder can be replaced on the strength of that listing.
    async fn observe(&mut self, only: Option<Vec<Object>>) -> Result<Observed, Fault> {
        let Reconciler { store, catalog, .. } = self.reconciler;
        let mirror = self.observe_mirror().await?;

        let name = self.folder.table_name();
        let mut tables = Vec::new();
        if (1..=MAX_NAME_BYTES).contains(&name.len()) {
            tables = catalog.tables(&self.folder.department().database(), &name).await?;
            tables.retain(|table| {
                table
                    .name
                    .strip_prefix(&name)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with("__"))
            });
        }

        let mut objects = match only {
            Some(objects) => objects,
            None => store.list(&self.folder.prefix()).await?,
        };
        objects
            .iter_mut()
            .for_each(|object| object.archived |= self.archived.contains(&object.key));
        self.live = mirror
            .iter()
            .chain(&objects)
            .map(|object| version_id(&object.key, &object.etag))
            .collect();
        let observed =
            Observed { bucket: store.uri(), folder: self.folder.clone(), mirror, tables, objects };
        self.cache.history.told.get_or_insert_with(|| Told::evident(&observed));
        Ok(observed)
    }

    /// The settings in force, which are the defaults while they have a mistake, and the folder's design.
    async fn design(&mut self, observed: &Observed) -> Result<(Settings, Design), Halt> {
        let settings = self.read_settings(observed).await?;
        let in_force = settings.clone().unwrap_or_default();
        // While the settings are broken, only a table that still reads its folder has a use for verdicts.
        let wanted = settings.is_ok()
            || observed
                .own_tables()
                .any(|table| table.location.starts_with(observed.location().trim_end_matches('/')));
        let ids = if wanted { self.inspect(observed, &in_force).await? } else { Vec::new() };
        let verdicts = ids
            .iter()
            .filter_map(|(key, id)| Some((*key, self.cache.verdicts.get(id)?.as_slice())))
            .collect();
        let known =
            Known { verdicts, standings: &self.cache.history.standings, refused: &self.refused };
        let design = design(observed, settings.as_ref().map_err(Vec::as_slice), &known);
        Ok((in_force, design))
    }

    async fn plan(&mut self, observed: &Observed, design: &Design) -> Result<Plan, Fault> {
        let now = self.reconciler.now();
        let planned = |cache: &Cache| {
            plan(observed, design, |object| cache.fingerprint(object), &cache.history.retired, now)
        };
        let first = planned(&self.cache);
        if first.unknown.is_empty() {
            return Ok(first);
        }
        self.learn_fingerprints(&first.unknown).await?;
        Ok(planned(&self.cache))
    }

    pub(super) async fn learn_fingerprints(&mut self, objects: &[Object]) -> Result<(), Fault> {
        let store = &self.reconciler.store;
        let ask = async |object| (object, store.fingerprint(object).await);
        let mut answers = stream::iter(objects).map(ask).buffer_unordered(REQUESTS_AT_ONCE);
        while let Some((object, fingerprint)) = answers.next().await {
            self.cache.remember(&object.key, &object.etag, &fingerprint?);
        }
        Ok(())
    }
}
