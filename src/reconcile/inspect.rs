//! Reads the settings and the files that the cache does not know.

use futures::FutureExt;

use super::cache::{verdict_id, version_id};
use super::folder::Run;
use super::pace::{Halt, Load};
use crate::fault::Fault;
use crate::settings::{FileText, Mistake, Settings, SettingsFile};
use crate::store::collect;
use crate::table::{Observed, to_read};

impl Run<'_> {
    pub(super) async fn read_settings(
        &mut self,
        observed: &Observed,
    ) -> Result<Result<Settings, Vec<Mistake>>, Fault> {
        let table = self.settings_text(SettingsFile::Table, observed).await?;
        let columns = self.settings_text(SettingsFile::Columns, observed).await?;
        Ok(Settings::parse(table.as_ref(), columns.as_ref()))
    }

    async fn settings_text(
        &mut self,
        file: SettingsFile,
        observed: &Observed,
    ) -> Result<Option<FileText>, Fault> {
        let Some(object) = observed.object(file.name()) else { return Ok(None) };
        let id = version_id(&object.key, &object.etag);
        if let Some(text) = self.cache.settings.get(&id) {
            return Ok(Some(text.clone()));
        }
        if object.archived {
            return Ok(Some(Err(
                file.mistake(None, "The file is in archive storage (Glacier). Upload it again.")
            )));
        }
        let text = match file.check_size(object.size) {
            Err(mistake) => Err(mistake),
            Ok(()) if object.size == 0 => Ok(String::new()),
            Ok(()) => file
                .decode(&collect(self.reconciler.store.read(object, 0..object.size).await?).await?),
        };
        self.cache.settings.insert(id, text.clone());
        Ok(Some(text))
    }

    /// Sees that each chosen file has a verdict, and gives each one's key and the id of that verdict.
    pub(super) async fn inspect<'o>(
        &mut self,
        observed: &'o Observed,
        settings: &Settings,
    ) -> Result<Vec<(&'o str, String)>, Halt> {
        let options_digest = settings.read.verdict_digest();
        let (mut ids, mut jobs) = (Vec::new(), Vec::new());
        // Newest first, so that the file that the page samples is still in memory.
        for (object, kind) in to_read(observed, settings).into_iter().rev() {
            let id = verdict_id(object, &options_digest);
            if !self.cache.verdicts.contains_key(&id) {
                let (id, sources) = (id.clone(), &self.sources);
                let job =
                    async move { Ok((id, sources.scan(object, kind, &settings.read).await?)) };
                jobs.push((Load::of_reading(object, kind), job.boxed_local()));
            }
            self.live.insert(id.clone());
            ids.push((object.key.as_str(), id));
        }
        let mut last_header = None;
        self.pace
            .run(jobs, |(id, mut scanned)| {
                // Thousands of files with one header should hold it in memory once.
                for scan in scanned.iter_mut().filter_map(|scanned| scanned.verdict.as_mut().ok()) {
                    match &last_header {
                        Some(header) if *header == scan.header => {
                            scan.header = std::rc::Rc::clone(header)
                        }
                        _ => last_header = Some(scan.header.clone()),
                    }
                }
                self.cache.verdicts.insert(id, scanned);
                self.unsaved = true;
            })
            .await?;
        Ok(ids)
    }
}
