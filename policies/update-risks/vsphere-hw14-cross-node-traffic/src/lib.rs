mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "vsphere-hw14-cross-node-traffic",
    aliases: &["VSphereHW14CrossNodeNetworkingError"],
    title: "Traffic between nodes fails on vSphere hardware version 14 and later",
    severity: Severity::High,
    explanation: "Under the target, virtual machines of hardware version 14 or later can have trouble \
        exchanging traffic with other nodes. Platform None is flagged too, since such a cluster may run on \
        vSphere.",
    remedy: "Check the hardware version of the nodes' virtual machines. If it is 14 or later, read the \
        linked solution or choose a later release.",
    references: &[("Red Hat solution 5896081", "https://access.redhat.com/solutions/5896081")],
    platforms: &["VSphere", "None"],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
