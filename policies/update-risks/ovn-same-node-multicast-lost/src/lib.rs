mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "ovn-same-node-multicast-lost",
    aliases: &["OVNMulticastPacketLoss", "SDN-5055"],
    title: "Multicast is lost between pods on the same node",
    severity: Severity::Medium,
    explanation: "With the target's OVN-Kubernetes, multicast does not arrive when sender and receiver share \
        a node. Every OVN cluster is flagged, but only workloads that use multicast suffer.",
    remedy: "If any workload uses multicast, update to a release with the fix.",
    references: &[("SDN-5055", "https://issues.redhat.com/browse/SDN-5055")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::EGRESS_IP_DEFINITION, risk::POD_NETWORK],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::runs_ovn(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
