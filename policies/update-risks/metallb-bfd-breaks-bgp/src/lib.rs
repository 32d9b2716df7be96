mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const PEERS: Need =
    Need::namespaced("metallb.io/v1beta2", "BGPPeer", "bgppeers").fields(&["spec.bfdProfile"]);

const POLICY: Policy = Policy {
    id: "metallb-bfd-breaks-bgp",
    aliases: &["MetallbBgpBfdFrrRpm", "CNF-17689"],
    title: "MetalLB cannot establish BGP sessions that use BFD",
    severity: Severity::High,
    explanation: "With the target, BGP peering can fail where MetalLB uses BFD alongside it. LoadBalancer \
        Services lose redundancy or become unreachable.",
    remedy: "If a BGPPeer has a BFD profile, update to a release with the fix.",
    references: &[("CNF-17689", "https://issues.redhat.com/browse/CNF-17689")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::OPERATORS, PEERS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::operator(input, "installs MetalLB", &["metallb-operator"])
        .narrowed_by(input, uses_bfd)
        .judge(input, edges::FIXED_IN)
}

fn uses_bfd(input: &Input) -> Condition {
    Condition::any_field(input, &PEERS, "uses BFD", "spec.bfdProfile", |profile| !profile.is_empty())
}

export_policy!(POLICY, check);
