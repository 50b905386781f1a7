//! Chooses, by name alone, the files that are read.

use std::rc::Rc;

use super::outcome::{Outcome, Reason};
use super::{Known, MAX_FILES, Observed};
use crate::file::{Kind, MAX_FILE_BYTES, Part, Problem, Refusal, RemarkKind, Scan, listed};
use crate::naming::{Object, is_hidden, is_litter, is_page};
use crate::settings::{Settings, SettingsFile};

/// Readable rows: a text file, or a member or sheet of an upload.
#[derive(Debug)]
pub(crate) struct Source {
    pub object: Object,
    pub path: String,
    pub kind: Kind,
    pub part: Part,
    pub scan: Scan,
    /// What the named groups of `name_pattern` matched.
    pub(super) groups: Vec<String>,
}

impl Source {
    /// Its extension, if it is one of the contract's files, which must all be alike.
    pub(super) fn plain_kind(&self) -> Option<Kind> {
        matches!(self.kind, Kind::Csv | Kind::Tsv).then_some(self.kind)
    }

    pub(super) fn header_looks_like_data(&self) -> bool {
        self.scan.remarks.iter().any(|remark| remark.kind == RemarkKind::HeaderLooksLikeData)
    }

    pub(super) fn file(&self) -> String {
        full_path(&self.path, &self.part)
    }
}

/// A file on its way to a table. Its outcome is final once it has no source.
pub(super) struct Candidate {
    pub outcome: Outcome,
    pub source: Option<Rc<Source>>,
    pub part: Part,
    /// Whether it is of a type and in a place that keeps a table alive, readable or not.
    pub counts: bool,
    /// The part of its path before the `name_pattern` match.
    pub before_match: Option<String>,
}

impl Candidate {
    pub(super) fn leave_out(&mut self, reason: Reason) {
        self.source = None;
        self.outcome = self.outcome.clone().left_out([reason]);
    }
}

pub(super) fn sources(candidates: &[Candidate]) -> impl DoubleEndedIterator<Item = &Rc<Source>> {
    candidates.iter().filter_map(|candidate| candidate.source.as_ref())
}

/// Folder markers, our pages and the settings files are not uploads.
pub(crate) fn is_upload(path: &str, object: &Object) -> bool {
    !is_page(path)
        && !is_litter(path, object.size)
        && SettingsFile::BOTH.iter().all(|file| file.name() != path)
}

/// Oldest first, ties by name.
pub(super) fn uploads(observed: &Observed) -> Vec<(&str, &Object)> {
    let all = observed.objects.iter().map(|object| (observed.folder.path(object), object));
    let mut uploads: Vec<_> = all.filter(|(path, object)| is_upload(path, object)).collect();
    uploads.sort_by_key(|&(path, object)| (object.modified, path));
    uploads
}

/// The uploads that need a verdict, oldest first.
pub(crate) fn to_read<'a>(observed: &'a Observed, settings: &Settings) -> Vec<(&'a Object, Kind)> {
    choices(observed, settings)
        .filter_map(|(_, object, choice)| Some((object, choice.ok()?)))
        .collect()
}

fn choices<'a>(
    observed: &'a Observed,
    settings: &Settings,
) -> impl Iterator<Item = (&'a str, &'a Object, Result<Kind, Reason>)> {
    let mut chosen = 0;
    uploads(observed).into_iter().map(move |(path, object)| {
        let choice = choose(path, object, settings).and_then(|kind| {
            chosen += 1;
            if chosen > MAX_FILES { Err(Reason::TooManyFiles) } else { Ok(kind) }
        });
        (path, object, choice)
    })
}

fn choose(path: &str, object: &Object, settings: &Settings) -> Result<Kind, Reason> {
    if let Some(file) = SettingsFile::BOTH.into_iter().find(|file| is_near(path, file.name())) {
        return Err(Reason::MisnamedSettings(file.name()));
    }
    let included =
        settings.include.is_empty() || settings.include.iter().any(|pattern| pattern.matches(path));
    let matched = settings.include_regex.is_empty()
        || settings.include_regex.iter().any(|regex| regex.is_match(path));
    let filters = [
        ("include", included),
        ("exclude", !is_excluded(path, settings)),
        ("include_regex", matched),
        ("uploaded_after", settings.uploaded_after.is_none_or(|moment| object.modified > moment)),
    ];
    if let Some((setting, _)) = filters.into_iter().find(|(_, passed)| !passed) {
        return Err(Reason::NotChosen(setting));
    }
    if is_hidden(path) {
        return Err(Problem::Hidden.into());
    }
    let kind = Kind::of(path, &settings.read.formats)?;
    match object {
        _ if path.contains('/') && !settings.subfolders => Err(Reason::Subfolder),
        Object { size: 0, .. } => Err(Problem::Empty.into()),
        Object { archived: true, .. } => Err(Problem::Archived.into()),
        _ if object.size > MAX_FILE_BYTES => Err(Problem::TooBig.into()),
        _ => Ok(kind),
    }
}

/// `_table.toml.txt`, `_Columns.csv` or `table.toml`, but not an ordinary `columns.csv`.
fn is_near(path: &str, name: &str) -> bool {
    let path = path.to_ascii_lowercase();
    path.starts_with(name) || (name.ends_with(".toml") && path.starts_with(&name[1..]))
}

fn is_excluded(path: &str, settings: &Settings) -> bool {
    settings.exclude.iter().any(|pattern| pattern.matches(path))
}

fn full_path(path: &str, part: &Part) -> String {
    part.member.as_ref().map_or_else(|| path.to_owned(), |member| format!("{path}/{member}"))
}

/// Every upload, or each member and sheet of it, oldest first.
pub(super) fn candidates(
    observed: &Observed,
    settings: &Settings,
    known: &Known,
) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (path, object, choice) in choices(observed, settings) {
        let placed = !is_hidden(path) && (settings.subfolders || !path.contains('/'));
        let counts = placed && Kind::of(path, &settings.read.formats).is_ok();
        let start = |part: &Part| {
            let (before_match, groups) = match_name(path, part, settings).unzip();
            let outcome = Outcome::new(object, path, part);
            (Candidate { outcome, source: None, part: part.clone(), counts, before_match }, groups)
        };
        let kind = match choice {
            Ok(kind) => kind,
            Err(reason) => {
                let (mut candidate, _) = start(&Part::default());
                candidate.leave_out(reason);
                candidates.push(candidate);
                continue;
            }
        };
        let first = candidates.len();
        for scanned in known.verdicts.get(object.key.as_str()).copied().unwrap_or_default() {
            let (mut candidate, groups) = start(&scanned.part);
            let member = scanned.part.member.as_deref();
            match &scanned.verdict {
                _ if member.is_some_and(|m| {
                    is_excluded(m, settings)
                        || is_excluded(&full_path(path, &scanned.part), settings)
                }) =>
                {
                    candidate.leave_out(Reason::NotChosen("exclude"));
                }
                Err(Refusal { problems, sniffed }) => {
                    candidate.outcome.sniffed = *sniffed;
                    candidate.outcome =
                        candidate.outcome.left_out(problems.iter().cloned().map(Reason::from))
                }
                Ok(_) if settings.name_pattern.is_some() && groups.is_none() => {
                    candidate.leave_out(Reason::NameMismatch)
                }
                Ok(scan) => {
                    let (object, path, part) =
                        (object.clone(), path.to_owned(), scanned.part.clone());
                    let groups = groups.unwrap_or_default();
                    candidate.outcome.sniffed = Some((scan.delimiter, scan.header_line));
                    candidate.outcome.scan = Some(scan.clone());
                    candidate.source = Some(Rc::new(Source {
                        object,
                        path,
                        kind,
                        part,
                        scan: scan.clone(),
                        groups,
                    }));
                }
            }
            if !scanned.sheets_left_out.is_empty() {
                candidate
                    .outcome
                    .notes
                    .push(format!("Sheets left out: {}.", listed(&scanned.sheets_left_out)));
            }
            candidates.push(candidate);
        }
        candidates[first..].sort_by(|a, b| a.part.member.cmp(&b.part.member));
    }
    candidates
}

/// The text before the `name_pattern` match, and its named groups. A member's own name is tried first.
fn match_name(path: &str, part: &Part, settings: &Settings) -> Option<(String, Vec<String>)> {
    let pattern = settings.name_pattern.as_ref()?;
    part.member.iter().chain([&full_path(path, part)]).find_map(|text| {
        let found = pattern.captures(text)?;
        let group = |name| found.name(name).map_or("", |group| group.as_str()).to_owned();
        Some((
            text[..found.get_match().start()].to_owned(),
            pattern.capture_names().flatten().map(group).collect(),
        ))
    })
}
