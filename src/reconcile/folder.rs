//! One pass over a table folder.

use std::collections::{BTreeMap, BTreeSet};

use super::apply::apply;
use super::inspect::{read_settings, work_out};
use super::pace::Halt;
use super::page::update_folder_page;
use super::previews::offers;
use super::run::{Run, RunLog};
use super::state::MAX_BYTES;
use super::unfinished::UNFINISHED;
use crate::desired::{DesiredFolder, Offers};
use crate::model::{
    FileReport, FolderSnapshot, LoadLog, Status, StoredSchema, has_room_for_copies, upload_id_of,
};
use crate::naming::{ATTENTION_PAGE, MAX_NAME_BYTES, Object, TableFolder};
use crate::plan::{MirrorRecord, Plan, plan};
use crate::report::{LastAlerted, Question, load_list, questions, status};
use crate::service_error::ServiceError;
use crate::settings::{Settings, SettingsFile};

/// An event that has not come by now never will.
const EVENT_SECONDS: i64 = 3600;

pub(crate) struct Preview {
    pub desired: DesiredFolder,
    pub offers: Offers,
    pub settings: Settings,
    pub questions: Vec<Question>,
    pub plan: Plan,
}

pub(super) async fn pass(
    run: &mut Run<'_>,
    folder: &TableFolder,
    log: &mut RunLog,
) -> Result<(), Halt> {
    let snapshot = observe(run, folder, None).await?;
    let mut settings = read_settings(run, &snapshot).await?;
    // The function has the key, so a command that lacks it must not turn the folder red.
    let has_hashes =
        snapshot.own_tables().any(|table| !StoredSchema::inferred(table).hashed.is_empty());
    if run.services.policy.is_a_command && settings.lacks_a_mask_key() && has_hashes {
        return Err(ServiceError::NoMaskKey.into());
    }
    run.exposure.note_masks(&snapshot, &settings);
    run.state.obstacles.check_role(run.services, &snapshot).await?;
    run.exposure.take_offline_if_slow(&run.writer, &snapshot).await?;
    // Two of a large folder's would not fit in memory.
    log.desired = DesiredFolder::default();
    log.desired = work_out(run, &snapshot, &mut settings).await?;
    run.exposure.note_files(&snapshot, &log.desired);
    run.exposure.take_offline_if_slow(&run.writer, &snapshot).await?;
    let plan = plan_writes(run, &snapshot, &log.desired).await?;
    apply(run, plan, &snapshot, &mut log.table_writes).await?;
    run.exposure.note_mended();
    let offers = offers(run, &snapshot, &settings, &log.desired).await?;

    // The department's own pass tells of a mistake in the defaults, once for all its folders.
    let announced =
        if settings.has_broken_defaults { Ok(()) } else { announce(run, &snapshot, log).await };
    if log.holds_an_alert && !run.state.is_stored() {
        // With no record that an alert is due, a red page would pass for proof that it was sent.
        run.state.save(&run.writer).await?;
    }
    // The page does not wait for an alert that cannot be published.
    let shown = show(run, &snapshot, &settings, &offers, log).await;
    Ok(announced.and(shown)?)
}

async fn announce(
    run: &mut Run<'_>,
    snapshot: &FolderSnapshot,
    log: &mut RunLog,
) -> Result<(), ServiceError> {
    let (desired, now, last) =
        (&log.desired, run.services.now(), &run.state.history().last_alerted);
    log.holds_an_alert = run.occasion.can_return
        && last.as_ref().is_some_and(|last| last.is_mid_burst(desired, now));
    if log.holds_an_alert {
        return Ok(());
    }
    let current = LastAlerted::of(desired, snapshot);
    run.alerter
        .announce(&mut run.state, &run.writer, current, |last| last.news(desired, snapshot))
        .await
}

/// Writes the page, the status and the cache.
async fn show(
    run: &mut Run<'_>,
    snapshot: &FolderSnapshot,
    settings: &Settings,
    offers: &Offers,
    log: &mut RunLog,
) -> Result<(), ServiceError> {
    let (folder, desired) = (&snapshot.folder, &log.desired);
    update_folder_page(run, desired, offers, snapshot, settings).await?;
    if !snapshot.has_a_page() {
        run.status.note_new_place();
        run.load_list.note_new_place();
    }
    let text = load_list::stored(folder, &desired.loads);
    run.load_list
        .update(&run.writer, &folder.loads_key(), text, &mut run.state.history().load_list)
        .await?;
    run.state.history().loads.clone_from(&desired.loads);
    let text = status::of_folder(folder, desired);
    run.status
        .update(&run.writer, &folder.status_key(), text, &mut run.state.history().status)
        .await?;
    let unannounced =
        if run.occasion.is_sweep { count_unannounced(run, snapshot, desired) } else { 0 };
    record_results(run, folder, desired, &mut log.news).await?;
    log.unannounced += unannounced;
    Ok(())
}

/// The uploads that no pass has seen, although their events should long since have come.
fn count_unannounced(run: &mut Run<'_>, snapshot: &FolderSnapshot, desired: &DesiredFolder) -> u64 {
    let old = run.services.now() - EVENT_SECONDS;
    let seen = &run.state.history().last_results;
    // A table with no record has just been adopted, or has lost its cache.
    if seen.is_empty() && snapshot.own_tables().next().is_some() {
        return 0;
    }
    let unseen = desired.files.iter().map(|report| &report.file).filter(|file| {
        let is_recorded = desired.results.get(&file.id).is_some_and(|now| now.is_about(file));
        let id = upload_id_of(&file.id);
        let mut before =
            seen.range(id.to_owned()..).take_while(|(name, _)| upload_id_of(name) == id);
        file.object.modified < old
            && is_recorded
            && !before.any(|(_, result)| result.is_about(file))
    });
    BTreeSet::from_iter(unseen.map(|file| &file.path)).len() as u64
}

pub(super) async fn preview(
    run: &mut Run<'_>,
    folder: &TableFolder,
    only: Option<Vec<Object>>,
) -> Result<Preview, Halt> {
    let snapshot = observe(run, folder, only).await?;
    let mut settings = read_settings(run, &snapshot).await?;
    let desired = work_out(run, &snapshot, &mut settings).await?;
    let offers = offers(run, &snapshot, &settings, &desired).await?;
    let questions = questions(folder, &desired, &offers, &settings);
    Ok(Preview {
        questions,
        plan: plan_writes(run, &snapshot, &desired).await?,
        desired,
        offers,
        settings,
    })
}

pub(crate) struct MaskedFolder {
    pub uploads: usize,
    pub tables: Vec<String>,
}

/// `None` unless the folder has a mask, and an upload or a table. It reads no upload.
pub(super) async fn masked(
    run: &mut Run<'_>,
    folder: &TableFolder,
) -> Result<Option<MaskedFolder>, ServiceError> {
    let snapshot = observe(run, folder, None).await?;
    let settings = read_settings(run, &snapshot).await?;
    let tables = Vec::from_iter(snapshot.own_tables_and_views().map(|table| table.name.clone()));
    let uploads = snapshot.uploads().len();
    // Masks that cannot be read may be there all the same.
    let is_masked = settings.read.privacy.is_on()
        || settings.mistakes.iter().any(|mistake| mistake.file == SettingsFile::Columns);
    Ok((is_masked && uploads + tables.len() > 0).then_some(MaskedFolder { uploads, tables }))
}

/// The folder is listed last. So a copy with no upload in that listing has really lost it, and a
/// table is never replaced on the strength of a listing that is older than the table.
async fn observe(
    run: &mut Run<'_>,
    folder: &TableFolder,
    only: Option<Vec<Object>>,
) -> Result<FolderSnapshot, ServiceError> {
    let mut mirror = run.state.list_and_load().await?;
    if !folder.has_a_safe_name() && has_room_for_copies(folder) {
        mirror.extend(run.services.list(&folder.escaped_prefix()).await?);
    }

    let name = folder.table_name();
    let mut tables = Vec::new();
    if (1..=MAX_NAME_BYTES).contains(&name.len()) {
        tables = run.services.tables(folder.department(), &name).await?;
        tables.retain(|table| {
            table
                .name
                .strip_prefix(&name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with("__"))
        });
    }

    let (location, mut partitions) =
        (run.services.bucket_uri() + &folder.prefix(), BTreeMap::new());
    for table in tables.iter().filter(|table| !table.storage.partition_keys.is_empty()) {
        if table.owner(&name).as_ref() == Some(&location) {
            partitions.insert(
                table.name.clone(),
                run.services.partitions(folder.department(), &table.name).await?,
            );
        }
    }
    let above = run.services.list_above(folder.department()).await?;
    let mut objects = match only {
        Some(objects) => objects,
        None => run.services.list(&folder.prefix()).await?,
    };
    run.state.make_room_for(&objects).await;
    run.state.recall_slow(&objects, run.occasion.is_sweep);
    objects.iter_mut().for_each(|object| object.archived = run.state.obstacles.is_archived(object));
    run.state.cache.set_listed(
        mirror.iter().chain(&objects).chain(above.defaults().map(|(_, object)| object)),
    );
    let snapshot = FolderSnapshot {
        bucket: run.services.bucket_uri(),
        folder: folder.clone(),
        mirror,
        tables,
        partitions,
        objects,
        above,
    };
    run.state.share_out_sums(snapshot.uploads().len());
    if run.state.history().last_alerted.is_none() {
        let was_red = was_red(run, &snapshot).await?;
        run.state.history().last_alerted = Some(LastAlerted::inferred(&snapshot, was_red));
    }
    if run.state.history().loads.uploads.is_empty() && snapshot.has_a_page() {
        run.state.history().loads = stored_loads(run, folder).await?;
    }
    Ok(snapshot)
}

/// The log of loads outlives a cache that is lost.
async fn stored_loads(run: &Run<'_>, folder: &TableFolder) -> Result<LoadLog, ServiceError> {
    match run.services.find(&folder.loads_key()).await? {
        Some(object) if object.size <= MAX_BYTES && !object.archived => {
            Ok(load_list::read(&run.services.read_whole(&object).await?))
        }
        _ => Ok(LoadLog::default()),
    }
}

/// Whether the folder has a red page that came with an alert.
async fn was_red(run: &mut Run<'_>, snapshot: &FolderSnapshot) -> Result<bool, ServiceError> {
    let Some(page) = snapshot.object(ATTENTION_PAGE) else { return Ok(false) };
    run.state.fetch_fingerprints(std::slice::from_ref(page)).await?;
    Ok(run.state.fingerprint(page) != Some(UNFINISHED))
}

async fn plan_writes(
    run: &mut Run<'_>,
    snapshot: &FolderSnapshot,
    desired: &DesiredFolder,
) -> Result<Plan, ServiceError> {
    let now = run.services.now();
    let first = plan(snapshot, desired, &run.state, now);
    if first.unknown.is_empty() {
        return Ok(first);
    }
    run.state.fetch_fingerprints(&first.unknown).await?;
    Ok(plan(snapshot, desired, &run.state, now))
}

/// Saves the cache, which goes with the last upload. Only the worker whose save lands reports the
/// news.
async fn record_results(
    run: &mut Run<'_>,
    folder: &TableFolder,
    desired: &DesiredFolder,
    news: &mut Vec<FileReport>,
) -> Result<(), ServiceError> {
    if desired.files.is_empty() {
        return run.state.erase(&run.writer).await;
    }
    let before = std::mem::replace(&mut run.state.history().last_results, desired.results.clone());
    run.state.cache.forget_the_rest();
    if let Err(error) = run.state.save(&run.writer).await {
        run.state.history().last_results = before;
        return Err(error);
    }
    for report in &desired.files {
        if desired
            .results
            .get(&report.file.id)
            .is_some_and(|now| before.get(&report.file.id) != Some(now))
        {
            log_file(folder, report);
            news.push(report.clone());
        }
    }
    Ok(())
}

fn log_file(folder: &TableFolder, report: &FileReport) {
    let (department, table) =
        (folder.department().name(), report.table.clone().unwrap_or(folder.table_name()));
    let (key, file) = (&report.file.object.key, &report.name);
    let (outcome, reason) = (report.status.to_string(), report.messages().join(" "));
    let code = report.problems.first().map(|problem| problem.kind.code());
    if report.status == Status::Rejected {
        tracing::error!(department, table, key, file, outcome, code, reason, "file");
    } else {
        tracing::info!(
            department,
            table,
            key,
            file,
            outcome,
            code,
            reason,
            rows = report.rows,
            "file"
        );
    }
}
