//! Names in the mirror: `<department>/athena-copies/<folder>/<generation>/[<partition>/]<copy>`.
//! They are a stored format.

use crate::digest::digest;
use crate::input::Part;
use crate::naming::{MAX_KEY_BYTES, TableFolder, cut, file_name, normalise, stem};

/// Keeps an empty generation in existence. Athena skips the name.
pub(crate) const PLACEHOLDER: &str = "_empty";
const HASH_DIGITS: usize = 12;
/// The most that a generation, a partition and a copy's name add to a mirror's prefix.
const LONGEST_COPY_PATH: usize = 150;

/// The start that all copies of one upload share. It is plain ASCII, and never hidden from Athena.
pub(crate) fn upload_id(path: &str) -> String {
    let stem = normalise(stem(path));
    format!(
        "{}-{}",
        if stem.is_empty() { "file" } else { cut(&stem, 60) },
        digest(path, HASH_DIGITS)
    )
}

/// Names an upload, or one member or sheet of it, whatever its version. Format 1 called its copy
/// this.
pub(crate) fn file_id(path: &str, part: &Part) -> String {
    let part = if *part == Part::default() {
        String::new()
    } else {
        format!(".{}", digest(part, HASH_DIGITS))
    };
    format!("{}{part}.csv", upload_id(path))
}

/// A new version keeps the name, so that it takes the old one's place in one step.
pub(crate) fn copy_name(file_id: &str) -> String {
    format!("{}.parquet", file_id.trim_end_matches(".csv"))
}

/// Here and below, a copy's name may start with its partition's folder.
pub(crate) fn file_id_of(copy_name: &str) -> String {
    let copy_name = file_name(copy_name);
    // Format 2 put a version in the name.
    let versioned = copy_name.split_once(".v").map(|(id, _)| id);
    let id = versioned.or(copy_name.strip_suffix(".parquet"));
    id.map_or_else(|| copy_name.to_owned(), |id| format!("{id}.csv"))
}

/// Whether the keys of the folder's copies would be within S3's limit.
pub(crate) fn has_room_for_copies(folder: &TableFolder) -> bool {
    Generation::home(folder, !folder.has_a_safe_name()).len() + LONGEST_COPY_PATH <= MAX_KEY_BYTES
}

pub(crate) fn upload_id_of(copy_name: &str) -> &str {
    file_name(copy_name).split('.').next().unwrap_or(copy_name)
}

/// One prefix of the mirror. Its name starts with its lineage, so it never mixes two schemas.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Generation {
    name: String,
    /// Format 1 kept every generation under the folder's own name, safe or not.
    is_escaped: bool,
}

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
    pub(crate) fn generation_after(
        &self,
        table_version: Option<&str>,
        folder: &TableFolder,
    ) -> Generation {
        Generation {
            name: format!("{}-{}", self.0, digest(&table_version, 8)),
            is_escaped: !folder.has_a_safe_name(),
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn has_the_masks_of(&self, other: &Self) -> bool {
        self.0[LINEAGE_DIGITS - MASK_DIGITS..] == other.0[LINEAGE_DIGITS - MASK_DIGITS..]
    }
}

impl Generation {
    /// The generation that `key` is in, and the rest of the key.
    pub(crate) fn containing<'k>(key: &'k str, folder: &TableFolder) -> Option<(Self, &'k str)> {
        [false, true].into_iter().find_map(|is_escaped| {
            let (name, rest) =
                key.strip_prefix(&Self::home(folder, is_escaped))?.split_once('/')?;
            let (lineage, serial) = name.split_once('-')?;
            (is_hex(lineage, LINEAGE_DIGITS) && is_hex(serial, 8))
                .then(|| (Self { name: name.to_owned(), is_escaped }, rest))
        })
    }

    fn home(folder: &TableFolder, is_escaped: bool) -> String {
        if is_escaped { folder.escaped_prefix() } else { folder.mirror_prefix() }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn lineage(&self) -> Lineage {
        Lineage(self.name[..LINEAGE_DIGITS].to_owned())
    }

    pub(crate) fn prefix(&self, folder: &TableFolder) -> String {
        format!("{}{}/", Self::home(folder, self.is_escaped), self.name)
    }
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
