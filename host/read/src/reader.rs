//! The entry: takes files from any thread, and ends in a snapshot.

use std::io::{self, Read, Seek};
use std::sync::{Arc, Mutex, PoisonError};

use forewarn_cluster::Snapshot;
use forewarn_cluster::inventory;
use forewarn_cluster::needs::Needs;
use forewarn_document::limits::Limits;
use forewarn_report::ReadError;
use jiff::Timestamp;

use crate::batch::Batch;
use crate::context::Context;
use crate::draft::placing::Paste;
use crate::member::{Lister, Member, Opener, Stored};
use crate::tail::Tail;
use crate::{config_maps, deferred, etcd, hosted, layout, proof, visit};

/// Reads the files of one cluster, from any number of threads and in any order.
pub struct Reader {
    context: Arc<Context>,
    batch: Mutex<Batch>,
    now: Option<Timestamp>,
}

/// What a named input turned out to hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Found {
    pub inventory: bool,
}

impl Reader {
    pub fn new(needs: Arc<Needs>, limits: Limits) -> Self {
        Self { context: Arc::new(Context::new(needs, limits)), batch: Mutex::default(), now: None }
    }

    /// Ages in pasted text count back from this time, in seconds since 1970, unless the input has its own.
    pub fn at_time(self, now: i64) -> Self {
        Self { now: Timestamp::from_second(now).ok(), ..self }
    }

    /// Reads a file that the user named. It is an error if it cannot be read.
    pub fn read_named(&self, name: &str, mut content: impl Read + Seek) -> Result<Found, ReadError> {
        self.named(name, |member, batch| self.context.read_seekable(member, &mut content, batch))
    }

    /// As [`read_named`](Self::read_named), for standard input and pipes.
    pub fn read_stream(&self, name: &str, mut content: impl Read) -> Result<Found, ReadError> {
        self.named(name, |member, batch| self.context.unpack(member, &mut content, batch))
    }

    fn named(
        &self,
        name: &str,
        read: impl FnOnce(&Member, &mut Batch) -> Result<(), ReadError>,
    ) -> Result<Found, ReadError> {
        let mut batch = Batch::default();
        let member = self.context.member(name, true)?;
        visit::note_path(&member, &mut batch);
        let result = read(&member, &mut batch);
        self.context.refusal()?;
        result?;
        if batch.recognised == 0 && batch.intake.warnings.is_empty() {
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
            if self.context.postpone_log(&member, &open, batch) {
                return Ok(());
            }
            if self.context.postpones(&member) {
                batch.postponed.push((member.clone(), Stored::Unopened(open.clone())));
                return Ok(());
            }
            let mut content = open().map_err(|error| member.error(error))?;
            self.context.read_seekable(&member, &mut content, batch)
        });
        self.add(batch);
        self.context.refusal()
    }

    /// Whether it takes over a folder, to list it only if what it holds turns out to be wanted.
    pub fn postpones_folder(&self, name: &str, list: impl FnOnce() -> Lister) -> bool {
        let Some(tail) = self.context.postpone_logs(name, list) else { return false };
        self.add(Batch { tails: vec![tail], ..Batch::default() });
        true
    }

    /// As [`read_member`](Self::read_member), for content that is already in memory.
    pub fn read_bytes(&self, name: &str, content: impl Into<Arc<[u8]>>) -> Result<(), ReadError> {
        let content = content.into();
        self.read_member(name, Arc::new(move || Ok(Box::new(io::Cursor::new(content.clone())))))
    }

    /// One of several files was refused. The rest is judged, and the report says that anything may be missing.
    pub fn report_unread(&self, error: ReadError) {
        let line = error.line.map(|line| format!("line {line}: ")).unwrap_or_default();
        self.report_unlisted(&error.file, line + &error.message);
    }

    /// Records that part of a folder could not be listed, so that anything may be missing.
    pub fn report_unlisted(&self, name: &str, cause: impl ToString) {
        if matches!(layout::classify(&format!("{name}/file")).1, layout::Role::Ignored) {
            return;
        }
        let mut batch = Batch::default();
        batch.lose([forewarn_cluster::intake::Lost::Anything], ReadError::new(name, cause));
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
        if batch.recognised == 0 && !batch.tails.iter().any(Tail::stands_for_files) {
            batch.lose_passed_over(&Default::default());
            batch.unrecognised.sort_by(|a, b| a.file.cmp(&b.file));
            let warning = batch.intake.warnings.iter().min();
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
        let (context, snapshot) = (self.context.clone(), self.finish_even_if_empty());
        context.refusal().map(|()| snapshot)
    }

    /// For a server, which may start with no context at all.
    pub fn finish_even_if_empty(self) -> Snapshot {
        let snapshot = Snapshot::new(self.context.needs.clone(), self.context.limits.clone());
        self.finish_into(snapshot)
    }

    fn finish_into(self, mut snapshot: Snapshot) -> Snapshot {
        let mut batch = self.batch.into_inner().unwrap_or_else(PoisonError::into_inner);
        assemble(&self.context, &mut batch);
        snapshot.absorb(batch.intake);
        self.context.search_tails(batch.tails, &mut snapshot);
        Paste::place_all(batch.pastes, self.now, &mut snapshot);
        snapshot
    }
}

/// A copy of `snapshot` that also holds the files which `read` gives to the reader.
pub fn with_more(
    snapshot: &Snapshot,
    read: impl FnOnce(&Reader) -> Result<(), ReadError>,
) -> Result<Snapshot, ReadError> {
    let reader = Reader::new(snapshot.needs().clone(), snapshot.limits().clone());
    read(&reader)?;
    Ok(reader.finish_into(snapshot.clone()))
}

/// Puts together what was spread over several files.
fn assemble(context: &Arc<Context>, batch: &mut Batch) {
    hosted::set_management_cluster_aside(batch);
    let collections = proof::conclude(&context.needs, &batch.signs, &mut batch.intake);
    batch.lose_passed_over(&collections);
    config_maps::assemble(context, batch);
    etcd::assemble(context, std::mem::take(&mut batch.etcd_answers), &mut batch.intake);
    deferred::assemble(context, batch);
    crate::install::assemble(context, batch);
    let variables = std::mem::take(&mut batch.variables_files);
    batch.intake.inventories = inventory::assemble(std::mem::take(&mut batch.inventory_files), variables);
    for error in std::mem::take(&mut batch.unrecognised) {
        batch.warn(ReadError { message: format!("ignored: {}", error.message), ..error });
    }
}
