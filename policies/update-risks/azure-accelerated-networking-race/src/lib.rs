mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "azure-accelerated-networking-race",
    aliases: &["AcceleratedNetworkingRace", "OPNET-479"],
    title: "Workers with Azure accelerated networking sometimes fail to join",
    severity: Severity::Medium,
    explanation: "Under the target, adding a worker that has accelerated networking may fail. Red Hat \
        describes this for Azure in general, but its rule, like this policy, flags only ARO.",
    remedy: "If workers use accelerated networking, update to a release with the fix.",
    references: &[("OPNET-479", "https://issues.redhat.com/browse/OPNET-479")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::ARO_OPERATOR],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::aro(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
