use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use forewarn_check::Policy;
use forewarn_check::search::{self, By, Match};
use forewarn_cluster::coverage::{missing_log, missing_objects};
use forewarn_contract::{Description, Updates};
use forewarn_render::{printable, wrap};
use serde_json::Value;

use crate::options::PolicyOptions;
use crate::{invocation, output, policies};

const OTHERS_SHOWN: usize = 10;

#[derive(Args)]
pub struct Explain {
    /// A policy's id, a bug's number or address, an alert's name, or an error message or whole log line
    #[arg(value_name = "ID|BUG|ALERT|MESSAGE", required = true)]
    query: Vec<String>,

    /// Also load this policy or bundle, or each one in this folder
    #[arg(long = "policy", value_name = "FILE|DIR")]
    extra: Vec<PathBuf>,

    /// Also load the policies that this file names [default: ./forewarn.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Ignore ./forewarn.toml
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
}

impl Explain {
    pub fn run(self) -> Result<ExitCode> {
        let Self { query, extra, config, no_config } = self;
        let sources = PolicyOptions { extra, config, no_config, only: Vec::new(), skip: Vec::new() };
        let (policies, query) = (sources.all(&policies::runtime())?, query.join(" "));
        let matches = search::search(&policies, &query);
        let text = match (policies.matching(&query), matches.first()) {
            (Ok(named), _) => pages(named.into_iter().map(|policy| &**policy)),
            (Err(_), Some(best)) if !query.trim().is_empty() => answer(best, &matches),
            (Err(error), _) if !query.contains(char::is_whitespace) => return Err(error.into()),
            (Err(_), _) => bail!(
                "no policy knows this message; `forewarn check` on a must-gather shows what is broken even so"
            ),
        };
        output::print(&invocation::as_typed(&text)).map(|()| ExitCode::SUCCESS)
    }
}

fn answer(best: &Match<'_>, matches: &[Match<'_>]) -> String {
    match best.by {
        By::Name | By::Bug => {
            pages(matches.iter().filter(|found| found.by == best.by).map(|found| &**found.policy))
        }
        By::Version | By::Words if matches.len() > 1 => matches.iter().map(line).collect(),
        _ => {
            let mut text = page(best.policy);
            if !best.matched.is_empty() {
                text += &format!("\nFound by\n  {}\n", printable(&best.matched));
            }
            if matches.len() > 1 {
                text += "\nOthers that match\n";
                text.extend(
                    matches.iter().skip(1).take(OTHERS_SHOWN).map(|found| format!("  {}", line(found))),
                );
            }
            if let more @ 1.. = matches.len().saturating_sub(1 + OTHERS_SHOWN) {
                text += &format!("  and {more} more; `forewarn list` with the same words shows them all\n");
            }
            text
        }
    }
}

fn line(found: &Match<'_>) -> String {
    format!("{}: {}\n", found.policy.id(), printable(&found.policy.description.title))
}

fn pages<'a>(policies: impl Iterator<Item = &'a Policy>) -> String {
    policies.map(page).collect::<Vec<_>>().join("\n")
}

pub fn page(policy: &Policy) -> String {
    let Policy { description, listing, .. } = policy;
    let listed = |names: &[String]| Vec::from_iter((!names.is_empty()).then(|| names.join(", ")));
    let references =
        description.references.iter().map(|reference| format!("{}: {}", reference.title, reference.url));
    let sections = [
        ("Also known as", listed(&description.aliases)),
        ("Why it matters", vec![description.explanation.to_string()]),
        ("Remedy", vec![description.remedy.to_string()]),
        ("Concerns", scope(description)),
        ("Exposed releases", listed(&search::exposed_releases(policy))),
        ("Fixed in", listed(&listing.fixed_in)),
        ("Alerts", listed(&listing.alerts)),
        ("Reads", needs(description)),
        ("Settings", settings(description)),
        ("References", references.collect()),
    ];
    let mut page = format!(
        "{}: {}\nSeverity: {}\nRole: {}\n",
        description.id,
        printable(&description.title),
        description.severity.as_str(),
        listing.role.as_str()
    );
    page.extend(listing.area.as_ref().map(|area| format!("Area: {}\n", printable(area))));
    page.extend(policy.bundle.as_ref().map(|bundle| format!("Bundle: {bundle}\n")));
    for (heading, paragraphs) in sections.iter().filter(|(_, paragraphs)| !paragraphs.is_empty()) {
        page += &format!("\n{heading}\n");
        let indent = if paragraphs.len() > 1 { "\n    " } else { "\n  " };
        page.extend(paragraphs.iter().map(|paragraph| format!("  {}\n", wrap(paragraph, 96).join(indent))));
    }
    page
}

fn scope(Description { scope, .. }: &Description) -> Vec<String> {
    let platforms = if scope.platforms.is_empty() { "any".into() } else { scope.platforms.join(", ") };
    let mut lines = vec![format!("Platforms: {platforms}")];
    lines.extend(scope.first_minor.as_ref().map(|minor| format!("From OpenShift {minor}")));
    lines.extend(scope.last_minor.as_ref().map(|minor| format!("Up to OpenShift {minor}")));
    if let Updates::Edges(edges) = &scope.updates {
        lines.extend(edges.iter().map(|edge| {
            format!("Updates from versions matching `{}` to {}", edge.sources, edge.targets.join(", "))
        }));
    }
    lines
}

fn needs(Description { needs, .. }: &Description) -> Vec<String> {
    let objects = needs.objects.iter().map(missing_objects);
    let logs = needs.logs.iter().map(|need| missing_log(&need.source));
    let mut lines: Vec<_> =
        objects.chain(logs).map(|missing| format!("{}: `{}`", missing.what, missing.collect)).collect();
    lines.extend((!needs.install_config.is_empty()).then(|| "the install-config".into()));
    lines.extend((!needs.inventory.is_empty()).then(|| "the Ansible inventory".into()));
    lines
}

fn settings(description: &Description) -> Vec<String> {
    let schema: Value = description
        .settings_schema
        .as_deref()
        .and_then(|schema| serde_json::from_str(schema).ok())
        .unwrap_or_default();
    let line = |(key, schema): (&String, &Value)| {
        let form = match schema["type"].as_str() {
            Some("object") => ".NAME=VALUE",
            Some("array") => "=A,B",
            _ => "=VALUE",
        };
        format!(
            "`--set {}.{key}{form}` {}",
            description.id,
            schema["description"].as_str().unwrap_or_default()
        )
    };
    schema["properties"].as_object().into_iter().flatten().map(line).collect()
}
