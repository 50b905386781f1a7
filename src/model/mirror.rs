//! Names in the mirror: `<department>/athena-copies/<folder>/<generation>/<copy>`. They are a
//! stored format.

use crate::digest::digest;
use crate::input::Part;
use crate::naming::{TableFolder, cut, normalise, stem};

/// Keeps an empty generation in existence. Athena skips the name.
pub(crate) const PLACEHOLDER: &str = "_empty";
const HASH_DIGITS: usize = 12;

/// The start that all copies of one upload share. It is plain ASCII, and never hidden from Athena.
pub(crate) fn upload_id(path: &str) -> String {
    let stem = normalise(stem(path));
    format!(
        "{}-{}",
        if stem.is_empty() { "file" } else { cut(&stem, 60) },
        digest(path, HASH_DIGITS)
    )
}

pub(crate) fn copy_name(path: &str, part: &Part) -> String {
    let part = if *part == Part::default() {
        String::new()
    } else {
        format!(".{}", digest(part, HASH_DIGITS))
    };
    format!("{}{part}.csv", upload_id(path))
}

pub(crate) fn upload_id_of(copy_name: &str) -> &str {
    copy_name.split('.').next().unwrap_or(copy_name)
}

/// One prefix of the mirror. Its name starts with its lineage, so it never mixes two schemas.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Generation(String);

/// What a generation's lines mean: a digest of the schema, then one of the masks.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lineage(String);

const LINEAGE_DIGITS: usize = 16;
const MASK_DIGITS: usize = 4;

impl Lineage {
    pub(crate) fn new(schema: &impl serde::Serialize, masked_columns: &[&String]) -> Self {
        Self(digest(schema, LINEAGE_DIGITS - MASK_DIGITS) + &digest(masked_columns, MASK_DIGITS))
    }

    /// Workers that would replace the same version of the table agree on the name.
    pub(crate) fn generation_after(&self, table_version: Option<&str>) -> Generation {
        Generation(format!("{}-{}", self.0, digest(&table_version, 8)))
    }

    pub(crate) fn has_the_masks_of(&self, other: &Self) -> bool {
        self.0[LINEAGE_DIGITS - MASK_DIGITS..] == other.0[LINEAGE_DIGITS - MASK_DIGITS..]
    }
}

impl Generation {
    pub(super) fn parse(name: &str) -> Option<Self> {
        let (lineage, serial) = name.split_once('-')?;
        (is_hex(lineage, LINEAGE_DIGITS) && is_hex(serial, 8)).then(|| Self(name.to_owned()))
    }

    pub(crate) fn name(&self) -> &str {
        &self.0
    }

    pub(crate) fn lineage(&self) -> Lineage {
        Lineage(self.0[..LINEAGE_DIGITS].to_owned())
    }

    pub(crate) fn prefix(&self, folder: &TableFolder) -> String {
        format!("{}{}/", folder.mirror_prefix(), self.0)
    }
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
