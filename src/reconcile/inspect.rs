//! Reads the settings and the files that the cache does not know.

use futures::FutureExt;

use super::cache::verdict_id;
use super::pace::{Halt, Load};
use super::run::Run;
use crate::desired::{privacy, to_read};
use crate::model::FolderSnapshot;
use crate::naming::{COLUMN_SETTINGS, Object, TABLE_SETTINGS};
use crate::service_error::ServiceError;
use crate::settings::{self, FileText, Misnamed, Settings, SettingsFile, SettingsTexts};

const MISNAMED_FILES_READ: usize = 5;

pub(super) async fn read_settings(
    run: &mut Run<'_>,
    snapshot: &FolderSnapshot,
) -> Result<Settings, ServiceError> {
    let mut texts = SettingsTexts {
        table: settings_text(run, SettingsFile::Table, snapshot.object(TABLE_SETTINGS)).await?,
        columns: settings_text(run, SettingsFile::Columns, snapshot.object(COLUMN_SETTINGS))
            .await?,
        misnamed: Vec::new(),
    };
    let paths = snapshot.objects.iter().map(|object| (snapshot.folder.path(object), object));
    let misnamed =
        paths.filter_map(|(path, object)| Some((path, object, SettingsFile::nearly_named(path)?)));
    for (path, object, meant) in misnamed.take(MISNAMED_FILES_READ) {
        let text =
            settings_text(run, meant, Some(object).filter(|_| meant == SettingsFile::Columns))
                .await?;
        texts.misnamed.push(Misnamed { name: path.to_owned(), meant, text });
    }
    let mut settings = settings::parse(&texts);
    settings.read.privacy = privacy(snapshot, &settings);
    Ok(settings)
}

async fn settings_text(
    run: &mut Run<'_>,
    file: SettingsFile,
    object: Option<&Object>,
) -> Result<Option<FileText>, ServiceError> {
    let Some(object) = object else { return Ok(None) };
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
        Ok(()) => Ok(SettingsFile::decode(&run.services.read_whole(object).await?)),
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
