//! The `forewarn` program.

mod commands;
mod config;
mod destination;
mod examine;
mod inputs;
mod invocation;
mod live;
mod options;
mod ordered;
mod output;
mod policies;

use std::process::ExitCode;

use clap::Parser;

/// Parsing and judging make many small allocations from several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Tells which known issues an OpenShift cluster has or is about to meet, offline.
#[derive(Parser)]
#[command(name = "forewarn", version, max_term_width = 110, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

const AFTER_HELP: &str = "\
Examples:
  forewarn check must-gather.tar.gz
  forewarn check must-gather.local.123 --target-version 4.16.20
  oc get machine -n openshift-machine-api -o json | forewarn check -

Exit codes: 0 nothing raised, 1 something raised, 2 bad usage or input, 3 a policy failed.";

/// Bad usage, or input that cannot be read.
const FAILURE: u8 = 2;

fn main() -> ExitCode {
    let cli = match invocation::parse() {
        Ok(cli) => cli,
        Err(code) => return code,
    };
    cli.command.run().unwrap_or_else(|error| {
        output::error(&format!("{error:#}"));
        FAILURE.into()
    })
}
