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
    remedy: "Update to 4.15.11 or a later 4.15 release first, and plan to update the RHEL workers' \
        operating system along with the cluster.",
    references: &[("OCPCLOUD-2582", "https://issues.redhat.com/browse/OCPCLOUD-2582")],
    platforms: &["Azure", "GCP"],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::NODE_SYSTEMS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms).and(risk::rhel_nodes(input)).judge_lasting(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
