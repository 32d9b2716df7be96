mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "ipsec-gap-during-update",
    aliases: &["OVNInterConnectTransitionIPsec", "SDN-4871"],
    title: "Some traffic is not encrypted for a while during the update to 4.14",
    severity: Severity::High,
    explanation: "While an OVN-Kubernetes cluster with IPsec moves to 4.14, traffic from pods to nodes and \
        between nodes may travel unencrypted for a time.",
    remedy: "If encryption must not lapse, update to a release with the fix.",
    references: &[("SDN-4871", "https://issues.redhat.com/browse/SDN-4871")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::IPSEC_CONFIG],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::ipsec(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
