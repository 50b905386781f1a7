//! Keeps exactly one status page in a folder that has uploads.

use super::cache::version_id;
use super::folder::Run;
use crate::fault::Fault;
use crate::naming::{ATTENTION_PAGE, READY_PAGE};
use crate::report::{Page, SAMPLE_ROWS, SAMPLED_TABLES};
use crate::settings::Settings;
use crate::store::{Target, chunks_of};
use crate::table::{Design, Observed};

impl Run<'_> {
    pub(super) async fn update_page(
        &mut self,
        design: &Design,
        observed: &Observed,
        settings: &Settings,
    ) -> Result<(), Fault> {
        let page = Page::of_folder(self.folder, design);
        let wanted = page.as_ref().map(Page::name);
        if let Some(page) = page {
            self.write_page(page, design, observed, settings).await?;
        }
        let unwanted =
            [READY_PAGE, ATTENTION_PAGE].into_iter().filter(|&name| Some(name) != wanted);
        for object in unwanted.filter_map(|name| observed.object(name)) {
            self.wrote = true;
            self.reconciler.store.remove(object).await?;
            self.live.remove(&version_id(&object.key, &object.etag));
        }
        Ok(())
    }

    async fn write_page(
        &mut self,
        mut page: Page,
        design: &Design,
        observed: &Observed,
        settings: &Settings,
    ) -> Result<(), Fault> {
        let (there, fingerprint) = (observed.object(page.name()), page.fingerprint());
        if let Some(object) = there {
            if self.cache.fingerprint(object).is_none() {
                self.learn_fingerprints(std::slice::from_ref(object)).await?;
            }
            if self.cache.fingerprint(object) == Some(&fingerprint) && !object.archived {
                return Ok(());
            }
            self.live.remove(&version_id(&object.key, &object.etag));
        }
        for (at, table) in design.tables.iter().enumerate().take(SAMPLED_TABLES) {
            let Some((shape, source)) = table.sample() else { continue };
            let mut rows = Vec::new();
            let keep = |cells: &mut dyn Iterator<Item = &str>| {
                rows.push(cells.map(str::to_owned).collect());
                rows.len() < SAMPLE_ROWS
            };
            match self.sources.each_row(source, shape, &settings.read, keep).await {
                Ok(()) | Err(Fault::Archived { .. }) => page.set_sample(at, rows),
                Err(fault) => return Err(fault),
            }
        }
        let key = self.folder.key(page.name());
        let target = Target {
            key: &key,
            replaces: there.map(|object| object.etag.as_str()),
            fingerprint: &fingerprint,
        };
        self.wrote = true;
        let etag = self.reconciler.store.write(target, chunks_of(page.html())).await?;
        self.cache.remember(&key, &etag, &fingerprint);
        self.live.insert(version_id(&key, &etag));
        let (department, table, key) =
            (self.folder.department().name(), self.folder.table_name(), self.folder.prefix());
        for notice in design.notices.iter().filter(|notice| notice.needs_attention()) {
            tracing::warn!(
                department,
                table,
                key,
                outcome = "needs attention",
                reason = notice.to_string(),
                "folder"
            );
        }
        Ok(())
    }
}
