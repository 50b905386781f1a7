//! The settings that might cure a folder's problems, and whether a trial bears one out.

use std::collections::{HashMap, HashSet};

use super::DesiredFolder;
use crate::input::{FileError, HeaderRow, RemarkKind, Scan};
use crate::model::{Difference, FileReport, Heading, Reason, Warning};
use crate::settings::{Cure, Renaming, Settings};

/// Each cure that is worth a trial, with a file that it is for. One that changes how files are
/// read comes first, since the rest depend on it.
pub(crate) fn possible_cures<'a>(
    desired: &'a DesiredFolder,
    settings: &Settings,
) -> Vec<(Cure, &'a FileReport)> {
    let mut found: Vec<(Cure, &FileReport)> = Vec::new();
    for file in desired.files.iter().filter(|file| file.needs_attention()).take(200) {
        let of_reasons = file.reasons.iter().flat_map(|reason| for_reason(reason, settings));
        let of_warnings = file.warnings.iter().filter_map(|warning| for_warning(warning, settings));
        let cures = of_reasons.chain(of_warnings).chain(for_reading(file, settings));
        found.extend(cures.map(|cure| (cure, file)));
    }
    found.sort_by_key(|(cure, _)| (*cure == Cure::ByName, matches!(cure, Cure::Rename(_))));
    found
}

fn for_reason(reason: &Reason, settings: &Settings) -> Vec<Cure> {
    match reason {
        Reason::Unreadable(FileError::WrongEncoding { .. })
            if settings.read.encoding == encoding_rs::UTF_8 =>
        {
            vec![Cure::Encoding("windows-1252")]
        }
        Reason::Unreadable(FileError::SwitchedOff { formats, .. }) => {
            let new =
                formats.iter().filter(|name| !settings.read.formats.names.contains(&name.as_str()));
            vec![Cure::Formats(new.cloned().collect())]
        }
        Reason::Unreadable(FileError::ExtensionCase { .. }) => vec![Cure::AnyCase],
        Reason::DelimiterMismatch { .. } | Reason::ExtensionMismatch { .. } => vec![Cure::ByName],
        Reason::HeaderMismatch(difference) => for_difference(difference),
        _ => Vec::new(),
    }
}

fn for_difference(difference: &Difference) -> Vec<Cure> {
    let Difference { added, missing, .. } = difference;
    // A new heading could be a masked column's, or could itself be someone's data.
    if difference.hides_added && !added.is_empty() {
        return Vec::new();
    }
    let mut unpaired: Vec<&Heading> = missing.iter().collect();
    let mut renamings = Vec::new();
    for new in added.iter().filter(|heading| !heading.name.starts_with("unnamed_")) {
        let alike = unpaired.iter().position(|old| share_a_word(old, new));
        let in_place =
            unpaired.iter().position(|old| old.position == new.position && difference.shared > 0);
        let both = in_place.filter(|&at| share_a_word(unpaired[at], new));
        if let Some(old) = both.or(alike).or(in_place).map(|at| unpaired.remove(at)) {
            let typed = [new, old].map(|heading| heading.typed.trim().to_owned());
            renamings.push(Renaming { from: new.name.clone(), to: old.name.clone(), typed });
        }
    }
    let rename = (!renamings.is_empty()).then_some(Cure::Rename(renamings));
    rename.into_iter().chain([Cure::ByName]).collect()
}

fn share_a_word(a: &Heading, b: &Heading) -> bool {
    a.name.split('_').any(|word| word.len() > 2 && b.name.split('_').any(|other| other == word))
}

fn for_warning(warning: &Warning, settings: &Settings) -> Option<Cure> {
    match warning {
        Warning::SheetsMissed(sheets) if sheets.are_alike => Some(Cure::EverySheet),
        Warning::SheetsMissed(sheets) if sheets.missed.len() == 1 => {
            Some(Cure::Sheet(sheets.missed[0].clone()))
        }
        Warning::HeadingChanged { old, new, .. } if !settings.read.privacy.masked.contains(new) => {
            let typed = [new, old].map(String::clone);
            Some(Cure::Rename(vec![Renaming { from: new.clone(), to: old.clone(), typed }]))
        }
        _ => None,
    }
}

fn for_reading(file: &FileReport, settings: &Settings) -> Vec<Cure> {
    // Giving the header's line turns off the checks that keep a mask on its column.
    let may_move_the_header =
        settings.read.header_row == HeaderRow::Detect && !settings.read.privacy.is_on();
    let is_too_wide =
        matches!(file.reasons.first(), Some(Reason::Unreadable(FileError::TooManyValues { .. })));
    let is_under_a_title = is_too_wide || has(file, RemarkKind::HeaderLooksLikeTitle);
    let cures = [
        (has(file, RemarkKind::GarbledText) && settings.read.encoding != encoding_rs::UTF_8)
            .then_some(Cure::Encoding("utf-8")),
        file.likelier_header
            .filter(|_| may_move_the_header && is_under_a_title)
            .map(Cure::HeaderRow),
        (may_move_the_header && has(file, RemarkKind::HeaderLooksLikeData))
            .then_some(Cure::HeaderRow(0)),
        (file.status.gives_rows() && has(file, RemarkKind::TotalsRow)).then_some(Cure::DropTotals),
    ];
    cures.into_iter().flatten().collect()
}

fn has(file: &FileReport, kind: RemarkKind) -> bool {
    file.scan.as_ref().is_some_and(|scan| scan.has_remark(kind))
}

/// A trial reads only a few files, so this asks what is already known of the others.
pub(crate) fn suits_the_rest(cure: &Cure, files: &[FileReport]) -> bool {
    let mut scans = files.iter().filter_map(|file| file.scan.as_ref());
    match cure {
        Cure::Encoding(_) => {
            scans.all(|scan| !scan.depends_on_encoding || scan.has_remark(RemarkKind::GarbledText))
        }
        Cure::HeaderRow(0) => scans.all(|scan| scan.has_remark(RemarkKind::HeaderLooksLikeData)),
        Cure::HeaderRow(line) => {
            scans.all(|scan| scan.likelier_header.unwrap_or(scan.header_line) == *line)
        }
        Cure::Rename(renamings) => {
            scans.all(|scan| !renamings.iter().any(|renaming| has_both(scan, renaming)))
        }
        _ => true,
    }
}

fn has_both(scan: &Scan, renaming: &Renaming) -> bool {
    [&renaming.from, &renaming.to].iter().all(|name| scan.header.names.contains(name))
}

/// Whether the trial that gave `after` has mended something in `file`, and cost no upload its rows.
pub(crate) fn is_borne_out(
    file: &FileReport,
    before: &DesiredFolder,
    after: &DesiredFolder,
) -> bool {
    let with_rows: HashSet<&String> = after
        .files
        .iter()
        .filter(|file| file.status.gives_rows())
        .map(|file| &file.file.path)
        .collect();
    let had_rows: HashSet<&String> = before
        .files
        .iter()
        .filter(|file| file.status.gives_rows())
        .map(|file| &file.file.path)
        .collect();
    let harms = after.files.iter().any(|other| {
        other.is_left_out()
            && had_rows.contains(&other.file.path)
            && !with_rows.contains(&other.file.path)
    });
    let now: Vec<&FileReport> =
        after.files.iter().filter(|other| other.file.path == file.file.path).collect();
    let remaining: Vec<String> = now.iter().flat_map(|other| other.problems()).collect();
    let mends = file.problems().iter().any(|problem| !remaining.contains(problem));
    let belongs_elsewhere = !now.is_empty() && now.iter().all(|other| is_a_stranger(other));
    mends
        && !harms
        && !belongs_elsewhere
        && !after.notices.iter().any(|notice| notice.needs_attention())
}

fn is_a_stranger(file: &FileReport) -> bool {
    match file.reasons.first() {
        Some(Reason::HeaderMismatch(difference)) => difference.shared == 0,
        reason => matches!(reason, Some(Reason::Unrelated)),
    }
}

/// Tells each file that is left out what else a trial has found wrong with it.
pub(crate) fn add_further_problems(desired: &mut DesiredFolder, trial: &DesiredFolder) {
    let tried: HashMap<String, &FileReport> =
        trial.files.iter().map(|file| (file.file.full_path(), file)).collect();
    for file in desired.files.iter_mut().filter(|file| file.is_left_out()) {
        let known = file.problems();
        let found =
            tried.get(&file.file.full_path()).map(|tried| tried.problems()).unwrap_or_default();
        file.further_problems.extend(found.into_iter().filter(|problem| !known.contains(problem)));
    }
}
