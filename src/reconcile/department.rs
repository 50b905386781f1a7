//! One pass over a department, which tells it about files that are in no table folder.

use super::page::{is_up_to_date, write_page};
use super::run::{Run, RunLog};
use super::services::Services;
use crate::model::is_upload;
use crate::naming::{ATTENTION_PAGE, Department, MIRROR_FOLDER, Object, SHARED_FOLDER};
use crate::plan::MirrorRecord;
use crate::report::{Alert, LastAlerted, Page};
use crate::service_error::ServiceError;

/// Format 1 gave this fingerprint to a page whose alert could not be published.
const UNTOLD: &str = "untold";

struct Listing {
    /// What is directly in the department or in its reserved folder, our page among them.
    objects: Vec<Object>,
    has_cache: bool,
}

pub(super) async fn pass(
    run: &mut Run<'_>,
    department: &Department,
    log: &mut RunLog,
) -> Result<(), ServiceError> {
    let Listing { objects, has_cache } = list(run.services, department).await?;
    if has_cache {
        run.state.list_and_load().await?;
    } else {
        run.state.load(&[]).await?;
    }
    let key = department.prefix() + ATTENTION_PAGE;
    let there = objects.iter().find(|object| object.key == key);
    let loose = loose(department, &objects);
    log.loose_files = explained(department, &loose);
    let Some(page) = Page::of_department(department, &loose) else {
        run.state.erase(&run.writer).await?;
        return match there {
            Some(page) => run.writer.remove(page).await,
            None => Ok(()),
        };
    };

    let is_shown = is_up_to_date(run, &page, there).await?;
    let was_alerted = there.is_some_and(|object| run.state.fingerprint(object) != Some(UNTOLD));
    run.state.history().last_alerted.get_or_insert_with(|| LastAlerted::of_department(was_alerted));
    let names: Vec<&str> = loose.iter().map(|&(name, _)| name).collect();
    let alert = Alert::loose_files(department, &run.services.bucket_uri(), &names);
    let current = LastAlerted::of_department(true);
    let announced = run
        .alerter
        .announce(&mut run.state, &run.writer, current, |last| {
            (!last.needed_attention()).then_some(alert)
        })
        .await;
    // With no record that an alert is due, a page would pass for proof that it was sent.
    if !is_shown && (announced.is_ok() || run.state.is_stored()) {
        write_page(run, &department.prefix(), &page, there).await?;
        for (key, reason) in &log.loose_files {
            tracing::error!(
                department = department.name(),
                table = "",
                key,
                outcome = "rejected",
                reason,
                "file"
            );
        }
    }
    if announced.is_err() && run.state.is_stored() {
        // This gives up the claim, so that a retry need not wait for it to lapse.
        run.state.save(&run.writer).await?;
    }
    announced
}

pub(super) async fn loose_files(
    services: &Services,
    department: &Department,
) -> Result<Vec<(String, String)>, ServiceError> {
    Ok(explained(department, &loose(department, &list(services, department).await?.objects)))
}

async fn list(services: &Services, department: &Department) -> Result<Listing, ServiceError> {
    let level = services.list_level(&department.prefix()).await?;
    let mut listing = Listing { objects: level.objects, has_cache: false };
    if level.folders.iter().any(|name| name == MIRROR_FOLDER) {
        let reserved = services.list_level(&department.mirror_prefix()).await?;
        listing.objects.extend(reserved.objects);
        listing.has_cache = reserved.folders.iter().any(|name| name == SHARED_FOLDER);
    }
    Ok(listing)
}

fn loose<'a>(department: &Department, objects: &'a [Object]) -> Vec<(&'a str, &'a Object)> {
    let named = objects
        .iter()
        .filter_map(|object| Some((object.key.strip_prefix(&department.prefix())?, object)));
    named.filter(|(name, object)| is_upload(name, object)).collect()
}

fn explained(department: &Department, loose: &[(&str, &Object)]) -> Vec<(String, String)> {
    loose
        .iter()
        .map(|(name, object)| (object.key.clone(), Page::loose_file_reason(department, name)))
        .collect()
}
