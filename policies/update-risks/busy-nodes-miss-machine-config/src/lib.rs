mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "busy-nodes-miss-machine-config",
    aliases: &["RPMOSTreeTimeout"],
    title: "Busy nodes may never apply their machine configuration",
    severity: Severity::Medium,
    explanation: "Under the target, a node that runs many containers and is short of CPU may fail to bring \
        its machine configuration up to date.",
    remedy: "If nodes run close to their CPU capacity, choose a target for which this risk is not raised.",
    references: &[("Red Hat solution 6972394", "https://access.redhat.com/solutions/6972394")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
