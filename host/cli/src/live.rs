//! The flags that name a running cluster.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{ArgGroup, Args, value_parser};
use forewarn_live::{Collection, Connection};

use crate::output;

#[derive(Args)]
pub struct ConnectionOptions {
    /// Use this kubeconfig, not KUBECONFIG or ~/.kube/config
    #[arg(long, value_name = "FILE", help_heading = "Live cluster")]
    kubeconfig: Option<PathBuf>,

    /// Use this context of the kubeconfig, not the current one
    #[arg(long, value_name = "NAME", help_heading = "Live cluster")]
    kube_context: Option<String>,

    /// Give up on a request when the server is silent for this long [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..), help_heading = "Live cluster")]
    request_timeout: Option<u32>,
}

impl ConnectionOptions {
    pub fn connection(&self) -> Connection {
        Connection {
            kubeconfig: self.kubeconfig.clone(),
            context: self.kube_context.clone(),
            timeout: self.request_timeout.map(|seconds| Duration::from_secs(seconds.into())),
        }
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("connection").args(["kubeconfig", "kube_context", "request_timeout"]).multiple(true).requires("live"))]
pub struct LiveOptions {
    /// Read the cluster that you are logged in to; nothing in it is changed
    #[arg(long, help_heading = "Live cluster")]
    pub live: bool,

    #[command(flatten)]
    connection: ConnectionOptions,
}

impl LiveOptions {
    /// None without `--live`.
    pub fn connection(&self) -> Option<Connection> {
        self.live.then(|| self.connection.connection())
    }
}

/// Runs a collector, and warns of what it could not get.
pub fn fetch(collect: impl FnOnce() -> Result<Collection>) -> Result<Collection> {
    // No spinner: an exec plug-in may be asking for a password on the same terminal.
    if io::stderr().is_terminal() {
        output::note("reading the cluster");
    }
    let collection = collect()?;
    collection.failures().into_iter().for_each(output::warning);
    Ok(collection)
}
