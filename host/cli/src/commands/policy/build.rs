use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use indicatif::HumanBytes;

use super::crates;
use crate::{output, policies};

#[derive(Args)]
pub struct Build {
    /// Policy crates, or folders of them
    #[arg(value_name = "DIR", default_value = ".")]
    folders: Vec<PathBuf>,

    /// Write each ID.wasm to this folder
    #[arg(long, short, value_name = "DIR", default_value = ".")]
    output: PathBuf,
}

impl Build {
    pub fn run(self) -> Result<ExitCode> {
        for built in crates::build(&crates::find(&self.folders)?, &policies::runtime())? {
            let policy = built.policy;
            let file = self.output.join(format!("{}.wasm", policy.id()));
            fs::create_dir_all(&self.output)
                .and_then(|()| fs::write(&file, &policy.component))
                .with_context(|| format!("cannot write {}", file.display()))?;
            let size = HumanBytes(policy.component.len() as u64);
            output::print(&format!("wrote {} ({size}, {})\n", file.display(), policy.digest))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
