//! Runs cargo for the author.

use std::collections::BTreeMap;
use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

const TARGET: &str = "wasm32-unknown-unknown";
const INSTALL_RUST: &str =
    "curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- --target wasm32-unknown-unknown";

/// Builds these packages of a workspace, and returns each one's core module.
pub fn build(workspace: &Path, packages: &[&str]) -> Result<Vec<PathBuf>> {
    require_target(workspace)?;
    let mut arguments =
        vec!["build", "--release", "--target", TARGET, "--message-format=json-render-diagnostics"];
    arguments.extend(packages.iter().flat_map(|package| ["--package", package]));
    let output = cargo(workspace, &arguments)?;
    ensure!(output.status.success(), "cargo could not build the policy in {}", workspace.display());

    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    let modules: BTreeMap<_, _> = messages.filter_map(|message| module_of(&message)).collect();
    let module = |package: &&str| {
        let module = modules.get(&package.replace('-', "_")).cloned();
        module.with_context(|| {
            format!(
                "{package} builds no module of its name; its [lib] needs only `crate-type = [\"cdylib\"]`"
            )
        })
    };
    packages.iter().map(module).collect()
}

fn module_of(message: &Value) -> Option<(String, PathBuf)> {
    let mut files = message["filenames"].as_array()?.iter().filter_map(Value::as_str);
    Some((message["target"]["name"].as_str()?.into(), files.find(|file| file.ends_with(".wasm"))?.into()))
}

/// Enters a workspace's new members in its lock file.
pub fn lock_members(workspace: &Path) -> Result<()> {
    let output = cargo(workspace, &["update", "--workspace", "--quiet"])?;
    ensure!(output.status.success(), "cargo could not update {}", workspace.join("Cargo.lock").display());
    Ok(())
}

fn cargo(workspace: &Path, arguments: &[&str]) -> Result<Output> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    match cargo.args(arguments).current_dir(workspace).stderr(Stdio::inherit()).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("building a policy takes cargo, which is not on the PATH. Run this first: {INSTALL_RUST}")
        }
        result => result.context("cannot run cargo"),
    }
}

/// Without the target, cargo would first build for a minute and then fail in some dependency.
fn require_target(workspace: &Path) -> Result<()> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let output = rustc.args(["--print", "target-libdir", "--target", TARGET]).current_dir(workspace).output();
    // Where rustc does not run at all, cargo has more to say.
    let Some(output) = output.ok().filter(|output| output.status.success()) else { return Ok(()) };
    ensure!(
        Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir(),
        "policies are WebAssembly. Run this first: rustup target add {TARGET}"
    );
    Ok(())
}
