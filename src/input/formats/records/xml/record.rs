//! Each record's element as a row.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;

use super::events::{Attributes, Events, Step};
use super::outer::Outer;
use super::shapes;
use super::survey::Survey;
use crate::digest::to_json;
use crate::input::cells::MAX_ROW_BYTES;
use crate::input::formats::records::failure::TOO_LONG;
use crate::input::formats::records::flatten::{Field, Flattener};
use crate::input::formats::records::json_text::{start_entry, start_item};
use crate::input::formats::spool::UnpackError;
use crate::input::plan::{ReadPlan, RecordPlace};
use crate::problem::Problem;

/// Counted towards a record's size for each element or attribute, which costs memory however short.
const BYTES_A_PART: usize = 16;
/// In JSON text, the key of an element's own text when it has other parts.
const TEXT_KEY: &str = "_text";

struct Element {
    name: String,
    /// Its place in the survey.
    kind: usize,
    attributes: Attributes,
    text: String,
    children: Vec<Element>,
    /// Where it stands in its parent's text.
    offset: usize,
}

pub(in crate::input::formats::records) async fn read(
    file: &File,
    plan: &ReadPlan,
    rows: &mut Flattener<'_>,
) -> Result<(RecordPlace, Option<Problem>), UnpackError> {
    let mut survey = Survey::of(Events::at_start(file)?).await?;
    let is_a_guess = plan.rows.records.is_none();
    if is_a_guess {
        shapes::check_the_document(&survey)?;
    }
    let (mut place, is_a_record) = survey.choose(plan)?;
    if is_a_guess && let Some(record) = survey.kind_at(&place.path) {
        shapes::check_the_record(&survey, record)?;
    }
    let doubt = if is_a_guess { shapes::doubt(&survey, &is_a_record) } else { None };
    place.lists = survey.settle_lists(&place.path, &plan.usual_places);
    let mut outer = Outer::default();
    let mut events = Events::at_start(file)?;
    // The kinds of all the open elements, and those of them that are in a record.
    let (mut kinds, mut open, mut size) = (vec![0], Vec::<Element>::new(), 0);
    while let Some(step) = events.next().await? {
        match step {
            Step::Start(name, attributes) => {
                let kind =
                    kinds.last().and_then(|&parent| survey.0[parent].child(&name)).unwrap_or(0);
                kinds.push(kind);
                if is_a_record[kind] || !open.is_empty() {
                    let parts = attributes
                        .iter()
                        .map(|(name, value)| BYTES_A_PART + name.len() + value.len());
                    size += BYTES_A_PART + name.len() + parts.sum::<usize>();
                    let offset = open.last().map_or(0, |parent| parent.text.len());
                    open.push(Element {
                        offset,
                        name,
                        kind,
                        attributes,
                        text: String::new(),
                        children: Vec::new(),
                    });
                } else {
                    outer.start(&survey.0[kind], attributes, &survey, &is_a_record);
                }
            }
            Step::Text(text) => {
                if let Some(element) = open.last_mut() {
                    size += text.len();
                    element.text.push_str(&text);
                } else {
                    outer.text(&text);
                }
            }
            Step::End => {
                let kind = kinds.pop().unwrap_or(0);
                match (open.pop(), open.last_mut()) {
                    (Some(child), Some(parent)) => parent.children.push(child),
                    (Some(record), None) => {
                        record.put_record(&survey, rows)?;
                        outer.put(rows)?;
                        rows.end_record().await?;
                        size = 0;
                    }
                    (None, _) => outer.end(&survey.0[kind], &survey),
                }
            }
        }
        if size > MAX_ROW_BYTES {
            return Err(events.at().over(TOO_LONG).into());
        }
    }
    Ok((place, doubt))
}

impl Element {
    /// The spaces round child elements are only layout.
    fn own_text(&self, survey: &Survey) -> &str {
        let kind = &survey.0[self.kind];
        if kind.has_children() || (kind.has_parts() && self.text.trim().is_empty()) {
            self.text.trim()
        } else {
            &self.text
        }
    }

    /// Text with elements inside it, as in `Fix <b>the</b> door`, is kept whole.
    fn sentence(&self, survey: &Survey) -> Cow<'_, str> {
        match self.own_text(survey) {
            direct_text if direct_text.is_empty() || self.children.is_empty() => direct_text.into(),
            _ => self.all_text().trim().to_owned().into(),
        }
    }

    fn all_text(&self) -> String {
        let (mut all, mut done) = (String::new(), 0);
        for child in &self.children {
            all.extend([&self.text[done..child.offset], &child.all_text()]);
            done = child.offset;
        }
        all + &self.text[done..]
    }

    /// The children of each kind, in the order of the first of each.
    fn groups(&self) -> Vec<Vec<&Self>> {
        let (mut groups, mut places) = (Vec::<Vec<&Self>>::new(), BTreeMap::new());
        for child in &self.children {
            let at = *places.entry(child.kind).or_insert(groups.len());
            groups.resize_with(groups.len().max(at + 1), Vec::new);
            groups[at].push(child);
        }
        groups
    }

    fn put_record(&self, survey: &Survey, rows: &mut Flattener) -> Result<(), Problem> {
        self.put_parts(Field::RECORD, survey, rows)?;
        let text = self.own_text(survey);
        if text.trim().is_empty() {
            return Ok(());
        }
        let field = rows.field(Field::RECORD, &self.name)?;
        rows.put(field, text)
    }

    fn put_parts(
        &self,
        parent: Field,
        survey: &Survey,
        rows: &mut Flattener,
    ) -> Result<(), Problem> {
        for (name, value) in &self.attributes {
            // The sign keeps it apart from a child of the same name, and is in no column's name.
            let field = rows.field(parent, &format!("@{name}"))?;
            rows.put(field, value)?;
        }
        for group in self.groups() {
            let field = rows.field(parent, &group[0].name)?;
            if survey.0[group[0].kind].repeats {
                let mut json = String::new();
                write_group(&mut json, &group, survey);
                rows.put(field, &json)?;
            } else {
                rows.put(field, &group[0].sentence(survey))?;
                group[0].put_parts(field, survey, rows)?;
            }
        }
        Ok(())
    }

    fn write_json(&self, out: &mut String, survey: &Survey) {
        let text = &*self.sentence(survey);
        if !survey.0[self.kind].has_parts() {
            return out.push_str(&to_json(text));
        }
        out.push('{');
        let attributes =
            self.attributes.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        for (name, value) in attributes.chain((!text.is_empty()).then_some((TEXT_KEY, text))) {
            start_entry(out, name);
            out.push_str(&to_json(value));
        }
        for group in self.groups() {
            start_entry(out, &group[0].name);
            write_group(out, &group, survey);
        }
        out.push('}');
    }
}

fn write_group(out: &mut String, group: &[&Element], survey: &Survey) {
    if !survey.0[group[0].kind].repeats {
        return group[0].write_json(out, survey);
    }
    out.push('[');
    for element in group {
        start_item(out);
        element.write_json(out, survey);
    }
    out.push(']');
}
