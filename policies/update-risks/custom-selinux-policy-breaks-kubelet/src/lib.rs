mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "custom-selinux-policy-breaks-kubelet",
    aliases: &["StaleSELinuxPolicies", "OCPBUGS-595"],
    title: "Custom SELinux policy can break the kubelet after the update",
    severity: Severity::High,
    explanation: "Nodes with additions to their SELinux policy, such as those that OpenShift Virtualization \
        installs, may have trouble running the kubelet under the target.",
    remedy: "If anything has added SELinux policy to the nodes, choose a target for which this risk is not \
        raised.",
    references: &[("OCPBUGS-595", "https://issues.redhat.com/browse/OCPBUGS-595")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
