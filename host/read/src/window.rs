use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, Read};
use std::ops::Range;

use forewarn_document::source::Position;

const LARGEST_SPARE: usize = 2 << 20;
const MOST_SPARES: usize = 8;

thread_local! {
    /// Buffers of windows that have ended. Growing and zeroing a new one costs as much as reading most files.
    static SPARES: RefCell<Vec<Vec<u8>>> = RefCell::default();
}

/// The part of a stream that has been read and not yet consumed.
pub(crate) struct Window<'a> {
    content: Box<dyn Read + 'a>,
    buffer: Cow<'a, [u8]>,
    start: usize,
    end: usize,
    /// Of the first byte that has not been consumed.
    pub position: Position,
    pub is_at_end: bool,
    /// In bytes.
    pub consumed: u64,
    failure: Option<io::Error>,
}

impl<'a> Window<'a> {
    pub fn new(content: impl Read + 'a) -> Self {
        Self {
            content: Box::new(content),
            buffer: Cow::default(),
            start: 0,
            end: 0,
            position: Position::START,
            is_at_end: false,
            consumed: 0,
            failure: None,
        }
    }

    /// On all of a text that starts at `position`.
    pub fn holding(text: impl Into<Cow<'a, [u8]>>, position: Position) -> Self {
        let mut window = Self::new(io::empty());
        window.buffer = text.into();
        (window.end, window.position, window.is_at_end) = (window.buffer.len(), position, true);
        window
    }

    pub fn pending(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    pub fn is_blank(&self) -> bool {
        self.is_at_end && self.pending().trim_ascii().is_empty()
    }

    pub fn pending_mut(&mut self) -> &mut [u8] {
        &mut self.buffer.to_mut()[self.start..self.end]
    }

    /// Reads until `length` bytes are at hand or the stream ends.
    pub fn fill(&mut self, length: usize) -> io::Result<()> {
        if self.is_at_end || self.end - self.start >= length {
            return Ok(());
        }
        self.failure.take().map_or(Ok(()), Err)?;
        let buffer = self.buffer.to_mut();
        if buffer.is_empty() {
            *buffer = SPARES.with_borrow_mut(Vec::pop).unwrap_or_default();
        }
        buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        while self.end < length && !self.is_at_end {
            if self.end == buffer.len() {
                // Most files are small, so the buffer grows with the content.
                buffer.resize((self.end * 4).max(16 << 10).min(length), 0);
            }
            let room = self.end..length.min(buffer.len());
            match self.content.read(&mut buffer[room]) {
                Ok(count) => (self.end, self.is_at_end) = (self.end + count, count == 0),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// As [`fill`](Self::fill), but a failure waits for the call that needs what lies beyond it.
    pub fn read_ahead(&mut self, length: usize) {
        if let Err(failure) = self.fill(length) {
            self.failure = Some(failure);
        }
    }

    /// Consumes the next `length` bytes, and gives them away in their buffer, for another thread to read.
    pub fn take(&mut self, length: usize) -> Taken {
        let (range, position) = (self.start..self.start + length, self.position);
        self.consume(length);
        let (mut spare, rest) = (SPARES.with_borrow_mut(Vec::pop).unwrap_or_default(), self.pending());
        spare.resize(spare.len().max(rest.len()), 0);
        spare[..rest.len()].copy_from_slice(rest);
        (self.start, self.end) = (0, rest.len());
        Taken { buffer: std::mem::replace(&mut self.buffer, spare.into()).into_owned(), range, position }
    }

    /// Makes what was taken last pending again.
    pub fn put_back(&mut self, taken: &Taken) {
        self.buffer = [taken.text(), self.pending()].concat().into();
        (self.start, self.end, self.position) = (0, self.buffer.len(), taken.position);
        self.consumed -= taken.text().len() as u64;
    }

    pub fn consume(&mut self, length: usize) {
        self.position = self.position_of(length);
        self.start += length;
        self.consumed += length as u64;
    }

    pub fn position_of(&self, offset: usize) -> Position {
        self.position.after(&self.pending()[..offset.min(self.end - self.start)])
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if let Cow::Owned(buffer) = std::mem::take(&mut self.buffer) {
            keep_spare(buffer);
        }
    }
}

pub(crate) struct Taken {
    buffer: Vec<u8>,
    range: Range<usize>,
    pub position: Position,
}

impl Taken {
    pub fn text(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

impl Drop for Taken {
    fn drop(&mut self) {
        keep_spare(std::mem::take(&mut self.buffer));
    }
}

fn keep_spare(buffer: Vec<u8>) {
    if (1..=LARGEST_SPARE).contains(&buffer.len()) {
        SPARES.with_borrow_mut(|spares| spares.extend((spares.len() < MOST_SPARES).then_some(buffer)));
    }
}

impl Read for Window<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.start == self.end {
            return if self.is_at_end { Ok(0) } else { self.content.read(buffer) };
        }
        let count = self.pending().read(buffer)?;
        self.start += count;
        Ok(count)
    }
}
