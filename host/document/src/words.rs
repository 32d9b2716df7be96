//! Tests eight bytes at a time. Most keys and lines end before a call to `memchr` would pay.

const fn repeat(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Sets the top bit of the first byte of `word` that is below `bound`, and perhaps of later ones.
pub const fn below(word: u64, bound: u8) -> u64 {
    word.wrapping_sub(repeat(bound)) & !word & repeat(0x80)
}

/// As [`below`], for the first that is this byte.
pub const fn equal(word: u64, byte: u8) -> u64 {
    below(word ^ repeat(byte), 1)
}

/// As [`below`], for the first that is no printable ASCII.
pub const fn unprintable(word: u64) -> u64 {
    below(word, b' ') | (word.wrapping_add(repeat(1)) | word) & repeat(0x80)
}

/// From `at`, the place of the first byte that `marks` points at, or else one within the last eight.
#[inline(always)]
pub fn pass(text: &[u8], mut at: usize, marks: impl Fn(u64) -> u64) -> usize {
    while let Some(&bytes) = text.get(at..).and_then(<[u8]>::first_chunk) {
        // With a constant step, the next word is loaded while this one is still being tested.
        match marks(u64::from_le_bytes(bytes)) {
            0 => at += 8,
            marked => return at + marked.trailing_zeros() as usize / 8,
        }
    }
    at
}
