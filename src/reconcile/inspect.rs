//! Reads the settings and the files that the cache does not know.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use futures::FutureExt;

use super::compare::compare;
use super::first_values::read_first_values;
use super::pace::{Halt, Load};
use super::run::Run;
use super::state::cache::{verdict_id, version_id};

use super::tally::tally;
use crate::desired::{
    DesiredFolder, DesiredTable, Findings, MAX_FILES, desired_folder, folder_keys, hashed, privacy,
    sql_names, stored_sql_names, to_read,
};
use crate::input::{
    Format, HeaderRow, MAX_UNIQUE_VALUES, Names, PartVerdict, ReadPlan, TOO_MANY_UNIQUE_VALUES,
    usual_places, with_every_list,
};
use crate::model::FolderSnapshot;
use crate::naming::{Object, SqlNamesByTable, spelling};
use crate::service_error::ServiceError;
use crate::settings::{
    self, FileText, Misnamed, PlansByFile, Settings, SettingsFile, SettingsTexts,
};

const HEADERS_COUNTED: usize = 16;
const MISNAMED_FILES_READ: usize = 5;
const MOST_ANSWERS: usize = 500;
const TOO_MANY_ANSWERS: &str =
    "The folder is over the limit of 500 answers. Delete those that the page says have lapsed.";
const NO_MASK_KEY: &str = "Hash needs the secret MASK_KEY, which is not set. Ask the platform team to set it, or put Y in place of Hash.";

pub(super) async fn read_settings(
    run: &mut Run<'_>,
    snapshot: &FolderSnapshot,
) -> Result<Settings, ServiceError> {
    let mut texts = SettingsTexts::default();
    for file in SettingsFile::DEFAULTS.into_iter().chain(SettingsFile::BOTH) {
        let Some(object) = snapshot.settings_object(file) else { continue };
        let text = settings_text(run, file, object).await?;
        match file {
            SettingsFile::Table => texts.table = Some(text),
            SettingsFile::Columns => texts.columns = Some(text),
            _ => texts.defaults.push((file, text)),
        }
    }
    for (at, (name, object)) in snapshot.answers().into_iter().enumerate().take(MOST_ANSWERS + 1) {
        let text = match at {
            MOST_ANSWERS => Err(SettingsFile::Answer.mistake(None, TOO_MANY_ANSWERS)),
            _ => settings_text(run, SettingsFile::Answer, object).await?,
        };
        texts.answers.push((name.to_owned(), text));
    }
    let paths = snapshot.objects.iter().map(|object| (snapshot.folder.path(object), object));
    let misnamed =
        paths.filter_map(|(path, object)| Some((path, object, SettingsFile::nearly_named(path)?)));
    for (path, object, meant) in misnamed.take(MISNAMED_FILES_READ) {
        let text = match meant {
            SettingsFile::Columns => Some(settings_text(run, meant, object).await?),
            _ => None,
        };
        texts.misnamed.push(Misnamed { name: path.to_owned(), meant, text });
    }
    Ok(settings_for(run, snapshot, &texts, stored_sql_names(snapshot)))
}

/// What `texts` say, together with the masks that the folder's tables already have.
pub(super) fn settings_for(
    run: &Run<'_>,
    snapshot: &FolderSnapshot,
    texts: &SettingsTexts,
    sql_names: SqlNamesByTable,
) -> Settings {
    let keys = folder_keys(snapshot, &settings::parse(texts));
    let mut settings = settings::parse_for_folder(texts, keys, sql_names);
    settings.read.privacy = privacy(snapshot, &settings);
    settings.hashed = hashed(snapshot, &settings);
    let key = if settings.hashed.is_empty() { None } else { run.services.policy.mask_key.as_ref() };
    settings.mask_key = key.map(|key| key.for_department(snapshot.folder.department().name()));
    if settings.read.rules.is_on() && settings.read.privacy.is_on() {
        settings.read.rules.key = run
            .services
            .policy
            .mask_key
            .as_ref()
            .map(|key| key.for_department(&format!("{} rules", snapshot.folder.prefix())));
    }
    if settings.lacks_a_mask_key() {
        settings.mistakes.push(SettingsFile::Columns.mistake(None, NO_MASK_KEY));
    }
    settings
}

pub(super) async fn settings_text(
    run: &mut Run<'_>,
    file: SettingsFile,
    object: &Object,
) -> Result<FileText, ServiceError> {
    let id = version_id(&object.key, &object.etag);
    run.state.cache.settings.want(&id);
    if let Some(text) = run.state.cache.settings.get(&id) {
        return Ok(text.clone());
    }
    if run.state.obstacles.is_archived(object) {
        return Ok(Err(
            file.mistake(None, "The file is in archive storage (Glacier). Upload it again.")
        ));
    }
    let text = match file.check_size(object.size) {
        Err(mistake) => Err(mistake),
        Ok(()) => match run.services.read_whole(object).await {
            // It is not remembered, so the next run tries again.
            Err(ServiceError::Denied { detail, .. }) if file >= SettingsFile::Table => {
                let cure = format!(
                    "This service is not allowed to read it ({detail}). Upload it again in the usual way, or show this to the platform team."
                );
                return Ok(Err(file.mistake(None, cure)));
            }
            bytes => Ok(SettingsFile::decode(&bytes?)),
        },
    };
    run.state.cache.settings.add(&id, text.clone());
    Ok(text)
}

/// The desired folder, after reading whatever files that takes. `settings` gain the SQL names
/// of any new headings.
pub(super) async fn work_out(
    run: &mut Run<'_>,
    snapshot: &FolderSnapshot,
    settings: &mut Settings,
) -> Result<DesiredFolder, Halt> {
    // While the settings have a mistake, verdicts serve only a table that still reads its folder,
    // or one that may need a new mask.
    let location = snapshot.location();
    let needs_verdicts = settings.mistakes.is_empty()
        || snapshot.own_tables().any(|table| {
            table.reads(&location) || (settings.read.privacy.is_on() && settings.can_read_files())
        });
    let now = run.services.now();
    run.state.history().markers_seen.look(snapshot, settings, now);
    let mut readings = Vec::new();
    if needs_verdicts {
        readings = scan_new_files(run, snapshot, settings).await?;
        let names = sql_names(snapshot, settings, &findings(run, &readings));
        if names != settings.sql_names {
            // The settings may have called a column by a name that it has only now been given.
            *settings = settings_for(run, snapshot, &settings.texts, names);
            readings.iter().for_each(|(_, id)| run.state.cache.verdicts.release(id));
            readings = scan_new_files(run, snapshot, settings).await?;
        }
    }
    // A comparison that clears one pair can make another worth reading.
    loop {
        let desired = desired_folder(snapshot, settings, &findings(run, &readings));
        let admitted = admitted_files(&desired, &readings);
        if !admitted.is_empty() {
            readings.extend(scan(run, admitted).await?);
            continue;
        }
        let has_compared = compare(run, &desired.wanted.pairs).await?;
        let has_tallied = tally(run, &desired.wanted.tallies).await?;
        if !read_first_values(run, &desired.wanted.first_values).await?
            && !has_compared
            && !has_tallied
        {
            return Ok(desired);
        }
    }
}

/// A reading, and the id of its verdict. Of two for one upload, the later counts.
type Read<'s> = (Reading<'s>, String);

fn findings<'s>(run: &'s Run, readings: &[Read<'s>]) -> Findings<'s> {
    run.state.findings(readings.iter().map(|(file, id)| (file.object.key.as_str(), id.as_str())))
}

/// The uploads whose figures were withheld for the masks' sake, but that turn out to be in a table.
/// Each comes with leave to keep its figures.
fn admitted_files<'s>(desired: &DesiredFolder, readings: &[Read<'s>]) -> Vec<Reading<'s>> {
    let sources = desired.tables.iter().flat_map(DesiredTable::sources);
    let withheld = sources.filter(|source| source.scan.is_withheld);
    let mut keys: HashSet<&String> = withheld.map(|source| &source.file.object.key).collect();
    let last =
        readings.iter().rev().map(|(file, _)| file).filter(|file| keys.remove(&file.object.key));
    with_a_hint(last.filter(|file| !file.plan.privacy.is_admitted), ReadPlan::admitted)
}

/// Sees that each chosen file has a verdict.
async fn scan_new_files<'s>(
    run: &mut Run<'_>,
    snapshot: &'s FolderSnapshot,
    settings: &Settings,
) -> Result<Vec<Read<'s>>, Halt> {
    let files = to_read(snapshot, settings, &run.state.history().last_results);
    let mut plans_by_file = PlansByFile::new(settings);
    let files: Vec<Reading> = files
        .into_iter()
        .map(|(object, format)| Reading {
            object,
            format,
            plan: plans_by_file.of(snapshot.folder.path(object)),
        })
        .collect();
    let mut ids = scan(run, files.clone()).await?;
    if settings.split.is_none() && settings.read.rows.header_row == HeaderRow::Detect {
        let unusual = with_unusual_headers(run, &files, &ids);
        let hinted = scan(run, unusual).await?;
        ids.extend(hinted);
    }
    // A file that has its records in an unusual place may only have too few to show where they are.
    // The files that showed the usual places may since have been overwritten.
    let remembered = run.state.history().record_places.clone();
    let candidates = files.iter().zip(&ids).filter(|(file, _)| !file.format.is_text());
    let usual = usual_places(remembered.iter().filter(|place| place.is_evident).chain(
        candidates.clone().flat_map(|(_, (_, id))| run.state.cache.verdicts.record_places(id)),
    ));
    let usual = with_every_list(
        usual,
        candidates.clone().flat_map(|(_, (_, id))| run.state.cache.verdicts.record_places(id)),
    );
    run.state.history().record_places.clone_from(&usual);
    let unusual = candidates.filter(|(_, (_, id))| {
        !usual.is_empty()
            && (run.state.cache.verdicts.record_places(id).any(|place| !place.agrees_with(&usual))
                || run.state.cache.verdicts.has_masked_records(id))
    });
    let unusual = with_a_hint(unusual.map(|(file, _)| file), |plan| plan.with_usual_places(&usual));
    ids.extend(scan(run, unusual).await?);
    Ok(ids)
}

/// The files whose header has little in common with the one that most others have, each with that one
/// as a hint. What they took for their header may be a title.
fn with_unusual_headers<'s>(
    run: &Run<'_>,
    files: &[Reading<'s>],
    ids: &[Read],
) -> Vec<Reading<'s>> {
    let mut counts: Vec<(&Names, usize)> = Vec::new();
    for names in ids.iter().flat_map(|(_, id)| run.state.cache.verdicts.found_headers(id)).flatten()
    {
        match counts.iter().position(|(counted, _)| *counted == names) {
            Some(at) => counts[at].1 += 1,
            None if counts.len() < HEADERS_COUNTED => counts.push((names, 1)),
            None => {}
        }
    }
    counts.sort_by_key(|(_, count)| Reverse(*count));
    let most = counts.first().map_or(0, |(_, count)| *count);
    let mut readings = Vec::new();
    // Two files cannot outvote each other, so each is held against the other.
    for (usual, _) in counts.iter().take(2).filter(|(_, count)| *count == most).rev() {
        let unusual = files.iter().zip(ids).filter(|(_, (_, id))| {
            run.state.cache.verdicts.found_headers(id).any(|found| {
                found.is_none_or(|found| found != *usual && shared(found, usual) * 2 < usual.len())
            })
        });
        readings.extend(with_a_hint(unusual.map(|(file, _)| file), |plan| {
            plan.with_usual_header(usual)
        }));
    }
    readings
}

fn shared(names: &Names, other: &Names) -> usize {
    let spellings: HashSet<String> = names.iter().map(|name| spelling(name)).collect();
    other.iter().filter(|name| spellings.contains(&spelling(name))).count()
}

/// An upload, and how it is to be read.
#[derive(Clone)]
struct Reading<'s> {
    object: &'s Object,
    format: &'static Format,
    plan: Rc<ReadPlan>,
}

/// The same readings, each with what `hint` makes of its plan.
fn with_a_hint<'a, 's: 'a>(
    files: impl Iterator<Item = &'a Reading<'s>>,
    hint: impl Fn(&ReadPlan) -> ReadPlan,
) -> Vec<Reading<'s>> {
    let mut hinted = HashMap::new();
    let readings = files.map(|file| {
        let plan =
            hinted.entry(Rc::as_ptr(&file.plan)).or_insert_with(|| Rc::new(hint(&file.plan)));
        Reading { plan: plan.clone(), ..*file }
    });
    readings.collect()
}

async fn scan<'s>(run: &mut Run<'_>, files: Vec<Reading<'s>>) -> Result<Vec<Read<'s>>, Halt> {
    let mut digests = HashMap::new();
    let found_parts = &Cell::new(0);
    let mut ids = Vec::new();
    let mut jobs = Vec::new();
    // The files, members and sheets before the present one: those known, and those found meanwhile.
    let mut known_parts = 0;
    for file @ &Reading { object, format, ref plan } in &files {
        let id = verdict_id(
            object,
            digests.entry(Rc::as_ptr(plan)).or_insert_with(|| plan.verdict_digest()),
        );
        if !run.state.cache.verdicts.want(&id) && run.state.obstacles.verdict(&object.key).is_none()
        {
            let id = id.clone();
            let uploads = &run.uploads;
            let job = async move {
                if known_parts + found_parts.get() >= MAX_FILES {
                    return Ok(None);
                }
                let parts = uploads.in_time(object, uploads.scan(object, format, plan)).await?;
                found_parts.update(|found| found + parts.len().saturating_sub(1));
                Ok(Some((id, parts)))
            };
            jobs.push((format.is_text(), Load::of_reading(object, format), job.boxed_local()));
        }
        known_parts += run.state.cache.verdicts.parts(&id);
        ids.push((file.clone(), id));
    }
    // Text goes newest first, so that the file that the page samples is still in memory.
    let (text, packed): (Vec<_>, Vec<_>) = jobs.into_iter().partition(|(is_text, ..)| *is_text);
    let jobs = text.into_iter().rev().chain(packed).map(|(_, load, job)| (load, job)).collect();
    let known = ids.iter().filter_map(|(_, id)| run.state.cache.verdicts.get(id));
    let mut room = MAX_UNIQUE_VALUES.saturating_sub(known.map(|parts| unique_values(parts)).sum());
    let mut add = |(id, mut parts): (String, Vec<PartVerdict>)| {
        match room.checked_sub(unique_values(&parts)) {
            Some(left) => room = left,
            None => parts
                .iter_mut()
                .for_each(|part| part.verdict = Err(TOO_MANY_UNIQUE_VALUES.problem().into())),
        }
        run.state.add_verdict(id, parts);
    };
    run.pace.run(jobs, |read| read.into_iter().for_each(&mut add)).await?;
    Ok(ids)
}

fn unique_values(parts: &[PartVerdict]) -> usize {
    parts.iter().flat_map(PartVerdict::keys).map(|key| key.iter().len()).sum()
}
