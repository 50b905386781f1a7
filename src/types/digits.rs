//! Reads up to eight digits at once. A loop over them ends at a different place in every cell, and
//! the processor's wrong guesses at that place cost more than all the rest of reading a number.

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// The digits of `bytes` as one number, and how many of them follow `mark`. `None` unless there are
/// at most eight bytes, which are all digits but for one `mark` before the last.
#[inline(always)]
pub(super) fn short_digits(bytes: &[u8], mark: u8) -> Option<(u64, usize)> {
    let word = word_of(bytes)?;
    let marks = zero_bytes(word ^ (EACH_BYTE * u64::from(mark)));
    let digits = (word ^ (EACH_BYTE * u64::from(b'0'))) << (64 - 8 * bytes.len());
    if marks == 0 {
        return Some((joined(digits)?, 0));
    }
    let places = bytes.len().checked_sub(marks.trailing_zeros() as usize / 8 + 1)?;
    let fraction = u64::MAX.checked_shl(64 - 8 * places as u32)?;
    Some((joined(digits & fraction | (digits << 8) & !fraction)?, places))
}

/// The first byte is the lowest, and the rest of the word is zero.
#[inline(always)]
fn word_of(bytes: &[u8]) -> Option<u64> {
    let length = bytes.len();
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let [first, last] = [first, last].map(|half| u64::from(u32::from_le_bytes(half)));
        return (length <= 8).then(|| first | last << (8 * (length - 4)));
    }
    let places = [0, length / 2, length.checked_sub(1)?];
    Some(places.into_iter().fold(0, |word, at| word | u64::from(bytes[at]) << (8 * at)))
}

/// Has the top bit set in the lowest byte of `word` that is zero, and in none below it.
#[inline(always)]
fn zero_bytes(word: u64) -> u64 {
    word.wrapping_sub(EACH_BYTE) & !word & (EACH_BYTE << 7)
}

/// Joins eight digits in pairs, then in fours. `None` if a byte is above nine.
#[inline(always)]
fn joined(digits: u64) -> Option<u64> {
    if (digits | digits.wrapping_add(EACH_BYTE * 6)) & (EACH_BYTE * 0xF0) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some((fours & 0xFFFF) * 10_000 + (fours >> 32))
}
