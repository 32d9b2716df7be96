//! Tests several bytes at a time. Most keys and lines end before a call to `memchr` would pay.

use std::iter::zip;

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

/// Where the first line starts that follows a line break and is neither empty nor indented, or else the end.
pub fn next_unindented(text: &[u8]) -> usize {
    const CHUNK: usize = 64;
    let is_it = |(before, first): (&u8, &u8)| (*before == b'\n') & (*first != b' ') & (*first != b'\n');
    let Some(firsts) = text.get(1..) else { return 0 };
    // Without an early end, a chunk is tested with vector instructions.
    let chunks = zip(text.as_chunks::<CHUNK>().0, firsts.as_chunks::<CHUNK>().0);
    let passed =
        CHUNK * chunks.take_while(|(a, b)| !zip(*a, *b).fold(false, |any, it| any | is_it(it))).count();
    zip(&text[passed..], &firsts[passed..]).position(is_it).map_or(text.len(), |at| passed + at + 1)
}
