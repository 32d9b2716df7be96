//! The one report that every output format renders. `docs/report.schema.json` describes its JSON.

use std::fmt;

use forewarn_contract::{self as contract, Missing, Phase, Reference, Safety, Severity, UpdateState};
use serde::{Deserialize, Serialize};

use crate::waivers::{Waiver, WaiverUse};

pub const SCHEMA_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub schema_version: u32,
    pub tool: Tool,
    pub cluster: Cluster,
    /// Worst first, then by severity and id.
    pub results: Vec<PolicyResult>,
    pub warnings: Vec<Warning>,
    /// Present when an update is in question and update risks were selected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub update_advice: Option<UpdateAdvice>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waivers: Vec<WaiverUse>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub version: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cluster {
    pub version: Option<String>,
    pub target_version: Option<String>,
    pub platform: Option<String>,
    pub cloud: Option<String>,
    pub initial_version: Option<String>,
    pub architecture: Option<String>,
    pub phase: Phase,
    pub update_state: Option<UpdateState>,
    /// The releases at which an update across several minors is assumed to stop.
    pub assumed_stops: Vec<String>,
    pub observed_at: Option<String>,
    /// Where each fact was learnt, by the name of its field here.
    pub sources: std::collections::BTreeMap<String, FactSource>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FactSource {
    /// Such as `ClusterVersion version` or `--platform`.
    pub what: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    NotApplicable,
    Clear,
    Unknown,
    Error,
    AtRisk,
    Affected,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PolicyResult {
    pub id: String,
    pub aliases: Vec<String>,
    pub title: String,
    pub severity: Severity,
    pub verdict: Verdict,
    pub reason: String,
    pub findings: Vec<Finding>,
    pub missing: Vec<Missing>,
    pub notes: Vec<String>,
    /// Where the target is a bare minor: its releases for which the result is raised.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exposed_releases: Vec<String>,
    /// This and the next are left out of a pass that has no note.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub explanation: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub remedy: String,
    pub references: Vec<Reference>,
    pub digest: String,
    /// Waivers cover all that is raised, or the whole of an `unknown`. The verdict stays true.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub waived: bool,
    /// A waiver that names the policy and no object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiver: Option<Waiver>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub verdict: Verdict,
    /// With `object`, identifies the finding from run to run.
    pub key: String,
    pub message: String,
    /// None when the cluster as a whole is at fault.
    pub object: Option<ObjectRef>,
    /// That of the first evidence that has one.
    pub location: Option<Location>,
    pub evidence: Vec<Evidence>,
    pub for_update: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiver: Option<Waiver>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectRef {
    /// A Kubernetes kind, or `InstallConfig`, `Inventory` or `Host`.
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub api_version: Option<String>,
}

/// Line and column count from 1; columns are in characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evidence {
    pub label: String,
    /// None for a fact that a flag supplied.
    pub location: Option<Location>,
    pub excerpt: Option<Excerpt>,
}

/// A few lines of the input, with credentials removed and long lines shortened.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Excerpt {
    pub first_line: u32,
    pub lines: Vec<String>,
    /// An index into `lines`.
    pub marked_line: usize,
    /// The characters of that line to point at, counted from 0, the end excluded.
    pub mark_start: usize,
    pub mark_end: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fix {
    pub summary: String,
    pub safety: Safety,
    pub consequence: Option<String>,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    pub object: ObjectRef,
    /// Where the object, or the host's entry in its inventory, starts.
    pub location: Location,
    /// The object exists in a cluster.
    pub applied: bool,
    /// The file is a record of a cluster (a gather, an Insights archive), not the user's to edit.
    pub collected: bool,
    pub path: Vec<String>,
    /// How many keys of `path` lead to a string that holds the document in which the rest applies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub embedded_after: Option<usize>,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", tag = "op")]
pub enum Change {
    Set {
        value: serde_json::Value,
    },
    Remove,
    /// Waits for `--set ID.SETTING=VALUE`.
    Ask {
        setting: String,
        prompt: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Warning {
    /// Empty when no one file is at fault.
    pub file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub message: String,
}

/// It says nothing of whether the update graph offers an edge to the release that it names.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UpdateAdvice {
    pub catalog_date: String,
    /// False when the target is newer than the catalog, or a build that it has no data on.
    pub target_known: bool,
    /// The lowest release of the target's minor, at or above the target, for which no risk is raised.
    pub lowest_release_without_risks: Option<String>,
    /// The risks that the data cannot decide for that release.
    pub unknown_there: Vec<String>,
    /// When there is no such release: the risks raised for the newest one.
    pub raised_for_newest: Vec<String>,
    /// All of this in a sentence or two.
    pub summary: String,
}

impl Verdict {
    pub const WORST_FIRST: [Self; 6] =
        [Self::Affected, Self::AtRisk, Self::Error, Self::Unknown, Self::Clear, Self::NotApplicable];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::NotApplicable => "not-applicable",
            Self::Clear => "clear",
            Self::Unknown => "unknown",
            Self::Error => "error",
            Self::AtRisk => "at-risk",
            Self::Affected => "affected",
        }
    }

    pub fn is_raised(self) -> bool {
        self >= Self::AtRisk
    }

    pub fn is_pass(self) -> bool {
        self <= Self::Clear
    }
}

impl From<contract::Verdict> for Verdict {
    fn from(verdict: contract::Verdict) -> Self {
        match verdict {
            contract::Verdict::NotApplicable => Self::NotApplicable,
            contract::Verdict::Clear => Self::Clear,
            contract::Verdict::Unknown => Self::Unknown,
            contract::Verdict::AtRisk => Self::AtRisk,
            contract::Verdict::Affected => Self::Affected,
        }
    }
}

impl Report {
    /// The exit code for this report. `fail_on` is the best verdict that fails; None never does.
    pub fn exit_code(&self, fail_on: Option<Verdict>) -> u8 {
        // No policy speaks for an update that the catalog does not know.
        let unjudged =
            self.update_advice.iter().filter(|advice| !advice.target_known).map(|_| Verdict::Unknown);
        match self.results.iter().filter_map(PolicyResult::unwaived_verdict).chain(unjudged) {
            verdicts if verdicts.clone().any(|verdict| verdict == Verdict::Error) => 3,
            mut verdicts => {
                verdicts.any(|verdict| fail_on.is_some_and(|threshold| verdict >= threshold)).into()
            }
        }
    }

    pub fn with_verdict(&self, verdict: Verdict) -> impl Iterator<Item = &PolicyResult> {
        self.results.iter().filter(move |result| result.verdict == verdict)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(formatter, "{} {namespace}/{}", self.kind, self.name),
            None => write!(formatter, "{} {}", self.kind, self.name),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::read::ReadError { file: self.file.clone(), line: self.line, message: self.message.clone() }
            .fmt(formatter)
    }
}
