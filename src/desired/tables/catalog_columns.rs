//! A table's columns as the catalog shows them: their names, comments and marks.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::receipts::Contents;
use crate::desired::shared::DescribedColumn;
use crate::digest::{digest, to_json};
use crate::input::Content;
use crate::model::{CatalogColumn, Origin, Source, Table};
use crate::naming::comment;
use crate::output::OutputSchema;
use crate::settings::Settings;

/// Holds a digest of each comment that we wrote, which shows whether someone has edited it since.
const COMMENTS: &str = "upload_catalog.comments";

pub(super) fn describe(
    schema: &OutputSchema,
    sources: &[Rc<Source>],
    settings: &Settings,
) -> Vec<DescribedColumn> {
    let own_columns = schema.columns.iter().filter(|column| column.origin == Origin::File).count();
    let mut headings: HashMap<&String, &String> = HashMap::default();
    for header in sources.iter().map(|source| &source.scan.header) {
        if headings.len() >= own_columns {
            break;
        }
        for (name, heading) in header.names.iter().zip(&header.headings) {
            headings.entry(name).or_insert(heading);
        }
    }
    let contents = Contents::of(sources);
    let key = settings.combine.upsert().map_or(&[][..], |upsert| &upsert.key);
    let described = schema.columns.iter().map(|column| DescribedColumn {
        name: column.catalog_name.to_string(),
        heading: headings.get(&column.name).map(|&heading| heading.clone()),
        description: settings.column(&column.name).and_then(|listed| listed.description.clone()),
        mask: column.mask,
        content: match contents.usual(&column.name) {
            Content::Personal
                if settings.column(&column.name).is_some_and(|row| row.personal == Some(false)) =>
            {
                Content::Text
            }
            Content::Quantity if key.contains(&column.name) => Content::Code,
            content => content,
        },
    });
    described.collect()
}

/// Keeps what others have added to a column, and a comment that they have edited.
pub(super) fn set_columns(table: &mut Table, columns: &[DescribedColumn]) {
    let written: BTreeMap<String, String> = table
        .parameters
        .get(COMMENTS)
        .and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_default();
    let mut existing: BTreeMap<String, CatalogColumn> =
        table.columns.drain(..).map(|c| (c.name.clone(), c)).collect();
    let mut now_written = BTreeMap::new();
    for DescribedColumn { name, heading, description, mask, .. } in columns {
        let mut column = existing.remove(name).unwrap_or_default();
        let wanted = description.as_ref().or(heading.as_ref()).map(|text| comment(text));
        let (before, after) = (written.get(name), wanted.as_ref().map(|text| digest(text, 8)));
        let edited = column.comment.as_ref().is_some_and(|text| Some(&digest(text, 8)) != before);
        let newly_described = description.is_some() && after.as_ref() != before;
        if wanted.is_some() && (!edited || newly_described) {
            column.comment = wanted.filter(|text| !text.is_empty());
        }
        now_written.extend(after.as_ref().or(before).map(|digest| (name.clone(), digest.clone())));
        column.set_mask(*mask);
        table.columns.push(CatalogColumn {
            name: name.clone(),
            kind: "string".to_owned(),
            ..column
        });
    }
    table.set([(COMMENTS, to_json(&now_written))]);
}
