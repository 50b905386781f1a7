//! Whether a table can read its folder, and if not, what its mirror must hold.

use std::collections::HashSet;
use std::rc::Rc;

use regex::Regex;

use super::findings::Inputs;
use crate::digest::digest;
use crate::model::{Lineage, PLACEHOLDER, Partition, Source, copy_name, distinct_headers};
use crate::naming::{Object, file_name, is_hidden};
use crate::output::OutputSchema;

pub(crate) enum Location {
    Folder,
    Mirror(Lineage, Vec<MirrorFile>),
}

#[derive(Clone, Debug)]
pub(crate) struct MirrorFile {
    /// Its path inside its generation.
    pub name: String,
    /// The values of its partition, where it has one and they are known.
    pub partition: Vec<String>,
    pub source: CopySource,
    /// A digest of all that its contents depend on, besides the lineage.
    pub fingerprint: String,
}

#[derive(Clone, Debug)]
pub(crate) enum CopySource {
    /// The upload's own bytes.
    Verbatim(Object),
    Rewritten(Rc<Source>, Rc<OutputSchema>),
    /// Whatever is there now.
    Kept,
    Nothing,
}

impl MirrorFile {
    pub(super) fn verbatim(file_id: &str, object: &Object) -> Self {
        let fingerprint = digest(&("verbatim", &object.etag), 16);
        Self {
            name: copy_name(file_id, &fingerprint),
            partition: Vec::new(),
            source: CopySource::Verbatim(object.clone()),
            fingerprint,
        }
    }

    fn rewritten(source: &Rc<Source>, schema: &Rc<OutputSchema>, rows_digest: &str) -> Self {
        // Other files can change where a file's records are taken from.
        let place = source.scan.records.as_ref().map(|place| &place.path);
        let fingerprint = digest(
            &(rows_digest, &source.file.object.etag, schema.added_values(source), place),
            16,
        );
        let partition = schema.partition_of(source);
        let name = Partition::folder_for(&partition) + &copy_name(&source.file.id, &fingerprint);
        Self {
            name,
            partition,
            source: CopySource::Rewritten(source.clone(), schema.clone()),
            fingerprint,
        }
    }

    pub(super) fn kept(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            partition: Vec::new(),
            source: CopySource::Kept,
            fingerprint: String::new(),
        }
    }

    pub(crate) fn placeholder() -> Self {
        Self {
            name: PLACEHOLDER.to_owned(),
            partition: Vec::new(),
            source: CopySource::Nothing,
            fingerprint: "empty".to_owned(),
        }
    }
}

pub(super) fn location(
    table: &str,
    schema: &Rc<OutputSchema>,
    sources: &[Rc<Source>],
    inputs: Inputs,
) -> Location {
    let Inputs { snapshot, settings, .. } = inputs;
    let fitting: HashSet<_> = distinct_headers(sources)
        .filter(|header| schema.is_plain() && header.fits(&schema.columns))
        .map(Rc::as_ptr)
        .collect();
    let as_they_are: HashSet<&String> = sources
        .iter()
        .filter(|source| {
            fitting.contains(&Rc::as_ptr(&source.scan.header))
                && source.is_plain_text_with(schema.delimiter)
        })
        .map(|source| &source.file.object.key)
        .collect();
    // Athena skips a hidden file, but is not known to skip what is in a hidden folder.
    let mut read_by_athena = snapshot
        .objects
        .iter()
        .filter(|object| object.size > 0 && !is_hidden(file_name(&object.key)));
    // With added or masked columns, even an empty table must not show the next upload as it is.
    let may_read_the_folder =
        schema.is_plain() && !settings.needs_a_mirror() && snapshot.folder.has_a_safe_name();
    if may_read_the_folder && read_by_athena.all(|object| as_they_are.contains(&object.key)) {
        return Location::Folder;
    }
    let rows_digest = settings.read.rows_digest();
    let copies = sources.iter().map(|source| match as_they_are.contains(&source.file.object.key) {
        true => MirrorFile::verbatim(&source.file.id, &source.file.object),
        false => MirrorFile::rewritten(source, schema, &rows_digest),
    });
    let copies: Vec<MirrorFile> = copies.collect();
    // A new way of reading rows, or a new snapshot, gets a prefix of its own, so that no query sees
    // old and new together.
    let reading = (&rows_digest, settings.name_pattern.as_ref().map(Regex::as_str));
    let parts: Vec<&String> =
        copies.iter().filter(|_| settings.combine.replaces()).map(|copy| &copy.name).collect();
    let lineage =
        Lineage::new(&(table, schema.identity(), reading, parts), &Vec::from_iter(&schema.masks()));
    Location::Mirror(lineage, copies)
}
