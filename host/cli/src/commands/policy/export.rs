use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use forewarn_opa_export::kubewarden;

use crate::{output, policies};

#[derive(Args)]
pub struct Export {
    /// A built-in policy's id or alias, or a .wasm file
    #[arg(value_name = "ID|FILE")]
    policy: String,

    /// The interface that the module is to have
    #[arg(long, value_enum)]
    abi: Abi,

    /// Write the module to this file
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Abi {
    /// OPA's Wasm ABI 1.1, for opa-wasm and Kubewarden
    Opa,
}

impl Export {
    pub fn run(self) -> Result<ExitCode> {
        let policy = policies::named(&self.policy, &policies::runtime())?;
        let module = match self.abi {
            Abi::Opa => forewarn_opa_export::export(&policy),
        };
        let module = module.with_context(|| format!("cannot export {}", self.policy))?;
        write(&self.output, &module).with_context(|| format!("cannot write {}", self.output.display()))?;
        if kubewarden::rules(&policy.description).is_empty() {
            output::warning(&format!(
                "{} gates no kind at admission, so only the entry point forewarn/check can raise it",
                policy.id()
            ));
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// An engine that watches the file never sees half a module.
fn write(path: &Path, module: &[u8]) -> io::Result<()> {
    // A pipe or a device must not be replaced by a file.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, module);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    // Opened here to get a new file's usual permissions, where the library's own would be private.
    let draft =
        tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |draft| File::create_new(draft));
    let mut draft = draft.map_err(|error| error.kind())?;
    draft.write_all(module)?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
