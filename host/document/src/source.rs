//! Where a document came from, and the text that excerpts are cut from.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};

#[derive(Debug)]
pub struct File {
    /// As shown to the user. A member of an archive is `ARCHIVE/MEMBER`.
    pub name: String,
    pub provenance: Provenance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// A file of the user's own.
    Loose,
    /// Part of a must-gather or an inspect folder.
    Gather,
    /// Part of an Insights archive, which anonymises fields.
    Insights,
    /// Text that was printed for people, which shows only some fields.
    Pasted,
}

/// A stretch of a file.
#[derive(Clone, Debug)]
pub struct Source {
    pub file: Arc<File>,
    pub start: Position,
    pub text: Text,
}

/// Both count from 1; columns are in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };

    /// The position just after `text`, if it starts here.
    pub fn after(self, text: &[u8]) -> Self {
        let characters = |line: &[u8]| line.iter().filter(|byte| **byte & 0xC0 != 0x80).count() as u32;
        match memchr::memrchr(b'\n', text) {
            Some(last) => Self {
                line: self.line.saturating_add(memchr::memchr_iter(b'\n', text).count() as u32),
                column: 1 + characters(&text[last + 1..]),
            },
            None => Self { line: self.line, column: self.column.saturating_add(characters(text)) },
        }
    }
}

/// Input kept for later. Standard input and archives cannot be read twice, so past a budget it
/// is kept compressed.
#[derive(Clone, Debug)]
pub enum Text {
    Plain(Arc<[u8]>),
    Packed(Arc<[u8]>),
    /// Readable once its [`Packer`] is dropped.
    Shared(Arc<OnceLock<Text>>, Range<u32>),
}

thread_local! {
    /// The block that was read last, since its neighbours are often read next.
    static UNPACKED: RefCell<(Weak<OnceLock<Text>>, Vec<u8>)> = RefCell::default();
}

impl Text {
    pub fn plain(bytes: &[u8]) -> Self {
        Self::Plain(bytes.into())
    }

    pub fn packed(bytes: &[u8]) -> Self {
        Self::Packed(lz4_flex::compress_prepend_size(bytes).into())
    }

    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Plain(bytes) => Cow::Borrowed(bytes),
            Self::Packed(bytes) => {
                lz4_flex::decompress_size_prepended(bytes).expect("packed by `Text::packed`").into()
            }
            Self::Shared(block, range) => UNPACKED.with_borrow_mut(|(last, bytes)| {
                if !std::ptr::eq(last.as_ptr(), Arc::as_ptr(block)) {
                    *bytes = block.get().expect("its packer has ended").bytes().into();
                    *last = Arc::downgrade(block);
                }
                bytes[range.start as usize..range.end as usize].to_vec().into()
            }),
        }
    }
}

/// Compresses neighbouring texts together, since the items of a list have most of theirs in common.
#[derive(Default)]
pub struct Packer {
    pending: Vec<u8>,
    block: Arc<OnceLock<Text>>,
}

impl Packer {
    /// Reading one text unpacks its whole block.
    const BLOCK: usize = 48 << 10;

    pub fn add(&mut self, bytes: &[u8]) -> Text {
        if bytes.len() >= Self::BLOCK {
            return Text::packed(bytes);
        }
        let start = self.pending.len() as u32;
        self.pending.extend_from_slice(bytes);
        let text = Text::Shared(self.block.clone(), start..self.pending.len() as u32);
        if self.pending.len() >= Self::BLOCK {
            self.seal();
        }
        text
    }

    fn seal(&mut self) {
        if !self.pending.is_empty() {
            std::mem::take(&mut self.block).get_or_init(|| Text::packed(&self.pending));
            self.pending.clear();
        }
    }
}

impl Drop for Packer {
    fn drop(&mut self) {
        self.seal();
    }
}
