//! Whether the chosen elements are a document's rows at all.

use super::survey::{Kind, Survey};
use crate::input::formats::records::failure::{WRAPPING_BYTES, content_outside, unread_shape};
use crate::problem::{Cure, Problem};

/// A statement has up to this many balances.
const FEW_RECORDS: u64 = 4;

pub(super) fn check_the_document(survey: &Survey) -> Result<(), Problem> {
    if survey.0.iter().any(|kind| kind.path == ["Workbook", "Worksheet"]) {
        return Err(unread_shape("an Excel XML Spreadsheet", "an Excel Workbook (.xlsx)"));
    }
    Ok(())
}

/// MySQL and others write each field as `<field name="fee">`.
pub(super) fn check_the_record(survey: &Survey, record: &Kind) -> Result<(), Problem> {
    let is_a_field = |kind: &Kind| {
        ["field", "column", "col"].contains(&kind.name().to_lowercase().as_str())
            && kind.repeats
            && kind.has_a_name_attribute
            && !kind.has_children()
    };
    let has_only_fields =
        record.has_children() && record.children.values().all(|&at| is_a_field(&survey.0[at]));
    if let Some(shape) = table_in_one_record(survey, record) {
        return Err(unread_shape(
            shape,
            "CSV UTF-8, or as XML that repeats one element for each row",
        )
        .cured_by([Cure::Records(".".to_owned(), 1)]));
    }
    if has_only_fields || is_a_field(record) {
        return Err(unread_shape(
            "fields that are named by an attribute, as in <field name=…>",
            "CSV UTF-8, or as XML with an element for each field",
        ));
    }
    Ok(())
}

/// How the only record holds what should be rows, if it does.
fn table_in_one_record(survey: &Survey, record: &Kind) -> Option<&'static str> {
    let children = Vec::from_iter(record.children.values().map(|&at| &survey.0[at]));
    let stem = |kind: &Kind| kind.name().trim_end_matches(char::is_numeric).to_owned();
    match children[..] {
        _ if record.count > 1 => None,
        [only] if only.first_text.trim_start().starts_with('<') && !only.has_parts() => {
            Some("another document, as the text of one element")
        }
        [first, _, ..]
            if children.iter().all(|kind| kind.has_parts() && stem(kind) == stem(first)) =>
        {
            Some("records that each have another name, as in <job1> and <job2>")
        }
        _ => None,
    }
}

/// An element and all that is in it.
struct Branch<'a> {
    bytes: u64,
    kinds: usize,
    /// The element in it that is likeliest to be rows.
    likeliest: &'a Kind,
}

fn branch<'a>(survey: &'a Survey, top: &'a Kind) -> Branch<'a> {
    let all = survey.0.iter().filter(|kind| kind.path.starts_with(&top.path));
    let lists = all.clone().filter(|kind| kind.repeats && kind.has_parts());
    Branch {
        bytes: all.clone().map(|kind| kind.bytes).sum(),
        kinds: all.count(),
        likeliest: lists.min_by_key(|kind| kind.path.len()).unwrap_or(top),
    }
}

/// A doubt, if much of the document is outside the kinds that are records.
pub(super) fn doubt(survey: &Survey, is_a_record: &[bool]) -> Option<Problem> {
    let records: Vec<&Kind> = survey
        .0
        .iter()
        .zip(is_a_record)
        .filter_map(|(kind, is_one)| is_one.then_some(kind))
        .collect();
    let (first, place) = (*records.first()?, is_a_record.iter().position(|&is_one| is_one)?);
    let inside: u64 = records.iter().map(|kind| branch(survey, kind).bytes).sum();
    let leads_to_records =
        |kind: &Kind| records.iter().any(|record| record.path.starts_with(&kind.path));
    let others = survey.0.iter().enumerate().filter(|(_, kind)| {
        kind.has_parts()
            && !leads_to_records(kind)
            && leads_to_records(&survey.0[kind.parent])
            && !is_a_record[kind.parent]
    });
    let (mut outside, mut has_a_rival, mut largest) = (0, false, None::<Branch>);
    let width = branch(survey, first).kinds;
    for (at, kind) in others {
        let this_branch = branch(survey, kind);
        // What follows the records may be a list of one, if it is as rich as one of them, or if
        // they are few and it has some of their fields.
        let follows = kind.parent == first.parent && at > place;
        let shared = kind.children.keys().filter(|name| first.children.contains_key(*name));
        let may_be_rows = this_branch.likeliest.repeats || (follows && this_branch.kinds >= width);
        has_a_rival |= may_be_rows && this_branch.bytes * 2 >= inside;
        has_a_rival |= follows && first.count <= FEW_RECORDS && shared.count() > 1;
        outside += this_branch.bytes;
        if largest.as_ref().is_none_or(|other| this_branch.bytes > other.bytes) {
            largest = Some(this_branch);
        }
    }
    let other = largest?.likeliest;
    (has_a_rival || outside > inside.max(WRAPPING_BYTES))
        .then(|| content_outside(other.name(), &[other.as_a_list(), first.as_a_list()]))
}
