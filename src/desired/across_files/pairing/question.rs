//! Puts all of a table's pairs in one question.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::changes::{Change, WantedValues, are_ever_together, changes};
use super::likeness::{Candidate, likeness};
use crate::desired::shared::{Inputs, Selection, Warnings};
use crate::input::Header;
use crate::model::problems::doubts::HEADING_CHANGED;
use crate::model::problems::left_out::{HEADER_MISMATCH, NO_COLUMN_IN_COMMON};
use crate::model::{FileReport, Source};
use crate::naming::{listed, shorten};
use crate::problem::{Cure, Renaming};

const VALUES_SHOWN: usize = 3;
const SINGLE_PAIRS: usize = 12;

/// Gives the doubts about files that are kept, and adds the answers to those that do not match.
/// `wanted_values` gains those whose values it goes by.
pub(in crate::desired) fn ask_about_headings(
    files: &mut Selection,
    readable: &[Rc<Source>],
    inputs: Inputs,
    wanted_values: &mut Vec<WantedValues>,
) -> Warnings {
    let settings = inputs.settings;
    if settings.read.is_headerless() {
        return Warnings::new();
    }
    let mismatched: HashSet<&String> = files
        .left_out
        .iter()
        .filter(|file| is_mismatched(file))
        .map(|file| &file.file.id)
        .collect();
    let others = readable.iter().filter(|source| mismatched.contains(&source.file.id));
    let mut sources: Vec<Rc<Source>> = files.kept.iter().chain(others).cloned().collect();
    // Such "headings" may be someone's data.
    sources.retain(|source| !source.header_looks_like_data());
    let changes = changes(&sources, &settings.checked);
    let by_change: Vec<Vec<Renaming>> =
        changes.iter().map(|change| pairs(change, &sources, inputs)).collect();
    let all = by_change.concat();
    let mut warnings = Warnings::new();
    for (Change { new, .. }, renamings) in
        changes.iter().zip(&by_change).filter(|(_, renamings)| !renamings.is_empty())
    {
        if let Some(at) = files.kept.iter().position(|source| source.file.id == new.source.file.id)
        {
            let pairs =
                renamings.iter().map(|pair| format!("{} in place of {}", pair.from, pair.to));
            let problem = HEADING_CHANGED.with("pairs", listed(&Vec::from_iter(pairs)));
            warnings.push((at, problem.cured_by(answers(&all, true, true))));
        }
    }
    for file in files
        .left_out
        .iter_mut()
        .filter(|file| is_mismatched(file) && !settings.read.privacy.is_on())
    {
        let Some(header) = file.scan.as_ref().map(|scan| scan.header.clone()) else { continue };
        if all.iter().any(|pair| header.names.contains(&pair.from)) {
            let cures = answers(
                &all,
                !lines_up(&header, &all, files.kept.first()),
                file.has(&HEADER_MISMATCH),
            );
            file.problems[0].replace_cures(cures);
        }
    }
    if !settings.read.privacy.is_on() {
        wanted_values.extend(changes.into_iter().flat_map(|change| [change.new, change.gone]));
    }
    warnings
}

fn is_mismatched(file: &FileReport) -> bool {
    file.has(&HEADER_MISMATCH) || file.has(&NO_COLUMN_IN_COMMON)
}

/// Whether the renamings alone would give `header` the columns of the table's files.
fn lines_up(header: &Header, pairs: &[Renaming], kept: Option<&Rc<Source>>) -> bool {
    let renamed = header
        .names
        .iter()
        .map(|name| pairs.iter().find(|pair| pair.from == *name).map_or(name, |pair| &pair.to));
    kept.is_some_and(|source| renamed.eq(source.column_names()))
}

fn answers(pairs: &[Renaming], by_name: bool, may_be_separate: bool) -> Vec<Cure> {
    let mut cures = vec![Cure::Same { pairs: pairs.to_vec(), by_name }];
    if pairs.len() > 1 {
        cures.extend(pairs.iter().take(SINGLE_PAIRS).cloned().map(Cure::SameOne));
    }
    cures.extend(may_be_separate.then(|| Cure::Separate(pairs.to_vec())));
    cures
}

fn candidates<'a>(wanted: &'a WantedValues, inputs: Inputs<'a>) -> Vec<Candidate<'a>> {
    let header = &wanted.source.scan.header;
    let values = inputs.findings.samples.get(&wanted.id);
    let columns = wanted.names.iter().enumerate().filter_map(|(at, name)| {
        let place = wanted.source.place_of(name)?;
        let values = values.and_then(|all| all.get(at)).map_or(&[][..], Vec::as_slice);
        Some(Candidate {
            name,
            heading: header.headings[place].trim(),
            content: header.content(place),
            values,
        })
    });
    columns.collect()
}

/// The likeliest pair is settled first. They are given in the order of the new columns.
fn pairs(change: &Change, sources: &[Rc<Source>], inputs: Inputs) -> Vec<Renaming> {
    let [new, gone] = [&change.new, &change.gone].map(|wanted| candidates(wanted, inputs));
    let every_pair = (0..new.len()).flat_map(|a| (0..gone.len()).map(move |b| (a, b)));
    let mut scored: Vec<_> = every_pair
        .filter_map(|(a, b)| {
            Some((likeness(&new[a], &gone[b], a == b && new.len() == gone.len())?, a, b))
        })
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut chosen: BTreeMap<usize, usize> = BTreeMap::new();
    for (_, a, b) in scored {
        let is_free = !chosen.contains_key(&a) && chosen.values().all(|&taken| taken != b);
        if is_free && !are_ever_together(new[a].name, gone[b].name, sources) {
            chosen.insert(a, b);
        }
    }
    let renamings = chosen.into_iter().map(|(a, b)| {
        let both = [&new[a], &gone[b]];
        Renaming {
            from: new[a].name.clone(),
            to: gone[b].name.clone(),
            typed: both.map(|candidate| shorten(candidate.heading, 80)),
            samples: both.map(|candidate| {
                candidate.values[..candidate.values.len().min(VALUES_SHOWN)].join("; ")
            }),
        }
    });
    renamings.collect()
}
