//! Two files that are to be compared row by row.

use std::rc::Rc;

use crate::digest::digest;
use crate::input::{Content, Focus, Side};
use crate::model::Source;
use crate::types::{names_a_code, names_a_period};

const REFERENCES_COMPARED: usize = 4;

pub(crate) struct Pair {
    /// Names the comparison in the cache.
    pub id: String,
    pub smaller: Rc<Source>,
    pub larger: Rc<Source>,
    /// The columns that both have.
    names: Vec<String>,
    pub focus: Focus,
}

impl Pair {
    /// `None` if they have too few columns in common for a row to be the same. `money` is the
    /// table's main column of amounts.
    pub(super) fn new(a: &Rc<Source>, b: &Rc<Source>, money: Option<&String>) -> Option<Self> {
        let (smaller, larger) = if a.scan.rows < b.scan.rows { (a, b) } else { (b, a) };
        let of_the_smaller = smaller.column_names();
        let names: Vec<String> = of_the_smaller
            .iter()
            .filter(|name| larger.column_names().contains(name))
            .cloned()
            .collect();
        if names.len() * 4 < of_the_smaller.len().min(larger.column_names().len()).max(1) * 3 {
            return None;
        }
        let focus = focus([smaller, larger], &names, money);
        let versions = [smaller, larger].map(|source| {
            (
                &source.file.id,
                &source.file.object.etag,
                source.plan.verdict_digest(),
                &source.scan.settled,
            )
        });
        Some(Self {
            id: digest(&(versions, &focus), 20),
            smaller: smaller.clone(),
            larger: larger.clone(),
            names,
            focus,
        })
    }

    /// Where `source`, which is one of the two, has the common columns.
    pub(crate) fn side(&self, source: &Source) -> Side {
        Side {
            places: self.names.iter().filter_map(|name| source.place_of(name)).collect(),
            mark: source.mark(),
        }
    }

    pub(super) fn name(&self, column: Option<usize>) -> Option<&String> {
        self.names.get(column?)
    }
}

/// Whether its main column of dates has three or more. One date on every row is the file's.
pub(super) fn has_own_dates(source: &Source) -> bool {
    let varies =
        source.scan.figures.days.is_some_and(|days| days.day_first[0] != days.day_first[1]);
    varies && source.scan.overlap_signs.day_count() >= 3
}

/// `names` are the columns that both `files` have.
fn focus(files: [&Source; 2], names: &[String], money: Option<&String>) -> Focus {
    let [smaller, _] = files;
    let place =
        |file: &Source, at: usize| names.iter().position(|name| *name == file.column_names()[at]);
    let periods = Vec::from_iter(files.iter().flat_map(|file| {
        file.scan.overlap_signs.period.iter().filter_map(|&(at, _)| place(file, at))
    }));
    let is_a_label = |at: &usize| {
        let name = &names[*at];
        !periods.contains(at)
            && match smaller.content(name) {
                Content::Text | Content::Personal => true,
                Content::Code => names_a_code(name) || names_a_period(name),
                _ => false,
            }
    };
    let labels = Vec::from_iter((0..names.len()).filter(is_a_label));
    let likeliest =
        smaller.scan.overlap_signs.references.as_ref().and_then(|(at, _)| place(smaller, *at));
    let by_heading =
        labels.iter().copied().filter(|&at| names_a_code(&names[at]) && Some(at) != likeliest);
    let date = smaller.scan.figures.days.and_then(|days| place(smaller, days.column));
    Focus {
        references: likeliest.into_iter().chain(by_heading).take(REFERENCES_COMPARED).collect(),
        date: if files.into_iter().all(has_own_dates) { date } else { None },
        money: names.iter().position(|name| Some(name) == money),
        labels,
    }
}
