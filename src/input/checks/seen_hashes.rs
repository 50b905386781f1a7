//! The hashes of a file's rows or values in the order that they came, and where each was first seen.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

#[derive(Default)]
pub(super) struct SeenHashes {
    in_order: Vec<u64>,
    /// Places in `in_order`. Every row looks here at random, so the table is kept small enough for
    /// the processor's cache.
    first_places: HashTable<u32>,
}

impl SeenHashes {
    pub(super) fn in_order(&self) -> &[u64] {
        &self.in_order
    }

    /// Adds `hash`. If it has come before, gives the place where it first did.
    #[inline]
    pub(super) fn push(&mut self, hash: u64) -> Option<usize> {
        let Self { in_order, first_places } = self;
        if first_places.len() == first_places.capacity() {
            // Moving the entries is slow, so the table grows in large steps.
            first_places.reserve(3 * first_places.len(), |&place| bucket(in_order[place as usize]));
        }
        let new_place = in_order.len() as u32;
        in_order.push(hash);
        let entry = first_places.entry(
            bucket(hash),
            |&place| in_order[place as usize] == hash,
            |&place| bucket(in_order[place as usize]),
        );
        match entry {
            Entry::Occupied(first) => Some(*first.get() as usize),
            Entry::Vacant(gap) => {
                gap.insert(new_place);
                None
            }
        }
    }
}

/// The table goes by the lowest and the highest bits, and a sample's hashes all end in zeros.
fn bucket(hash: u64) -> u64 {
    hash.rotate_right(32)
}

impl FromIterator<u64> for SeenHashes {
    fn from_iter<I: IntoIterator<Item = u64>>(hashes: I) -> Self {
        let mut seen = Self::default();
        for hash in hashes {
            seen.push(hash);
        }
        seen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeat_gives_the_first_place_however_far_the_table_has_grown() {
        let hash_of = |number: u64| xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes()) << 8;
        let mut seen = SeenHashes::from_iter((0..10_000).map(hash_of));
        assert_eq!(seen.push(hash_of(10_000)), None);
        for number in [0, 77, 77, 10_000] {
            assert_eq!(seen.push(hash_of(number)), Some(number as usize));
        }
        assert_eq!(seen.in_order().len(), 10_005);
    }
}
