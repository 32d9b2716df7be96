//! Compares eight bytes at a time. The compiler's own `memcmp` takes one, and every lookup of a key calls it.

/// # Safety
/// As in C: both must point at `length` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, length: usize) -> i32 {
    let mut at = 0;
    // SAFETY: each read ends at or before `length`.
    unsafe {
        let word = |bytes: *const u8, at: usize| bytes.add(at).cast::<u64>().read_unaligned();
        while length - at >= 8 && word(left, at) == word(right, at) {
            at += 8;
        }
        while at < length && *left.add(at) == *right.add(at) {
            at += 1;
        }
        if at < length { i32::from(*left.add(at)) - i32::from(*right.add(at)) } else { 0 }
    }
}
