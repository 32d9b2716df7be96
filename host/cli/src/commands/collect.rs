use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use forewarn_core::Checker;
use forewarn_live::Collection;
use tempfile::NamedTempFile;

use crate::live::{self, ConnectionOptions};
use crate::options::{LimitOptions, PolicyOptions};
use crate::policies;

#[derive(Args)]
pub struct Collect {
    /// Where to write the tar.gz; - is standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    connection: ConnectionOptions,

    #[command(flatten)]
    policies: PolicyOptions,

    #[command(flatten)]
    limits: LimitOptions,
}

impl Collect {
    pub fn run(self) -> Result<ExitCode> {
        let checker = Checker::new(self.policies.selected(&policies::runtime())?);
        let cannot_write = || format!("cannot write {}", self.output.display());
        // A bad path should be known before the cluster is put to work.
        let destination = Destination::open(&self.output).with_context(cannot_write)?;
        let connection = self.connection.connection();
        let collection = live::fetch(|| {
            forewarn_live::blocking::for_archive(&connection, self.limits.limits(), &checker)
        })?;
        destination.write(&collection).with_context(cannot_write)?;
        Ok(ExitCode::SUCCESS)
    }
}

enum Destination<'a> {
    Stream(Box<dyn Write>),
    /// Replaced in one step, so that it is never half written.
    File(&'a Path),
}

impl<'a> Destination<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        if path == Path::new("-") {
            ensure!(!io::stdout().is_terminal(), "standard output is a terminal; name a file or redirect it");
            return Ok(Self::Stream(Box::new(io::stdout())));
        }
        // A pipe or a device must not be replaced by a file.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Ok(Self::Stream(Box::new(std::fs::File::create(path)?)));
        }
        draft_beside(path)?;
        Ok(Self::File(path))
    }

    fn write(self, collection: &Collection) -> Result<()> {
        match self {
            Self::Stream(stream) => collection.write_archive(stream)?,
            Self::File(path) => {
                // A link, such as a redirected /dev/stdout, stays a link.
                let path = path.canonicalize().unwrap_or_else(|_| path.into());
                let draft = draft_beside(&path)?;
                collection.write_archive(draft.as_file())?;
                draft.as_file().sync_all()?;
                draft.persist(path)?;
            }
        }
        Ok(())
    }
}

fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    // The library's message names the draft, which the user has never heard of.
    NamedTempFile::new_in(path.parent().unwrap_or(&path)).map_err(|error| error.kind().into())
}
