//! The values that one unique key has had in a file.

use xxhash_rust::xxh3::xxh3_64;

use crate::input::cells::{KeyHashes, MAX_UNIQUE_VALUES};
use crate::input::checks::seen_hashes::SeenHashes;
use crate::mask_key::MaskKey;
use crate::types::{DateOrder, NumberForm, Value};

/// One cell of a key: its text with no padding, and its value unless it is compared as text.
pub(super) type KeyPart<'c> = (&'c str, Option<Value>);

pub(super) struct UniqueValues<'a> {
    hashes: SeenHashes,
    /// One for each hash.
    lines: Vec<u32>,
    is_masked: bool,
    secret: Option<&'a MaskKey>,
    dates: Option<DateOrder>,
    /// Holds the present value.
    bytes: Vec<u8>,
}

impl<'a> UniqueValues<'a> {
    pub(super) fn new(
        is_masked: bool,
        secret: Option<&'a MaskKey>,
        dates: Option<DateOrder>,
    ) -> Self {
        Self {
            hashes: SeenHashes::default(),
            lines: Vec::new(),
            is_masked,
            secret: if is_masked { secret } else { None },
            dates,
            bytes: Vec::new(),
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.lines.len() > MAX_UNIQUE_VALUES
    }

    /// False if an earlier row had the same value. A key with nothing in it is never a repeat.
    #[inline]
    pub(super) fn add<'c>(&mut self, parts: impl Iterator<Item = KeyPart<'c>>, line: u64) -> bool {
        self.bytes.clear();
        parts.for_each(|part| self.write(part));
        if self.bytes.iter().all(|byte| *byte == 0) || self.is_full() {
            return true;
        }
        let hash = self
            .secret
            .map_or_else(|| xxh3_64(&self.bytes), |secret| secret.short_hash(&self.bytes));
        self.lines.push(line as u32);
        self.hashes.push(hash).is_none()
    }

    /// Equal values give equal bytes, however they are written. No text has the bytes that mark the others.
    #[inline]
    fn write(&mut self, (text, value): KeyPart) {
        match value {
            Some(Value::Number(number))
                if !number.has(NumberForm::LEADING_ZERO | NumberForm::LIKE_AN_ID) =>
            {
                let number = number.reduced();
                self.bytes.push(0xFE);
                self.bytes.extend(number.digits.to_le_bytes());
                self.bytes.extend(number.scale.to_le_bytes());
            }
            Some(Value::Moment(moment)) => {
                let day =
                    moment.date.both_ways()[usize::from(self.dates == Some(DateOrder::MonthFirst))];
                let time = i64::from(moment.time.unwrap_or(0))
                    - i64::from(moment.offset.unwrap_or(0)) * 60_000;
                self.bytes.push(0xFF);
                self.bytes.extend(day.to_le_bytes());
                self.bytes.extend(time.to_le_bytes());
            }
            _ => self.bytes.extend(text.as_bytes()),
        }
        self.bytes.push(0);
    }

    pub(super) fn into_hashes(self) -> KeyHashes {
        let hashes = self.hashes.in_order().iter().copied();
        KeyHashes::new(hashes.zip(self.lines), !self.is_masked || self.secret.is_some())
    }
}
