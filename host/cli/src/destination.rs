//! Output files, which nobody ever sees half written.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

const MOST_LINKS: usize = 40;

/// What is written takes the file's place on [`finish`](Self::finish), and is discarded without it.
pub struct Destination {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    /// A pipe, a device or an open descriptor, which must not be replaced by a file.
    Stream(File),
    /// The draft is made by the first write, so that a run which is interrupted sooner leaves none.
    File { real: PathBuf, access: Access, draft: Option<NamedTempFile> },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// That of the file which is replaced, or else of any new file.
    Usual,
    OwnerOnly,
}

/// Writes a whole file, and makes its folder if need be.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.with_file_name("")).with_context(|| cannot_write(path))?;
    let mut destination = Destination::open(path, Access::Usual)?;
    destination.write(|file| file.write_all(content.as_ref()))?;
    destination.finish()
}

impl Destination {
    /// A bad path fails here, before the work that would fill it.
    pub fn open(path: &Path, access: Access) -> Result<Self> {
        let sink = || {
            let is_file = path.metadata().ok().is_none_or(|metadata| metadata.is_file());
            let Some(real) = follow_links(path)?.filter(|_| is_file) else {
                return File::options().append(true).open(path).map(Sink::Stream);
            };
            draft_beside(&real, access)?;
            Ok(Sink::File { real, access, draft: None })
        };
        Ok(Self { sink: sink().with_context(|| cannot_write(path))?, path: path.into() })
    }

    pub fn write(&mut self, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        let file = match &mut self.sink {
            Sink::Stream(file) => Ok(file),
            Sink::File { draft: Some(draft), .. } => Ok(draft.as_file_mut()),
            Sink::File { real, access, draft } => {
                draft_beside(real, *access).map(|new| draft.insert(new).as_file_mut())
            }
        };
        file.and_then(write).with_context(|| cannot_write(&self.path))
    }

    pub fn finish(mut self) -> Result<()> {
        if matches!(self.sink, Sink::File { .. }) {
            self.write(|draft| draft.sync_all())?;
        }
        if let Sink::File { real, draft: Some(draft), .. } = self.sink {
            draft.persist(real).map_err(|failure| failure.error).with_context(|| cannot_write(&self.path))?;
        }
        Ok(())
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Where the links end, which need not exist yet. None for a descriptor, such as `/dev/stdout`.
fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Some(path)),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

fn draft_beside(file: &Path, access: Access) -> io::Result<NamedTempFile> {
    let (mut builder, folder) = (tempfile::Builder::new(), file.parent().unwrap_or(file));
    builder.prefix(".forewarn-");
    let draft = match access {
        Access::Usual => builder.make_in(folder, |draft| File::create_new(draft)),
        Access::OwnerOnly => builder.tempfile_in(folder),
    };
    // The library's message names the draft, which the user has never heard of.
    let draft = draft.map_err(|error| error.kind())?;
    if let (Access::Usual, Ok(replaced)) = (access, file.metadata()) {
        draft.as_file().set_permissions(replaced.permissions())?;
    }
    Ok(draft)
}
