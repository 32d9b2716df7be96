//! The licence texts of the crates that the program, the page and the policies are built from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;
use walkdir::WalkDir;

use super::{Files, output_of, read};

const WASM: &str = "wasm32-unknown-unknown";
/// Members of which nothing is released.
const UNRELEASED: [&str; 2] = ["forewarn-tests", "xtask"];
const LICENCE_NAMES: [&str; 6] = ["COPYING", "COPYRIGHT", "LICENCE", "LICENSE", "NOTICE", "UNLICENSE"];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    resolve: Resolve,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    name: String,
    version: String,
    /// None for our own crates.
    source: Option<String>,
    license: Option<String>,
    license_file: Option<PathBuf>,
    repository: Option<String>,
    manifest_path: PathBuf,
}

#[derive(Deserialize)]
struct Resolve {
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    deps: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    pkg: String,
    dep_kinds: Vec<DependencyKind>,
}

#[derive(Deserialize)]
struct DependencyKind {
    /// None for a normal dependency.
    kind: Option<String>,
}

/// A folder for each crate with the texts that it ships, and an index of them all.
pub(super) fn third_party(target: &str) -> Result<Files> {
    let mut packages = BTreeMap::new();
    for (manifest, targets) in [("Cargo.toml", &[target, WASM][..]), ("policies/Cargo.toml", &[WASM])] {
        let released = metadata(manifest, targets)?.released();
        packages.extend(released.map(|package| (format!("{}-{}", package.name, package.version), package)));
    }
    let mut files = Files::new();
    let mut index =
        String::from("The crates that forewarn is built from. Each folder holds that crate's own texts.\n\n");
    for (name, package) in packages {
        let root = package.manifest_path.with_file_name("");
        let mut texts = licence_files(&root)?;
        texts.extend(package.license_file.filter(|file| root.join(file).is_file()));
        for text in &texts {
            files.insert(format!("licenses/{name}/{}", text.display()), read(&root.join(text))?);
        }
        let licence = package.license.unwrap_or("see its folder".into());
        let source = package.repository.map(|address| format!(", {address}")).unwrap_or_default();
        let remark = if texts.is_empty() { " (the crate ships no licence text)" } else { "" };
        index += &format!("{name}: {licence}{source}{remark}\n");
    }
    files.insert("licenses/INDEX".into(), index.into());
    Ok(files)
}

fn metadata(manifest: &str, targets: &[&str]) -> Result<Metadata> {
    let mut cargo = Command::new("cargo");
    cargo.args(["metadata", "--locked", "--format-version", "1", "--manifest-path", manifest]);
    cargo.args(targets.iter().flat_map(|target| ["--filter-platform", target]));
    Ok(serde_json::from_slice(&output_of(&mut cargo)?)?)
}

impl Metadata {
    /// The third-party packages that our released ones depend on, other than to build or test.
    fn released(self) -> impl Iterator<Item = Package> {
        let nodes: BTreeMap<_, _> = self.resolve.nodes.iter().map(|node| (&node.id, &node.deps)).collect();
        let is_root = |package: &&Package| package.source.is_none() && !UNRELEASED.contains(&&*package.name);
        let mut waiting: Vec<_> = self.packages.iter().filter(is_root).map(|package| &package.id).collect();
        let mut reached = BTreeSet::new();
        while let Some(id) = waiting.pop() {
            if reached.insert(id.clone()) {
                let all = nodes.get(id).into_iter().copied().flatten();
                let normal =
                    all.filter(|dependency| dependency.dep_kinds.iter().any(|kind| kind.kind.is_none()));
                waiting.extend(normal.map(|dependency| &dependency.pkg));
            }
        }
        self.packages
            .into_iter()
            .filter(move |package| package.source.is_some() && reached.contains(&package.id))
    }
}

/// Relative to `root`. Some crates keep the texts of code that they bundle in deeper folders.
fn licence_files(root: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for entry in WalkDir::new(root) {
        let entry = entry?;
        let path = entry.path().strip_prefix(root)?;
        let is_named = path.iter().any(|part| {
            LICENCE_NAMES.iter().any(|name| part.to_string_lossy().to_uppercase().starts_with(name))
        });
        if is_named
            && entry.file_type().is_file()
            && path.extension().is_none_or(|extension| extension != "rs")
        {
            files.insert(path.into());
        }
    }
    Ok(files)
}
