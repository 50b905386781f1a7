//! The values of one unique key in one file, as other files are held against them.

use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// For all the keys and files of a folder together.
pub(crate) const MAX_UNIQUE_VALUES: usize = 3_000_000;

/// A value's hash in eight bytes, and its line in four.
type Entry = [u8; 12];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum KeyHashes {
    Storable(Rc<[Entry]>),
    /// Masked values could be guessed from these, since there was no secret to make them with.
    OnlyInMemory(Rc<[Entry]>),
    /// What those become in the cache. The file must be read again.
    Forgotten,
}

impl KeyHashes {
    pub(in crate::input) fn new(
        lines: impl Iterator<Item = (u64, u32)>,
        is_storable: bool,
    ) -> Self {
        let entries = lines.map(|(hash, line)| {
            let mut entry = Entry::default();
            entry[..8].copy_from_slice(&hash.to_le_bytes());
            entry[8..].copy_from_slice(&line.to_le_bytes());
            entry
        });
        if is_storable {
            Self::Storable(entries.collect())
        } else {
            Self::OnlyInMemory(entries.collect())
        }
    }

    /// Each value's hash and line.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (u64, u64)> {
        let entries: &[Entry] = match self {
            Self::Storable(entries) | Self::OnlyInMemory(entries) => entries,
            Self::Forgotten => &[],
        };
        entries.iter().map(|&[hash @ .., a, b, c, d]| {
            (u64::from_le_bytes(hash), u32::from_le_bytes([a, b, c, d]).into())
        })
    }
}

impl Serialize for KeyHashes {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Storable(entries) => out.serialize_some(&STANDARD.encode(entries.as_flattened())),
            _ => out.serialize_none(),
        }
    }
}

impl<'de> Deserialize<'de> for KeyHashes {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Some(text) = Option::<String>::deserialize(from)? else { return Ok(Self::Forgotten) };
        let bytes = STANDARD.decode(text).map_err(serde::de::Error::custom)?;
        Ok(Self::Storable(bytes.as_chunks().0.into()))
    }
}
