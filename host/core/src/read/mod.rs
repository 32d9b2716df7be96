//! Turns the bytes of files into a [`Snapshot`]. The caller opens the files.
#![cfg_attr(not(feature = "archives"), allow(dead_code))]

#[cfg_attr(not(feature = "archives"), path = "no_archive.rs")]
mod archive;
mod batch;
mod content;
mod context;
mod deferred;
mod insights;
mod json;
mod layout;
mod log;
mod objects;
mod sniff;
mod terminal;
mod window;
mod yaml;

use std::fmt;
use std::io::{self, Read, Seek};
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use batch::Batch;
pub(crate) use context::Context;
pub(crate) use deferred::Deferred;
pub use layout::is_collected;
pub(crate) use layout::{Age, LogOrigin};
pub(crate) use log::{Hit, Log};
pub use log::{KEPT_AT_EACH_END, MOST_LINES_AFTER};

use crate::limits::Limits;
use crate::needs::Needs;
use crate::snapshot::Snapshot;
use context::Member;

/// Reads the files of one cluster, from any number of threads and in any order.
pub struct Reader {
    context: Arc<Context>,
    batch: Mutex<Batch>,
}

/// Opens a file whenever its content is wanted, which may be after [`Reader::finish`] or never.
pub type Opener = Arc<dyn Fn() -> io::Result<Box<dyn Content>> + Send + Sync>;

pub trait Content: Read + Seek {}

impl<T: Read + Seek> Content for T {}

/// What a named input turned out to hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Found {
    pub inventory: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ReadError {
    /// Empty when the fault lies in the input as a whole.
    pub file: String,
    pub line: Option<u32>,
    pub message: String,
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file.as_str(), self.line) {
            ("", _) => formatter.write_str(&self.message),
            (file, Some(line)) => write!(formatter, "{file}:{line}: {}", self.message),
            (file, None) => write!(formatter, "{file}: {}", self.message),
        }
    }
}

impl ReadError {
    pub fn new(file: impl Into<String>, message: impl ToString) -> Self {
        Self { file: file.into(), line: None, message: message.to_string() }
    }

    pub(crate) fn at(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl Reader {
    pub fn new(needs: Arc<Needs>, limits: Limits) -> Self {
        Self { context: Arc::new(Context::new(needs, limits)), batch: Mutex::default() }
    }

    /// Reads a file that the user named. It is an error if it cannot be read.
    pub fn read_named(&self, name: &str, mut content: impl Read + Seek) -> Result<Found, ReadError> {
        self.named(name, |member, batch| self.context.read_seekable(member, &mut content, batch))
    }

    /// As [`read_named`](Self::read_named), for standard input and pipes.
    pub fn read_stream(&self, name: &str, mut content: impl Read) -> Result<Found, ReadError> {
        self.named(name, |member, batch| self.context.read_counted(member, &mut content, batch))
    }

    fn named(
        &self,
        name: &str,
        read: impl FnOnce(&Member, &mut Batch) -> Result<(), ReadError>,
    ) -> Result<Found, ReadError> {
        let mut batch = Batch::default();
        let result = read(&self.context.member(name, true)?, &mut batch);
        self.context.refusal()?;
        result?;
        if batch.recognised == 0 {
            let why =
                batch.hint.take().unwrap_or("it holds no cluster objects, install-config, inventory or log");
            batch.unrecognised.push(ReadError::new(name, why));
        }
        let found = Found { inventory: !batch.inventory_files.is_empty() };
        self.add(batch);
        Ok(found)
    }

    /// Reads a file that was found in a folder. If it is broken, that is only a warning; an error
    /// means that the input as a whole went past a limit.
    pub fn read_member(&self, name: &str, open: Opener) -> Result<(), ReadError> {
        let mut batch = Batch::default();
        let member = self.context.member(name, false)?;
        self.context.visit(&member, &mut batch, |batch| {
            if let Some(file) = Deferred::unopened(&self.context, &member, &open) {
                batch.deferred.push(file);
                return Ok(());
            }
            let mut content = open().map_err(|error| member.error(error))?;
            self.context.read_seekable(&member, &mut content, batch)
        });
        self.add(batch);
        self.context.refusal()
    }

    /// As [`read_member`](Self::read_member), for content that is already in memory.
    pub fn read_bytes(&self, name: &str, content: impl Into<Arc<[u8]>>) -> Result<(), ReadError> {
        let content = content.into();
        self.read_member(name, Arc::new(move || Ok(Box::new(io::Cursor::new(content.clone())))))
    }

    /// Records that part of a folder could not be listed, so that anything may be missing.
    pub fn report_unlisted(&self, name: &str, cause: impl ToString) {
        let mut batch = Batch::default();
        batch.lose([crate::snapshot::Lost::Anything], ReadError::new(name, cause));
        self.add(batch);
    }

    /// How many files and unpacked bytes have been read so far.
    pub fn progress(&self) -> (u64, u64) {
        self.context.progress()
    }

    fn add(&self, batch: Batch) {
        self.batch.lock().unwrap_or_else(PoisonError::into_inner).append(batch);
    }

    /// It is an error if nothing was recognised, since a run over nothing would look like a pass.
    pub fn finish(self) -> Result<Snapshot, ReadError> {
        let mut batch = self.batch.lock().unwrap_or_else(PoisonError::into_inner);
        if batch.recognised == 0 {
            batch.unrecognised.sort_by(|a, b| a.file.cmp(&b.file));
            let warning = batch.warnings.iter().min();
            let warning = warning.map(|warning| ReadError {
                line: warning.line,
                ..ReadError::new(&warning.file, &warning.message)
            });
            let cause = warning.or(batch.unrecognised.first().cloned());
            let cause = cause.map_or(
                "no file holds cluster objects, an install-config, an inventory or a log".into(),
                |cause| cause.to_string(),
            );
            return Err(ReadError::new("", format!("nothing in the input was recognised: {cause}")));
        }
        drop(batch);
        Ok(self.finish_even_if_empty())
    }

    /// For a server, which may start with no context at all.
    pub fn finish_even_if_empty(self) -> Snapshot {
        let snapshot = Snapshot::new(self.context.clone());
        self.finish_into(snapshot)
    }

    fn finish_into(self, mut snapshot: Snapshot) -> Snapshot {
        let mut batch = self.batch.into_inner().unwrap_or_else(PoisonError::into_inner);
        batch.assemble(&self.context);
        snapshot.absorb(batch);
        snapshot
    }
}

impl Snapshot {
    /// A copy that also holds the files which `read` gives to the reader.
    pub fn with_more(&self, read: impl FnOnce(&Reader) -> Result<(), ReadError>) -> Result<Self, ReadError> {
        let reader = Reader::new(self.needs().clone(), self.context.limits.clone());
        read(&reader)?;
        Ok(reader.finish_into(self.clone()))
    }
}
