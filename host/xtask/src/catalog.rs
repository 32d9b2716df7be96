//! The catalog's pages, written from the policies' own descriptions.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use forewarn_check::component;
use forewarn_cluster::graph::Graph;
use forewarn_cluster::version::Version;
use forewarn_contract::{Description, Updates};

const INDEX: &str = "docs/catalog.md";
const AREAS: &str = "docs/catalog";
const GENERATED: &str = "<!-- Written by `make docs` from the policies; do not edit. -->";
const COMPONENTS: &str = "target/policies";

#[derive(Args)]
pub struct Catalog {
    /// Fail if a page is stale, and write nothing
    #[arg(long)]
    check: bool,
}

impl Catalog {
    pub fn run(self) -> Result<()> {
        let pages = pages(&areas()?);
        let written = fs::read_dir(AREAS).into_iter().flatten().flatten().map(|entry| entry.path());
        for file in written.filter(|file| !pages.contains_key(file)) {
            ensure!(!self.check, "{} is of no area; run `make docs`", file.display());
            fs::remove_file(file)?;
        }
        for (file, page) in pages {
            if !fs::read_to_string(&file).is_ok_and(|current| current == page) {
                ensure!(!self.check, "{} is stale; run `make docs`", file.display());
                fs::create_dir_all(AREAS)?;
                fs::write(file, page)?;
            }
        }
        Ok(())
    }
}

/// The built policies, by the folder of `policies/` that holds each.
fn areas() -> Result<BTreeMap<String, Vec<Description>>> {
    let folders: Vec<_> = fs::read_dir("policies")?.flatten().collect();
    let mut areas = BTreeMap::<_, Vec<_>>::new();
    for file in fs::read_dir(COMPONENTS).context("build the program first")? {
        let bytes = fs::read(file?.path())?;
        if let Some(policy) = component::unwrap(&bytes).map_err(anyhow::Error::msg)?.description {
            let area = folders.iter().find(|area| area.path().join(&policy.id).join("cases").is_dir());
            let area = area.with_context(|| format!("no area has cases for {}", policy.id))?;
            areas.entry(area.file_name().to_string_lossy().into_owned()).or_default().push(policy);
        }
    }
    areas.values_mut().for_each(|policies| policies.sort_by(|a, b| a.id.cmp(&b.id)));
    Ok(areas)
}

fn pages(areas: &BTreeMap<String, Vec<Description>>) -> BTreeMap<PathBuf, String> {
    let row = |(area, policies): (&String, &Vec<_>)| {
        format!("| [{area}](catalog/{area}.md) | {} |\n", policies.len())
    };
    let index = format!(
        "# Catalog\n\n{GENERATED}\n\n\
         {} policies. `forewarn explain ID` shows one in full, with what it reads and its settings.\n\n\
         | Area | Policies |\n|---|---|\n{}",
        areas.values().map(Vec::len).sum::<usize>(),
        areas.iter().map(row).collect::<String>(),
    );
    let pages = areas
        .iter()
        .map(|(area, policies)| (Path::new(AREAS).join(format!("{area}.md")), page(area, policies)));
    pages.chain([(INDEX.into(), index)]).collect()
}

fn page(area: &str, policies: &[Description]) -> String {
    let (risks, issues): (Vec<_>, Vec<_>) =
        policies.iter().partition(|policy| matches!(policy.scope.updates, Updates::Edges(_)));
    let mut page = format!("# Catalog: {area}\n\n{GENERATED}\n\nOne area of the [catalog](../catalog.md).\n");
    if !issues.is_empty() {
        page += &format!("\n{}", table(&issues, "Versions"));
    }
    if !risks.is_empty() {
        page += &format!(
            "\nThese are Red Hat's conditional update risks. Their version data is from \
             [cincinnati-graph-data](https://github.com/openshift/cincinnati-graph-data) (Apache-2.0) as of {}. \
             [Updates](../updates.md) says how they are judged.\n\n{}",
            Graph::built_in().date(),
            table(&risks, "Targets"),
        );
    }
    page
}

fn table(policies: &[&Description], versions_heading: &str) -> String {
    let row = |policy: &&Description| {
        let title = match policy.references.first() {
            Some(reference) => format!("[{}]({})", policy.title, reference.url),
            None => policy.title.to_string(),
        };
        let platforms =
            if policy.scope.platforms.is_empty() { "any".into() } else { policy.scope.platforms.join(", ") };
        let cells = [
            format!("`{}`", policy.id),
            title,
            policy.severity.as_str().into(),
            platforms,
            versions(policy),
            policy.aliases.join(", "),
        ];
        format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
    };
    let rows: String = policies.iter().map(row).collect();
    format!(
        "| Policy | Issue | Severity | Platforms | {versions_heading} | Also known as |\n|---|---|---|---|---|---|\n{rows}"
    )
}

fn versions(Description { scope, .. }: &Description) -> String {
    match (&scope.updates, &scope.first_minor, &scope.last_minor) {
        (Updates::Edges(edges), ..) => {
            let targets = edges
                .iter()
                .flat_map(|edge| &edge.targets)
                .filter_map(|target| target.parse::<Version>().ok());
            let minors: BTreeSet<_> = targets.map(|target| target.minor).collect();
            minors.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        }
        (_, Some(first), Some(last)) if first == last => first.clone(),
        (_, Some(first), Some(last)) => format!("{first} to {last}"),
        (_, Some(first), None) => format!("from {first}"),
        (_, None, Some(last)) => format!("up to {last}"),
        (_, None, None) => "any".into(),
    }
}
