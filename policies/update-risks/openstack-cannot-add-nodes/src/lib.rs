mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "openstack-cannot-add-nodes",
    aliases: &["OpenStackNodeCreationFails", "OCPBUGS-2628"],
    title: "OpenStack clusters cannot add nodes",
    severity: Severity::High,
    explanation: "Under the target, adding a node to a cluster on OpenStack fails. Other platforms are not \
        concerned, but the rule flags all.",
    remedy: "On OpenStack, skip this release and choose a later one.",
    references: &[("OCPBUGS-2628", "https://issues.redhat.com/browse/OCPBUGS-2628")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always()
        .narrowed_by(input, |input| risk::platform(input, &["OpenStack"]))
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
