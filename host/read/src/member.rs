//! One file of the input.

use std::io::{self, Read, Seek};
use std::sync::Arc;

use forewarn_document::source::{File, Text};
use forewarn_report::ReadError;

use crate::layout::{self, Record, Role};

/// Opens a file whenever its content is wanted, which may be after the reader has finished, or never.
pub type Opener = Arc<dyn Fn() -> io::Result<Box<dyn Content>> + Send + Sync>;

/// Finds the files below a folder, with their names, and the parts of it that cannot be listed.
pub type Lister = Arc<dyn Fn() -> Vec<Result<(String, Opener), ReadError>> + Send + Sync>;

pub trait Content: Read + Seek {}

impl<T: Read + Seek> Content for T {}

/// A file, wherever it was found.
#[derive(Clone)]
pub(crate) struct Member {
    pub file: Arc<File>,
    pub role: Role,
    /// The user named it, so a fault in it ends the run.
    pub is_named: bool,
    /// How many archives and compressors enclose it.
    pub depth: u64,
    /// Its bytes count towards the total already, as those of the tar archive that holds it.
    pub is_counted: bool,
}

impl Member {
    pub fn new(name: &str, is_named: bool) -> Self {
        let (provenance, role) = layout::classify(name);
        let is_skipped =
            matches!(role, Role::Ignored | Role::StoredInsights | Role::Record(Record::GatherLog));
        let role = if is_named && is_skipped { Role::Unknown } else { role };
        let file = Arc::new(File { name: name.into(), provenance });
        Self { file, role, is_named, depth: 0, is_counted: false }
    }

    pub fn error(&self, cause: impl ToString) -> ReadError {
        ReadError::new(&self.file.name, cause)
    }

    /// Unlike [`has_extension`](Self::has_extension), only the last one counts.
    pub fn ends_in(&self, extensions: &[&str]) -> bool {
        let last = layout::without_compression(&self.file.name).rsplit_once('.');
        last.is_some_and(|(_, last)| extensions.iter().any(|extension| last.eq_ignore_ascii_case(extension)))
    }

    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        let name =
            layout::without_compression(&self.file.name).rsplit(['/', '\\']).next().unwrap_or_default();
        name.split('.')
            .skip(1)
            .any(|part| extensions.iter().any(|extension| part.eq_ignore_ascii_case(extension)))
    }
}

/// The content of a file that is parsed later.
#[derive(Clone)]
pub(crate) enum Stored {
    Unopened(Opener),
    Kept(Text),
}
