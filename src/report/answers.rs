//! What an uploader can answer to a problem by clicking. Each answer is a file of its own.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};

use super::downloads::address;
use crate::desired::{
    DesiredFolder, LEADING_SUMS, MOST_FILES_NAMED, Offers, TableTotals, for_files_that_need_it,
    is_allowed, suits_the_rest,
};
use crate::model::FileReport;
use crate::model::problems::doubts::{
    EMPTY_SNAPSHOT, HEADING_CHANGED, NO_ROWS, OTHER_WIDTH, OVERLAP, ROWS_IN_BOTH, SAME_PAYMENTS,
    SUMMARY_OF_OTHERS, UNLIKE_SNAPSHOT,
};
use crate::model::problems::left_out::{
    AWAITS_MENDING, FOLDER_NAME_TOO_LONG, HEADER_MISMATCH, LOGGED_TABLE, MISNAMED_SETTINGS,
    NO_COLUMN_IN_COMMON, SNAPSHOT_BROKEN, TABLE_NAME_TAKEN, TABLE_REFUSED,
};
use crate::naming::{TableFolder, counted};
use crate::problem::{Cure, FileVersion, Problem};
use crate::settings::{AnswerFile, Settings};

/// A paragraph offers an answer for each of this many files, besides one for them all.
const SINGLE_ANSWERS: usize = 6;

#[derive(Clone, Serialize)]
pub(crate) struct Answer {
    pub id: &'static str,
    pub text: String,
    pub file: AnswerFile,
    /// Whether it can change the table's rows or sums.
    #[serde(skip)]
    pub needs_a_trial: bool,
    /// What the tables would then hold, unless that costs too much to find out.
    #[serde(serialize_with = "in_words")]
    pub preview: Option<TableTotals>,
}

impl Answer {
    pub(super) fn address(&self) -> String {
        address(&self.file.text)
    }

    pub(crate) fn result(&self) -> String {
        result(self.preview.as_ref())
    }
}

pub(super) struct Answerer<'a> {
    desired: &'a DesiredFolder,
    settings: &'a Settings,
    offers: &'a Offers,
    /// The name of the folder's table.
    table: String,
    /// What the tables hold now.
    pub present: Option<TableTotals>,
}

impl<'a> Answerer<'a> {
    pub(super) fn new(
        folder: &TableFolder,
        desired: &'a DesiredFolder,
        offers: &'a Offers,
        settings: &'a Settings,
    ) -> Self {
        Self { desired, settings, offers, table: folder.table_name(), present: desired.totals() }
    }

    /// `None` while the settings have a mistake, which comes first.
    pub(super) fn answer(&self, cure: &Cure) -> Option<Answer> {
        if !self.settings.mistakes.is_empty() {
            return None;
        }
        let file = self.settings.answer_file(&self.table, std::slice::from_ref(cure));
        let needs_a_trial = !matches!(cure, Cure::Checked(_) | Cure::Typed | Cure::Append);
        let preview = if needs_a_trial {
            self.offers.previews.get(&file.name)
        } else {
            self.present.as_ref()
        };
        Some(Answer {
            id: cure.answer_id()?,
            text: cure.to_string(),
            preview: preview.cloned(),
            file,
            needs_a_trial,
        })
    }

    /// For problems of one kind, each with its file. There are none where the plain download will do.
    pub(super) fn answers(&self, cases: &[(&FileReport, &Problem)]) -> Vec<Answer> {
        let open = cases
            .iter()
            .copied()
            .filter(|(_, problem)| !problem.cures().iter().any(|cure| self.is_offered(cure)));
        let open: Vec<_> = open.take(MOST_FILES_NAMED).collect();
        // Of two files that overlap, the one that has the problem is offered first.
        let (others_left_out, cures): (Vec<_>, Vec<_>) =
            self.own_cures(&open).into_iter().partition(|cure| matches!(cure, Cure::LeaveOut(_)));
        let first = cures.into_iter().chain(self.odd_ones_out(&open));
        let mut answers: Vec<Answer> = first.filter_map(|cure| self.answer(&cure)).collect();
        let strays = open.iter().filter_map(|(file, problem)| version_to_leave_out(file, problem));
        let strays = Vec::from_iter(BTreeSet::from_iter(strays));
        answers.extend(
            together_and_singly(&strays)
                .filter_map(|names| self.answer(&Cure::LeaveOut(names.to_vec()))),
        );
        answers.extend(
            others_left_out.iter().take(SINGLE_ANSWERS).filter_map(|cure| self.answer(cure)),
        );
        let doubts = open.iter().filter_map(|(file, problem)| {
            if must_be_answered(problem) {
                return None;
            }
            let column = problem.column().map(|name| format!("{name} in ")).unwrap_or_default();
            Some((column + &file.name, file.entry_to_check(problem)?))
        });
        let doubts: Vec<_> = doubts.collect();
        answers.extend(
            together_and_singly(&doubts).filter_map(|some_doubts| self.checked(some_doubts)),
        );
        answers
    }

    /// Where the table's one file has locked out several that agree, leaves out that one.
    fn odd_ones_out(&self, cases: &[(&FileReport, &Problem)]) -> Option<Cure> {
        let (file, _) = cases.iter().find(|(_, problem)| {
            problem.is(&HEADER_MISMATCH) || problem.is(&NO_COLUMN_IN_COMMON)
        })?;
        let names = &file.scan.as_ref()?.header.names;
        let of_its_table = self.desired.files.iter().filter(|other| other.table == file.table);
        let agreeing = of_its_table.clone().filter(|other| {
            other.is_left_out()
                && other.scan.as_ref().is_some_and(|scan| scan.header.names == *names)
        });
        let in_the_table = Vec::from_iter(
            of_its_table.filter(|other| other.status.gives_rows()).map(FileReport::version),
        );
        (in_the_table.len() == 1 && agreeing.count() > 1).then_some(Cure::LeaveOut(in_the_table))
    }

    fn is_offered(&self, cure: &Cure) -> bool {
        self.offers.plain.iter().flat_map(|offer| &offer.cures).any(|offered| {
            offered == cure || matches!(offered, Cure::ForFiles(_, offered) if **offered == *cure)
        })
    }

    fn own_cures(&self, cases: &[(&FileReport, &Problem)]) -> Vec<Cure> {
        let mut seen: Vec<&Cure> = Vec::new();
        let mut cures = Vec::new();
        for (file, problem) in cases {
            for cure in problem.cures().iter().chain(file.cures_of_reading()) {
                // Where other files have headings, a file with none needs them added.
                let suits =
                    *cure != Cure::HeaderRow(0) || suits_the_rest(cure, &self.desired.files);
                if suits
                    && !seen.contains(&cure)
                    && seen.len() < SINGLE_ANSWERS * 3
                    && is_allowed(cure, self.settings)
                {
                    seen.push(cure);
                    cures.push(for_files_that_need_it(
                        cure,
                        file,
                        &self.desired.files,
                        self.settings,
                    ));
                }
            }
        }
        if cures.extract_if(.., |cure| matches!(cure, Cure::NoValue(_))).count() > 0 {
            cures.push(every_word_for_no_value(cases));
        }
        cures
    }

    /// Each doubt comes with the place that it is about, and its entry for `checked`.
    fn checked(&self, doubts: &[(String, String)]) -> Option<Answer> {
        let answer =
            self.answer(&Cure::Checked(doubts.iter().map(|(_, entry)| entry.clone()).collect()))?;
        let text = match doubts {
            [(place, _)] => format!("I have checked {place}, and it is right."),
            _ => format!("I have checked all {} of these, and they are right.", doubts.len()),
        };
        Some(Answer { text, ..answer })
    }
}

/// All of `items`, and then each of the first few by itself.
fn together_and_singly<T>(items: &[T]) -> impl Iterator<Item = &[T]> {
    let together = (items.len() > 1).then_some(items);
    together.into_iter().chain(items.chunks(1).take(SINGLE_ANSWERS))
}

/// `None` unless the file itself is stray, broken or repeated.
fn version_to_leave_out(file: &FileReport, problem: &Problem) -> Option<FileVersion> {
    let is_not_to_blame = [
        &AWAITS_MENDING,
        &LOGGED_TABLE,
        &SNAPSHOT_BROKEN,
        &TABLE_NAME_TAKEN,
        &TABLE_REFUSED,
        &MISNAMED_SETTINGS,
        &FOLDER_NAME_TOO_LONG,
    ];
    let is_stray = !file.status.gives_rows() && !is_not_to_blame.contains(&problem.kind);
    let is_surplus = [
        &OVERLAP,
        &ROWS_IN_BOTH,
        &SAME_PAYMENTS,
        &SUMMARY_OF_OTHERS,
        &OTHER_WIDTH,
        &NO_ROWS,
        &UNLIKE_SNAPSHOT,
        &EMPTY_SNAPSHOT,
    ]
    .contains(&problem.kind);
    (is_stray || is_surplus).then(|| file.version())
}

/// The words that stand beside a link.
pub(super) fn result(preview: Option<&TableTotals>) -> String {
    let Some(totals) = preview else {
        return "There is no preview, because the folder is too large to try this first."
            .to_owned();
    };
    let sums = totals
        .sums
        .iter()
        .take(LEADING_SUMS)
        .map(|column| format!("; {} {}", column.heading, column.sum));
    format!("Gives {}{}.", counted(totals.rows, "row"), String::from_iter(sums))
}

fn in_words<S: Serializer>(preview: &Option<TableTotals>, out: S) -> Result<S::Ok, S::Error> {
    result(preview.as_ref()).serialize(out)
}

/// One answer covers all the words that the question shows, each in its own column.
fn every_word_for_no_value(cases: &[(&FileReport, &Problem)]) -> Cure {
    let mut all = BTreeMap::<String, Vec<String>>::new();
    for cure in cases.iter().flat_map(|(_, problem)| problem.cures()) {
        let Cure::NoValue(by_column) = cure else { continue };
        for (name, words) in by_column {
            let listed = all.entry(name.clone()).or_default();
            listed.extend(words.iter().cloned());
            listed.sort();
            listed.dedup();
        }
    }
    Cure::NoValue(all)
}

/// Whether looking at the file cannot settle it, since only one of its own answers makes the sums right.
fn must_be_answered(problem: &Problem) -> bool {
    problem.is(&HEADING_CHANGED) || problem.cures().contains(&Cure::Append)
}
