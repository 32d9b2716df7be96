//! What Kubewarden must know of an exported policy, derived from its needs.

use std::collections::BTreeSet;

use forewarn_admission::{self as admission};
use forewarn_check::Policy;
use forewarn_cluster::fact_sources;
use forewarn_cluster::needs::group_of;
use serde::Serialize;
use serde_json::{Value, json};

pub const SECTION: &str = "io.kubewarden.metadata";

/// The API groups that every OpenShift 4 cluster serves.
const ALWAYS_SERVED: [&str; 16] = [
    "",
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "apps",
    "batch",
    "certificates.k8s.io",
    "config.openshift.io",
    "machineconfiguration.openshift.io",
    "monitoring.coreos.com",
    "networking.k8s.io",
    "operator.openshift.io",
    "policy",
    "rbac.authorization.k8s.io",
    "route.openshift.io",
    "storage.k8s.io",
];
/// Kinds of those groups that come with a capability, or only with later releases.
const OPTIONAL_KINDS: [&str; 4] = ["CloudCredential", "Console", "ImageDigestMirrorSet", "ImageTagMirrorSet"];

/// An entry of `rules`, in the metadata and in a ClusterAdmissionPolicy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    pub api_groups: [String; 1],
    pub api_versions: [String; 1],
    pub resources: [String; 1],
    pub operations: [&'static str; 2],
}

/// An entry of `contextAwareResources`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ContextKind {
    pub api_version: String,
    pub kind: String,
}

/// The requests on which the policy can raise a violation. Empty if it gates nothing.
pub fn rules(policy: &Policy) -> Vec<Rule> {
    let rules = admission::gated_needs(policy).map(|need| Rule {
        api_groups: [group_of(&need.api_version).into()],
        api_versions: [need.api_version.rsplit('/').next().unwrap_or_default().into()],
        resources: [need.plural.clone()],
        operations: ["CREATE", "UPDATE"],
    });
    rules.collect::<BTreeSet<_>>().into_iter().collect()
}

/// The kinds that the policy needs and the two that show a cluster's version and platform; and apart
/// from them those that a cluster may lack, since Kubewarden rejects a request when it cannot list
/// a kind of its context. `served` names further kinds or API groups that this cluster has.
///
/// Secrets are left out: Kubewarden would copy their values into memory that the policy can read.
pub fn context_kinds(policy: &Policy, served: &[String]) -> (Vec<ContextKind>, Vec<ContextKind>) {
    let kinds = admission::served_needs(policy)
        .chain(fact_sources::needs().take(2).cloned())
        .filter(|need| need.kind != "Secret")
        .map(|need| ContextKind { api_version: need.api_version, kind: need.kind });
    // If all requests that reach the policy are of one group, that group is served.
    let gated: BTreeSet<_> = admission::gated_needs(policy).map(|need| group_of(&need.api_version)).collect();
    kinds.collect::<BTreeSet<_>>().into_iter().partition(|kind| {
        let group = group_of(&kind.api_version);
        let is_usual = ALWAYS_SERVED.contains(&group) || gated.iter().eq([&group]);
        is_usual && !OPTIONAL_KINDS.contains(&kind.kind.as_str())
            || served.iter().any(|name| kind.is_called(name))
    })
}

impl ContextKind {
    /// By its kind or its API group.
    pub fn is_called(&self, name: &str) -> bool {
        name.eq_ignore_ascii_case(&self.kind) || name == group_of(&self.api_version)
    }
}

/// The content of [`SECTION`].
pub fn metadata(policy: &Policy) -> Value {
    let description = &policy.description;
    let mut annotations = json!({
        "io.kubewarden.policy.title": description.id,
        "io.kubewarden.policy.description": description.title,
        "io.kubewarden.policy.severity": description.severity,
        "io.kubewarden.policy.version": env!("CARGO_PKG_VERSION"),
    });
    if let Some(reference) = description.references.first() {
        annotations["io.kubewarden.policy.url"] = reference.url.clone().into();
    }
    let (context, _) = context_kinds(policy, &[]);
    json!({
        "protocolVersion": "v1",
        "executionMode": "gatekeeper",
        "policyType": "kubernetes",
        "mutating": false,
        "backgroundAudit": true,
        "rules": rules(policy),
        "contextAwareResources": context,
        "annotations": annotations,
    })
}
