//! The things that rows come from.

use std::borrow::Cow;
use std::ptr;
use std::rc::Rc;

use foldhash::HashSet;

use super::mirror::file_id;
use super::{Column, Origin};
use crate::input::cells::remarks::HEADER_LOOKS_LIKE_DATA;
use crate::input::{
    Amounts, Content, Delimiter, Format, Names, Part, ReadPlan, Scan, SharedHeader,
};
use crate::naming::Object;
use crate::problem::FileVersion;
use crate::types::{DecimalMark, Profile};

/// An upload, or one member or sheet of it.
#[derive(Clone, Debug)]
pub(crate) struct FilePart {
    pub object: Object,
    /// The upload's path inside its folder.
    pub path: String,
    pub part: Part,
    /// The same in every pass, and the start of its copy's name.
    pub id: String,
}

impl FilePart {
    pub(crate) fn new(object: &Object, path: &str, part: Part) -> Self {
        Self { object: object.clone(), path: path.to_owned(), id: file_id(path, &part), part }
    }

    /// The path of the upload, and then that of the member.
    pub(crate) fn full_path(&self) -> String {
        match &self.part.member {
            Some(member) => format!("{}/{member}", self.path),
            None => self.path.clone(),
        }
    }

    /// The member's path, or else the upload's.
    pub(crate) fn own_path(&self) -> &str {
        self.part.member.as_deref().unwrap_or(&self.path)
    }

    /// Sorts the oldest upload first.
    pub(crate) fn age(&self) -> impl Ord {
        (self.object.modified, &self.path)
    }

    /// `digest` is that of its text, if it has been read.
    pub(crate) fn version(&self, digest: Option<&String>) -> FileVersion {
        FileVersion { file: self.name(), bytes: self.object.size, digest: digest.cloned() }
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> String {
        match &self.part.sheet {
            Some(sheet) => format!("{} (sheet {sheet})", self.full_path()),
            None => self.full_path(),
        }
    }
}

/// A file, member or sheet that can be read.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub file: FilePart,
    /// The upload's, so for a member it is the archive's.
    pub format: &'static Format,
    pub scan: Rc<Scan>,
    /// What the named groups of `name_pattern` matched.
    pub groups: Vec<String>,
    /// Its place among the members and sheets of its upload.
    pub position: usize,
    /// How it was read.
    pub plan: Rc<ReadPlan>,
}

impl Source {
    /// `csv` or `tsv`. Files of those two formats must all be alike, where others may be mixed.
    pub(crate) fn plain_extension(&self) -> Option<&'static str> {
        self.format.is_plain().then(|| self.format.ending.trim_start_matches('.'))
    }

    /// Whether Athena, splitting on `delimiter`, gets its rows from the upload's own bytes.
    pub(crate) fn is_plain_text_with(&self, delimiter: Delimiter) -> bool {
        self.format.is_text() && !self.scan.needs_rewriting() && self.scan.delimiter == delimiter
    }

    pub(crate) fn version(&self) -> FileVersion {
        self.file.version(Some(&self.scan.digest))
    }

    /// The decimal mark of its numbers.
    pub(crate) fn mark(&self) -> DecimalMark {
        if self.scan.settled.has_decimal_commas {
            DecimalMark::Comma
        } else {
            self.plan.typing.mark()
        }
    }

    pub(crate) fn column_names(&self) -> &Names {
        &self.scan.header.names
    }

    /// The place of the column called `name`, if the file has one.
    pub(crate) fn place_of(&self, name: &str) -> Option<usize> {
        self.column_names().iter().position(|column_name| column_name == name)
    }

    /// What it holds in a column of its table, if its values come from the file or its name.
    pub(crate) fn profile(&self, column: &Column) -> Option<Cow<'_, Profile>> {
        match column.origin {
            Origin::File => {
                Some(Cow::Borrowed(self.scan.profiles.get(self.place_of(&column.name)?)?))
            }
            Origin::NameGroup(group) => Some(Cow::Owned(Profile::of_one(
                self.groups.get(group)?,
                &column.name,
                &self.plan.typing,
            ))),
            Origin::Added(_) => None,
        }
    }

    /// What it holds in the column called `name`.
    pub(crate) fn content(&self, name: &str) -> Content {
        self.place_of(name).map_or(Content::Empty, |at| self.scan.header.content(at))
    }

    /// The figures of the column called `name`.
    pub(crate) fn amounts(&self, name: &str) -> Option<&Amounts> {
        self.scan.figures.amounts.iter().find(|amounts| self.column_names()[amounts.column] == name)
    }

    /// Whether it is JSON, XML, Parquet or Avro, whose values each come with their key.
    pub(crate) fn has_keys(&self) -> bool {
        self.scan.records.is_some()
    }

    pub(crate) fn header_looks_like_data(&self) -> bool {
        self.scan.has(&HEADER_LOOKS_LIKE_DATA)
    }
}

/// Thousands of files may share one header, which is then held in memory once.
pub(crate) fn distinct_headers(sources: &[Rc<Source>]) -> impl Iterator<Item = &SharedHeader> {
    let mut seen = HashSet::default();
    sources.iter().map(|source| &source.scan.header).filter(move |header| seen.insert(header.id()))
}

/// Each heading of `headers` with its column's name. The many headers of a folder of records share
/// their texts, and such a pair is given once.
pub(crate) fn distinct_columns<'a>(
    headers: impl Iterator<Item = &'a SharedHeader>,
) -> impl Iterator<Item = (&'a String, &'a String)> {
    let mut seen = HashSet::default();
    headers
        .flat_map(|header| header.headings.iter().zip(&header.names))
        .filter(move |&(heading, name)| seen.insert((ptr::from_ref(heading), ptr::from_ref(name))))
}
