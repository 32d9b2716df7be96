//! An allocator for one call, which serves a small one from memory that the module starts with.
//!
//! Growing memory costs a server a system call or two in each request. Nearly all blocks are small, and
//! [`System`] takes many times the instructions for one.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;
use std::ptr::null_mut;

const SIZE: usize = 128 << 10;
/// Small blocks are cut from runs of this size.
const RUN: Layout = Layout::new::<[u64; 1 << 10]>();
const GRAIN: usize = RUN.align();
const LARGEST_SMALL: usize = 512;

#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: Arena = Arena::new();

// SAFETY: this module is built only for WebAssembly without atomics, which has one thread.
#[cfg(target_arch = "wasm32")]
unsafe impl Sync for Arena {}

struct Arena {
    /// Runs and large blocks take these in order, and then [`System`]'s. Only the newest is taken back.
    bytes: UnsafeCell<MaybeUninit<[u8; SIZE]>>,
    used: Cell<usize>,
    /// What is left of the newest run: its start and its size.
    run: Cell<(*mut u8, usize)>,
    /// By their size in grains, the small blocks that were freed. Each holds the address of the next.
    freed: [Cell<*mut u8>; LARGEST_SMALL / GRAIN + 1],
}

/// None for a large block.
fn grains(layout: Layout) -> Option<usize> {
    (layout.size() <= LARGEST_SMALL && layout.align() <= GRAIN).then(|| layout.size().div_ceil(GRAIN))
}

impl Arena {
    const fn new() -> Self {
        Self {
            bytes: UnsafeCell::new(MaybeUninit::uninit()),
            used: Cell::new(0),
            run: Cell::new((null_mut(), 0)),
            freed: [const { Cell::new(null_mut()) }; _],
        }
    }

    fn base(&self) -> *mut u8 {
        self.bytes.get().cast()
    }

    fn offset_of(&self, block: *mut u8) -> Option<usize> {
        block.addr().checked_sub(self.base().addr()).filter(|offset| *offset < SIZE)
    }

    fn move_end(&self, from: usize, to: usize) -> bool {
        let is_moved = to <= SIZE && self.used.get() == from;
        self.used.set(if is_moved { to } else { self.used.get() });
        is_moved
    }

    #[inline(never)]
    unsafe fn large(&self, layout: Layout) -> *mut u8 {
        let used = self.used.get();
        let start = used + ((self.base().addr() + used).wrapping_neg() & (layout.align() - 1));
        match self.move_end(used, start.saturating_add(layout.size())) {
            true => self.base().wrapping_add(start),
            false => unsafe { System.alloc(layout) },
        }
    }
}

// SAFETY: a large block or a run is an aligned range of `bytes` below `used`, or else it is `System`'s. No block
// is empty, so its address tells which. A small block is a whole number of grains of a run, which is never
// freed, and a grain holds an address.
unsafe impl GlobalAlloc for Arena {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(grains) = grains(layout) else { return unsafe { self.large(layout) } };
        let (freed, size) = (&self.freed[grains], grains * GRAIN);
        if !freed.get().is_null() {
            return freed.replace(unsafe { freed.get().cast::<*mut u8>().read() });
        }
        let (block, left) = match self.run.get() {
            (_, left) if left < size => (unsafe { self.large(RUN) }, RUN.size()),
            run => run,
        };
        if !block.is_null() {
            self.run.set((block.wrapping_add(size), left - size));
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if let Some(grains) = grains(layout) {
            return unsafe { block.cast::<*mut u8>().write(self.freed[grains].replace(block)) };
        }
        match self.offset_of(block) {
            Some(start) => _ = self.move_end(start + layout.size(), start),
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        match (grains(layout), grains(wanted), self.offset_of(block)) {
            (Some(held), Some(wanted), _) if held == wanted => return block,
            (None, None, Some(start)) if self.move_end(start + layout.size(), start + size) => return block,
            (None, None, None) => return unsafe { System.realloc(block, layout, size) },
            _ => {}
        }
        unsafe {
            let moved = self.alloc(wanted);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_keep_their_bytes_and_alignment_in_the_arena_and_beyond() {
        let arena = Arena::new();
        let mut live: Vec<(*mut u8, Layout, u8)> = Vec::new();
        let holds = |block: *mut u8, size, fill| unsafe { std::slice::from_raw_parts(block, size) } == vec![fill; size];
        for step in 0..3000usize {
            let (size, fill) = (1 + step * 7919 % 900, step as u8);
            let mut layout = Layout::from_size_align(size, 1 << (step % 7)).unwrap();
            let taken =
                (step % 3 == 2).then(|| live.swap_remove([step % live.len(), live.len() - 1][step % 2]));
            let block = match taken {
                Some((block, old, fill)) if step % 5 == 0 => {
                    assert!(holds(block, old.size(), fill));
                    unsafe { arena.dealloc(block, old) };
                    continue;
                }
                Some((block, old, fill)) => {
                    layout = Layout::from_size_align(size, old.align()).unwrap();
                    let block = unsafe { arena.realloc(block, old, size) };
                    assert!(holds(block, size.min(old.size()), fill));
                    block
                }
                None => unsafe { arena.alloc(layout) },
            };
            assert_eq!(block.addr() % layout.align(), 0);
            assert!(step > 100 || arena.offset_of(block).is_some());
            unsafe { block.write_bytes(fill, size) };
            live.push((block, layout, fill));
        }
        assert!(live.iter().any(|(block, ..)| arena.offset_of(*block).is_none()));
        assert!(live.iter().all(|(block, layout, fill)| holds(*block, layout.size(), *fill)));
    }
}
