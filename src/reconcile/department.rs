//! One pass over a department, which tells it about files that are in no table folder, and about
//! mistakes in the defaults.

use super::inspect::settings_text;
use super::page::{is_up_to_date, write_page};
use super::run::{Run, RunLog};
use super::services::Services;
use crate::model::{Above, LooseFile};
use crate::naming::{
    ATTENTION_PAGE, DEFAULT_SETTINGS, Department, MIRROR_FOLDER, OVERVIEW_PAGE, Object,
    SHARED_FOLDER, is_litter, is_page,
};
use crate::report::{LastAlerted, Page, status};
use crate::service_error::ServiceError;
use crate::settings::check_defaults;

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
    let above = defaults(run.services, department, &objects).await?;
    log.loose_files = needing_attention(run, department, &objects, &above).await?;
    let loose = &log.loose_files;
    let text = status::of_loose_files(loose);
    run.status
        .update(&run.writer, &department.status_key(), text, &mut run.state.history().status)
        .await?;
    let Some(page) = Page::of_department(department, loose) else {
        run.state.erase(&run.writer).await?;
        return match there {
            Some(page) => run.writer.remove(page).await,
            None => Ok(()),
        };
    };

    let is_shown = is_up_to_date(run, &page, there).await?;
    run.state
        .history()
        .last_alerted
        .get_or_insert_with(|| LastAlerted::inferred_for_department(there.is_some()));
    let (current, bucket) = (LastAlerted::of_department(loose), run.services.bucket_uri());
    let announced = run
        .alerter
        .announce(&mut run.state, &run.writer, current, |last| {
            last.news_of_department(department, &bucket, loose)
        })
        .await;
    // With no record that an alert is due, a page would pass for proof that it was sent.
    if !is_shown && (announced.is_ok() || run.state.is_stored()) {
        write_page(run, &department.prefix(), &page, there).await?;
        for LooseFile { object, problem, .. } in loose {
            let (department, key) = (department.name(), &object.key);
            tracing::error!(
                department,
                table = "",
                key,
                outcome = "rejected",
                code = problem.kind.code(),
                reason = problem.to_string(),
                "file"
            );
        }
    }
    if run.state.is_stored() {
        // This notes what has been mended. After a failure it gives up the claim, so that a retry
        // need not wait for it to lapse.
        run.state.cache.set_listed(objects.iter().chain(&above.bucket));
        run.state.cache.forget_the_rest();
        run.state.save(&run.writer).await?;
    }
    announced
}

pub(super) async fn loose_files(
    run: &mut Run<'_>,
    department: &Department,
) -> Result<Vec<LooseFile>, ServiceError> {
    let objects = list(run.services, department).await?.objects;
    let above = defaults(run.services, department, &objects).await?;
    needing_attention(run, department, &objects, &above).await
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

/// The files of defaults that this department's passes report on.
async fn defaults(
    services: &Services,
    department: &Department,
    objects: &[Object],
) -> Result<Above, ServiceError> {
    let key = department.prefix() + DEFAULT_SETTINGS;
    let its_defaults = objects.iter().filter(|object| object.key == key).cloned().collect();
    let mut above = Above { department: its_defaults, ..Above::default() };
    if services.policy.first_department.as_ref() == Some(department) {
        above.bucket = services.list_level(DEFAULT_SETTINGS).await?.objects;
    }
    Ok(above)
}

async fn needing_attention(
    run: &mut Run<'_>,
    department: &Department,
    objects: &[Object],
    above: &Above,
) -> Result<Vec<LooseFile>, ServiceError> {
    let mut loose = Vec::new();
    for (file, object) in above.defaults() {
        let text = settings_text(run, file, object).await?;
        loose.extend(LooseFile::broken_defaults(object, &check_defaults(file, &text)));
    }
    for object in objects {
        let name = object.key.strip_prefix(&department.prefix()).unwrap_or_default();
        let belongs_here = is_page(name) || [OVERVIEW_PAGE, DEFAULT_SETTINGS].contains(&name);
        if !belongs_here && !is_litter(name, object.size) {
            loose.push(LooseFile::misplaced(department, name, object));
        }
    }
    Ok(loose)
}
