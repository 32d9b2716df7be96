//! What all reading shares: the needs, the limits, and the count of what has been used.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};

use forewarn_cluster::needs::{KindId, Needs};
use forewarn_document::Projection;
use forewarn_document::limits::{Limit, Limits};
use forewarn_document::source::{Packer, Position, Source, Text};

use crate::member::Member;
use forewarn_report::ReadError;

/// How much input is kept uncompressed.
const PLAIN_TEXT_BUDGET: u64 = 16 << 20;
/// Items of a list compress so well together that it costs less than fresh memory for them.
const PLAIN_ITEM_BUDGET: u64 = 128 << 10;

/// The fields that tell what a document is.
pub(crate) static HEAD: LazyLock<Projection> = LazyLock::new(|| {
    let metadata = ["name", "namespace", "uid", "resourceVersion", "creationTimestamp", "continue"]
        .map(|key| format!("metadata.{key}"));
    let present =
        ["items", "baseDomain", "platform", "controlPlane", "compute"].map(|key| format!("{key}.-"));
    Projection::of(metadata.into_iter().chain(present).chain(["apiVersion".into(), "kind".into()]))
});

pub(crate) struct Context {
    pub needs: Arc<Needs>,
    pub limits: Limits,
    /// By kind.
    wanted: Vec<OnceLock<Projection>>,
    files: AtomicU64,
    bytes: AtomicU64,
    kept: AtomicU64,
    /// The first limit that the input as a whole went past.
    refusal: OnceLock<ReadError>,
}

impl Context {
    pub fn new(needs: Arc<Needs>, limits: Limits) -> Self {
        let wanted = needs.kinds.iter().map(|_| OnceLock::new()).collect();
        let (files, bytes, kept, refusal) = Default::default();
        Self { needs, limits, wanted, files, bytes, kept, refusal }
    }

    /// All that must be parsed of an object of this kind, or of a list of them.
    pub fn wanted_of(&self, kind: KindId) -> &Projection {
        self.wanted[kind].get_or_init(|| {
            let mut wanted = Projection::default();
            for prefix in [&[][..], &["items", "*"]] {
                wanted.add_all(prefix, &HEAD);
                wanted.add_all(prefix, &self.needs.kinds[kind].fields);
            }
            wanted
        })
    }

    pub fn member(&self, name: &str, is_named: bool) -> Result<Member, ReadError> {
        if let Err(message) = self.limits.check(Limit::Files, self.files.fetch_add(1, Relaxed) + 1) {
            self.refuse(ReadError::new(name, message));
        }
        self.refusal().map(|()| Member::new(name, is_named))
    }

    pub fn progress(&self) -> (u64, u64) {
        (self.files.load(Relaxed), self.bytes.load(Relaxed))
    }

    pub fn refuse(&self, error: ReadError) -> io::Error {
        io::Error::other(self.refusal.get_or_init(|| error).message.clone())
    }

    pub fn refusal(&self) -> Result<(), ReadError> {
        self.refusal.get().cloned().map_or(Ok(()), Err)
    }

    pub fn keep(&self, bytes: &[u8]) -> Text {
        if self.stays_plain(bytes, PLAIN_TEXT_BUDGET) { Text::plain(bytes) } else { Text::packed(bytes) }
    }

    pub fn keep_item(&self, bytes: &[u8], packer: &mut Packer) -> Text {
        if self.stays_plain(bytes, PLAIN_ITEM_BUDGET) { Text::plain(bytes) } else { packer.add(bytes) }
    }

    fn stays_plain(&self, bytes: &[u8], budget: u64) -> bool {
        // Threads would contend for a count that every item of a long list adds to.
        let is_within = || self.kept.fetch_add(bytes.len() as u64, Relaxed) < budget;
        bytes.len() < 256 || self.kept.load(Relaxed) < budget && is_within()
    }

    /// For content that cannot be streamed.
    pub fn read_whole(&self, member: &Member, content: &mut dyn Read) -> Result<Vec<u8>, ReadError> {
        let mut bytes = Vec::new();
        content
            .take(self.limits.get(Limit::DocumentBytes) + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| member.error(error))?;
        self.limits
            .check(Limit::DocumentBytes, bytes.len() as u64)
            .map_err(|message| member.error(message))?;
        Ok(bytes)
    }

    pub fn whole_source(&self, member: &Member, content: &mut dyn Read) -> Result<Source, ReadError> {
        let bytes = self.read_whole(member, content)?;
        let text = Text::plain(String::from_utf8_lossy(&bytes).as_bytes());
        Ok(Source { file: member.file.clone(), start: Position::START, text })
    }

    /// Counts a file's unpacked bytes against the limits.
    pub fn meter<'a>(
        &'a self,
        member: &'a Member,
        content: &'a mut dyn Read,
        is_archive: bool,
    ) -> impl Read + 'a {
        let mut length = 0;
        Watched(content, move |count| {
            length += count;
            if !member.is_counted {
                let total = self.bytes.fetch_add(count, Relaxed) + count;
                self.limits
                    .check(Limit::TotalBytes, total)
                    .map_err(|message| self.refuse(member.error(message)))?;
            }
            if is_archive {
                Ok(())
            } else {
                self.limits.check(Limit::FileBytes, length).map_err(io::Error::other)
            }
        })
    }
}

/// Tells a function how much each read gave, and fails if it does.
pub(crate) struct Watched<R, F>(pub R, pub F);

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1(count as u64).map(|()| count)
    }
}
