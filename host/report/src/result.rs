//! What one policy concluded.

use forewarn_contract::{Missing, Prose, Reference, Role, Severity};
use serde::{Deserialize, Serialize};

use crate::bundle::BundleRef;
use crate::fix::Fix;
use crate::place::{Evidence, Location, ObjectRef};
use crate::verdict::Verdict;
use crate::waiver::Waiver;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PolicyResult {
    pub id: String,
    pub aliases: Vec<String>,
    pub title: Prose,
    #[serde(default)]
    pub role: Role,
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
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub explanation: Prose,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub remedy: Prose,
    pub references: Vec<Reference>,
    pub digest: String,
    /// None for a built-in policy, and for one from a file of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bundle: Option<BundleRef>,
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
    /// The result's remedy with this finding's own names filled in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiver: Option<Waiver>,
}

impl PolicyResult {
    /// The worst verdict that no waiver covers. A waiver of one object covers neither what the
    /// policy could not see nor a verdict that rests on no finding.
    pub fn unwaived_verdict(&self) -> Option<Verdict> {
        if self.waiver.is_some() {
            return None;
        }
        let open = self.findings.iter().filter(|finding| finding.waiver.is_none());
        let rests_on_findings = self.findings.iter().any(|finding| finding.verdict == self.verdict);
        let own = if rests_on_findings {
            (!self.missing.is_empty()).then_some(Verdict::Unknown)
        } else {
            Some(self.verdict)
        };
        open.map(|finding| finding.verdict).chain(own).max()
    }

    /// The waiver of the whole, then that of each finding.
    pub fn waivers(&self) -> impl Iterator<Item = &Waiver> {
        self.waiver.iter().chain(self.findings.iter().filter_map(|finding| finding.waiver.as_ref()))
    }
}
