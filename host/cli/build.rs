//! Embeds the files that a policy crate outside the repository carries along.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// They keep these paths, since the SDK finds the WIT at `../../wit`.
const CARRIED: [&str; 4] = ["LICENSE", "policies/sdk/Cargo.toml", "policies/sdk/src", "wit"];

fn main() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..").canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let watched = |path: &str| {
        println!("cargo::rerun-if-changed={}", root.join(path).display());
        root.join(path)
    };

    let mut table = String::from("&[\n");
    for entry in CARRIED.into_iter().flat_map(|path| WalkDir::new(watched(path)).sort_by_file_name()) {
        let file = entry?.into_path();
        if file.is_file() {
            writeln!(table, "    ({:?}, include_str!({file:?})),", file.strip_prefix(&root)?)?;
        }
    }
    fs::write(out.join("carried.rs"), table + "]\n")?;

    let workspace = fs::read_to_string(watched("policies/Cargo.toml"))?;
    let profile =
        workspace.find("[profile.release]").context("policies/Cargo.toml has no release profile")?;
    fs::write(out.join("profile.toml"), &workspace[profile..])?;

    // A new crate starts from the versions that the SDK is tested with.
    let lock = fs::read_to_string(watched("policies/Cargo.lock"))?.replace("\r\n", "\n");
    let is_policy = |entry: &str| entry.contains(" \"forewarn-sdk\",");
    let entries: Vec<_> = lock.trim_end().split("\n\n").filter(|entry| !is_policy(entry)).collect();
    Ok(fs::write(out.join("Cargo.lock"), entries.join("\n\n") + "\n")?)
}
