//! Names in the mirror: `<department>/athena-copies/<folder>/<generation>/<copy>`. They are a stored format.

use std::rc::Rc;

use super::select::Source;
use super::shape::Shape;
use super::{Observed, Table};
use crate::digest::digest;
use crate::file::{Part, stem};
use crate::naming::{Object, cut, normalise};

/// Keeps an empty generation in existence. Athena skips the name.
const PLACEHOLDER: &str = "_empty";
const HASH_DIGITS: usize = 12;

/// The start that all copies of one upload share. It is plain ASCII, and never hidden from Athena.
pub(super) fn upload_id(path: &str) -> String {
    let stem = normalise(stem(path));
    format!(
        "{}-{}",
        if stem.is_empty() { "file" } else { cut(&stem, 60) },
        digest(path, HASH_DIGITS)
    )
}

pub(super) fn copy_name(path: &str, part: &Part) -> String {
    let part = if *part == Part::default() {
        String::new()
    } else {
        format!(".{}", digest(part, HASH_DIGITS))
    };
    format!("{}{part}.csv", upload_id(path))
}

pub(super) fn upload_id_of(copy_name: &str) -> &str {
    copy_name.split('.').next().unwrap_or(copy_name)
}

/// How a copy gets its contents.
#[derive(Clone, Debug)]
pub(crate) enum Filling {
    /// The upload's own bytes.
    Verbatim(Object),
    Rewritten(Rc<Source>, Rc<Shape>),
    /// Whatever is there now.
    Kept,
    Nothing,
}

#[derive(Clone, Debug)]
pub(crate) struct Copy {
    pub name: String,
    pub filling: Filling,
    /// Of its inputs.
    pub fingerprint: String,
}

impl Copy {
    pub(super) fn verbatim(name: &str, object: &Object) -> Self {
        let fingerprint = digest(&("verbatim", &object.etag), 16);
        Self { name: name.to_owned(), filling: Filling::Verbatim(object.clone()), fingerprint }
    }

    pub(super) fn rewritten(
        name: &str,
        source: &Rc<Source>,
        shape: &Rc<Shape>,
        rows_digest: &str,
    ) -> Self {
        let fingerprint = digest(&(rows_digest, &source.object.etag, shape.projection(source)), 16);
        Self {
            name: name.to_owned(),
            filling: Filling::Rewritten(source.clone(), shape.clone()),
            fingerprint,
        }
    }

    pub(super) fn kept(name: &str) -> Self {
        Self { name: name.to_owned(), filling: Filling::Kept, fingerprint: String::new() }
    }

    pub(super) fn placeholder() -> Self {
        Self {
            name: PLACEHOLDER.to_owned(),
            filling: Filling::Nothing,
            fingerprint: "empty".to_owned(),
        }
    }

    pub(super) fn is_placeholder(name: &str) -> bool {
        name == PLACEHOLDER
    }
}

/// One prefix of the mirror. Its name starts with its layout, so it can never hold two.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Generation(String);

/// What a generation's lines mean: a digest of the layout, then one of the masks.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lineage(String);

const LINEAGE_DIGITS: usize = 16;
const MASK_DIGITS: usize = 4;

impl Lineage {
    pub(super) fn new(layout: &impl serde::Serialize, masked_columns: &[&String]) -> Self {
        Self(digest(layout, LINEAGE_DIGITS - MASK_DIGITS) + &digest(masked_columns, MASK_DIGITS))
    }

    /// Workers that would replace the same version of the table agree on the name.
    pub(super) fn generation_after(&self, table: &Table) -> Generation {
        Generation(format!("{}-{}", self.0, digest(&table.version, 8)))
    }

    pub(super) fn has_the_masks_of(&self, other: &Self) -> bool {
        self.0[LINEAGE_DIGITS - MASK_DIGITS..] == other.0[LINEAGE_DIGITS - MASK_DIGITS..]
    }
}

impl Generation {
    fn parse(name: &str) -> Option<Self> {
        let (lineage, serial) = name.split_once('-')?;
        let is_hex = |text: &str, digits| {
            text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        (is_hex(lineage, LINEAGE_DIGITS) && is_hex(serial, 8)).then(|| Self(name.to_owned()))
    }

    /// The one that `table` reads, if it reads this folder's mirror.
    pub(super) fn of(table: &Table, observed: &Observed) -> Option<Self> {
        let key = table.location.strip_prefix(&observed.bucket)?;
        Self::parse(key.strip_prefix(&observed.folder.mirror_prefix())?.strip_suffix('/')?)
    }

    pub(super) fn name(&self) -> &str {
        &self.0
    }

    pub(super) fn lineage(&self) -> Lineage {
        Lineage(self.0[..LINEAGE_DIGITS].to_owned())
    }

    pub(super) fn prefix(&self, observed: &Observed) -> String {
        format!("{}{}/", observed.folder.mirror_prefix(), self.0)
    }
}

/// Each object in a generation, with its name there. Anything else in the mirror is not ours, and is left alone.
pub(super) fn contents(observed: &Observed) -> impl Iterator<Item = (Generation, &str, &Object)> {
    let prefix = observed.folder.mirror_prefix();
    observed.mirror.iter().filter_map(move |object| {
        let (generation, name) = object.key.strip_prefix(&prefix)?.split_once('/')?;
        Some((Generation::parse(generation)?, name, object))
    })
}
