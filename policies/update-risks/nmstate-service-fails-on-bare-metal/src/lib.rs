mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "nmstate-service-fails-on-bare-metal",
    aliases: &["NMStateServiceFailure", "CORENET-6419"],
    title: "The nmstate service fails on bare-metal nodes",
    severity: Severity::High,
    explanation: "In the target, the nmstate unit can fail on physical nodes. Adding a node, or deploying \
        one again, then fails too.",
    remedy: "Update to a release with the nmstate fix, above all if nodes are to be added or reinstalled.",
    references: &[("CORENET-6419", "https://issues.redhat.com/browse/CORENET-6419")],
    platforms: &["None", "BareMetal"],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
