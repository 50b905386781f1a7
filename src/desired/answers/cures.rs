//! The settings that might cure a folder's problems, and whether a trial bears one out.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::desired::tables::{DesiredFolder, TableTotals};
use crate::input::cells::remarks::HEADER_LOOKS_LIKE_DATA;
use crate::input::checks::garbled_text::GARBLED_TEXT;
use crate::input::{HeaderRow, SAVED_AS_UTF_8, is_of_unknown_type};
use crate::model::FileReport;
use crate::model::problems::left_out::NO_COLUMN_IN_COMMON;
use crate::problem::{Circumstance, Cure, Problem};
use crate::settings::{AnswerFile, Settings};

/// A settings file has room for about a thousand entries.
pub(crate) const MOST_FILES_NAMED: usize = 200;

/// The answer that holds the cures which cannot be wrong.
#[derive(Clone)]
pub(crate) struct Offer {
    pub file: AnswerFile,
    pub cures: Vec<Cure>,
    /// What would need attention once it is in place, and is hidden until then, by file name.
    pub next_problems: Vec<(String, Problem)>,
}

/// All that trials have shown of a folder.
#[derive(Default)]
pub(crate) struct Offers {
    pub plain: Option<Offer>,
    /// What the tables would hold after each answer, by the name of its file.
    pub previews: BTreeMap<String, TableTotals>,
}

/// Each cure that is worth a trial, with a file that it is for. One that changes how files are
/// read comes first, since the rest depend on it.
pub(crate) fn possible_cures<'a>(
    desired: &'a DesiredFolder,
    settings: &Settings,
) -> Vec<(Cure, &'a FileReport)> {
    let mut found: Vec<(Cure, &FileReport)> = Vec::new();
    for file in desired.files.iter().filter(|file| file.curable().next().is_some()).take(200) {
        let cures = file.curable().flat_map(Problem::cures).chain(file.cures_of_reading());
        found.extend(
            cures
                .filter(|cure| cure.answer_id().is_none() && is_allowed(cure, settings))
                .map(|cure| (cure.clone(), file)),
        );
    }
    found.sort_by_key(|(cure, _)| *cure == Cure::ByName);
    found
}

pub(crate) fn is_allowed(cure: &Cure, settings: &Settings) -> bool {
    let privacy = &settings.read.privacy;
    match cure {
        // Giving the header's line turns off the checks that keep a mask on its column.
        Cure::HeaderRow(_) => {
            settings.read.rows.header_row == HeaderRow::Detect && !privacy.is_on()
        }
        Cure::Same { pairs, .. } => pairs.iter().all(|pair| !privacy.masked.contains(&pair.from)),
        Cure::SameOne(pair) => !privacy.masked.contains(&pair.from),
        // Another list gives the columns other names, which the masks would not know.
        Cure::Records(..) => !privacy.is_on(),
        Cure::DropUnusedRows => settings.read.rows.drop_rows.is_none(),
        _ => true,
    }
}

/// `cure` for the whole folder if that suits the other files, and otherwise for those that need it.
pub(crate) fn for_files_that_need_it(
    cure: &Cure,
    file: &FileReport,
    files: &[FileReport],
    settings: &Settings,
) -> Cure {
    let has_own_settings = settings.has_settings_for(&file.file.path);
    let suits_all = !cure.is_for_single_files() && suits_the_rest(cure, files) && !has_own_settings;
    if !cure.is_about_reading() || suits_all {
        return cure.clone();
    }
    let alike = files.iter().filter(|report| {
        report
            .problems
            .iter()
            .flat_map(Problem::cures)
            .chain(report.cures_of_reading())
            .any(|offered| offered == cure)
    });
    let paths = alike.take(MOST_FILES_NAMED).chain([file]).map(|file| file.file.path.clone());
    Cure::ForFiles(BTreeSet::from_iter(paths).into_iter().collect(), Box::new(cure.clone()))
}

/// A trial reads only a few files, so this asks what is already known of the others.
pub(crate) fn suits_the_rest(cure: &Cure, files: &[FileReport]) -> bool {
    let mut scans = files.iter().filter_map(|file| file.scan.as_ref());
    match cure {
        Cure::Encoding(_) => scans.all(|scan| {
            !scan.depends_on_encoding || scan.has(&GARBLED_TEXT) || scan.has(&SAVED_AS_UTF_8)
        }),
        Cure::HeaderRow(0) => scans.all(|scan| scan.has(&HEADER_LOOKS_LIKE_DATA)),

        _ => true,
    }
}

/// Whether the trial that gave `after` has mended something in `file`, and cost no upload its rows.
pub(crate) fn trial_has_helped(
    file: &FileReport,
    before: &DesiredFolder,
    after: &DesiredFolder,
) -> bool {
    let lost_rows = &with_rows(before) - &with_rows(after);
    let harms =
        after.files.iter().any(|file| file.is_left_out() && lost_rows.contains(&file.file.path));
    let now: Vec<&FileReport> =
        after.files.iter().filter(|other| other.file.path == file.file.path).collect();
    let mends =
        file.curable().any(|problem| now.iter().all(|file| !file.problems.contains(problem)));
    let belongs_elsewhere =
        !now.is_empty() && now.iter().all(|file| file.problems.iter().any(is_a_stranger));
    let was_a_wrong_guess = file.problems.iter().any(is_of_unknown_type)
        && now.iter().any(|file| file.problems.iter().any(is_of_unknown_type));
    mends
        && !was_a_wrong_guess
        && !harms
        && !belongs_elsewhere
        && !after.problems.iter().any(Problem::needs_attention)
}

fn with_rows(desired: &DesiredFolder) -> HashSet<&String> {
    let files = desired.files.iter().filter(|file| file.status.gives_rows());
    files.map(|file| &file.file.path).collect()
}

fn is_a_stranger(problem: &Problem) -> bool {
    problem.is(&NO_COLUMN_IN_COMMON)
        || problem.circumstance() == Some(&Circumstance::NothingInCommon)
}

/// What the last `trial` found wrong that does not show yet. Under masks that may be someone's data.
pub(crate) fn next_problems(
    desired: &DesiredFolder,
    trial: &DesiredFolder,
) -> Vec<(String, Problem)> {
    if desired.has_masks {
        return Vec::new();
    }
    let present: HashMap<&String, &FileReport> =
        desired.files.iter().map(|file| (&file.name, file)).collect();
    let mut next = Vec::new();
    for file in &trial.files {
        let known = present.get(&file.name).map_or(&[][..], |file| &file.problems);
        let new = file
            .to_put_right()
            .filter(|problem| known.iter().all(|found| found.id() != problem.id()));
        next.extend(new.map(|problem| (file.name.clone(), problem.clone())));
    }
    next
}
