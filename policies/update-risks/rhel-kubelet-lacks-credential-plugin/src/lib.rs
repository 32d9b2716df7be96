mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "rhel-kubelet-lacks-credential-plugin",
    aliases: &["CRIAuthPluginRHEL", "OCPCLOUD-2582"],
    title: "The kubelet stays down on Azure and GCP RHEL workers",
    severity: Severity::High,
    explanation: "After the update, the kubelet of a package-based RHEL worker on Azure or GCP may not start \
        until that node's operating system has been updated too.",
    remedy: "Plan to update the RHEL workers' operating system along with the cluster, or choose a release \
        with the fix.",
    references: &[("OCPCLOUD-2582", "https://issues.redhat.com/browse/OCPCLOUD-2582")],
    platforms: &["Azure", "GCP"],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::NODE_SYSTEMS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms).and(risk::rhel_nodes(input)).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
