//! Whether a table can read its folder, and if not, what its mirror must hold.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::findings::Inputs;
use crate::digest::digest;
use crate::model::{Lineage, PLACEHOLDER, Source};
use crate::naming::{Object, is_hidden};
use crate::output::{OutputSchema, Projection};
use crate::settings::Update;

pub(crate) enum Location {
    Folder,
    Mirror(Lineage, Vec<MirrorFile>),
}

#[derive(Clone, Debug)]
pub(crate) struct MirrorFile {
    pub name: String,
    pub source: CopySource,
    /// A digest of all that its contents depend on.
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
    pub(super) fn verbatim(name: &str, object: &Object) -> Self {
        let fingerprint = digest(&("verbatim", &object.etag), 16);
        Self { name: name.to_owned(), source: CopySource::Verbatim(object.clone()), fingerprint }
    }

    fn rewritten(source: &Rc<Source>, schema: &Rc<OutputSchema>, rows_digest: &str) -> Self {
        let fingerprint =
            digest(&(rows_digest, &source.file.object.etag, Projection::new(schema, source)), 16);
        let name = source.file.id.clone();
        Self { name, source: CopySource::Rewritten(source.clone(), schema.clone()), fingerprint }
    }

    pub(super) fn kept(name: &str) -> Self {
        Self { name: name.to_owned(), source: CopySource::Kept, fingerprint: String::new() }
    }

    pub(crate) fn placeholder() -> Self {
        Self {
            name: PLACEHOLDER.to_owned(),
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
    let as_they_are: BTreeSet<&String> = sources
        .iter()
        .filter(|source| schema.takes_as_it_is(source))
        .map(|source| &source.file.object.key)
        .collect();
    let mut read_by_athena = snapshot
        .objects
        .iter()
        .filter(|object| object.size > 0 && !is_hidden(snapshot.folder.path(object)));
    // With added or masked columns, even an empty table must not show the next upload as it is.
    let is_plain = settings.split.is_none() && schema.is_plain();
    if is_plain && read_by_athena.all(|object| as_they_are.contains(&object.key)) {
        return Location::Folder;
    }
    let rows_digest = settings.read.rows_digest();
    let copies = sources.iter().map(|source| match as_they_are.contains(&source.file.object.key) {
        true => MirrorFile::verbatim(&source.file.id, &source.file.object),
        false => MirrorFile::rewritten(source, schema, &rows_digest),
    });
    // The file that replaces another gets a prefix of its own, so that no query sees both.
    let only_file = sources
        .first()
        .filter(|_| settings.update == Update::Replace)
        .map(|source| &source.file.id);
    let lineage = Lineage::new(&(table, schema.identity(), only_file), &schema.masked_names());
    Location::Mirror(lineage, copies.collect())
}
