//! Reads the settings and the files that the cache does not know.

use futures::FutureExt;

use super::cache::verdict_id;
use super::pace::{Halt, Load};
use super::run::Run;
use crate::desired::to_read;
use crate::model::FolderSnapshot;
use crate::service_error::ServiceError;
use crate::settings::{self, FileText, Settings, SettingsError, SettingsFile};

pub(super) async fn read_settings(
    run: &mut Run<'_>,
    snapshot: &FolderSnapshot,
) -> Result<Result<Settings, Vec<SettingsError>>, ServiceError> {
    let table = settings_text(run, SettingsFile::Table, snapshot).await?;
    let columns = settings_text(run, SettingsFile::Columns, snapshot).await?;
    Ok(settings::parse(table.as_ref(), columns.as_ref()))
}

async fn settings_text(
    run: &mut Run<'_>,
    file: SettingsFile,
    snapshot: &FolderSnapshot,
) -> Result<Option<FileText>, ServiceError> {
    let Some(object) = snapshot.object(file.name()) else { return Ok(None) };
    if let Some(text) = run.state.settings_text(object) {
        return Ok(Some(text.clone()));
    }
    if object.archived {
        return Ok(Some(Err(
            file.mistake(None, "The file is in archive storage (Glacier). Upload it again.")
        )));
    }
    let text = match file.check_size(object.size) {
        Err(mistake) => Err(mistake),
        Ok(()) => file.decode(&run.services.read_whole(object).await?),
    };
    run.state.add_settings_text(object, text.clone());
    Ok(Some(text))
}

/// Sees that each chosen file has a verdict, and gives each one's key and the id of that verdict.
pub(super) async fn scan_new_files<'s>(
    run: &mut Run<'_>,
    snapshot: &'s FolderSnapshot,
    settings: &Settings,
) -> Result<Vec<(&'s str, String)>, Halt> {
    let options_digest = settings.read.verdict_digest();
    let (mut ids, mut jobs) = (Vec::new(), Vec::new());
    // Newest first, so that the file that the page samples is still in memory.
    for (object, format) in to_read(snapshot, settings).into_iter().rev() {
        let id = verdict_id(object, &options_digest);
        if !run.state.keep_verdict(&id) {
            let (id, uploads) = (id.clone(), &run.uploads);
            let job = async move { Ok((id, uploads.scan(object, format, &settings.read).await?)) };
            jobs.push((Load::of_reading(object, format), job.boxed_local()));
        }
        ids.push((object.key.as_str(), id));
    }
    run.pace.run(jobs, |(id, parts)| run.state.add_verdict(id, parts)).await?;
    Ok(ids)
}
