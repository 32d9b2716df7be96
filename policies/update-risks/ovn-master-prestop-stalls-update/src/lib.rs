mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "ovn-master-prestop-stalls-update",
    aliases: &["OVNKubeMasterDSPrestop", "SDN-4196"],
    title: "The update hangs on OVN clusters installed at 4.10 or earlier",
    severity: Severity::High,
    explanation: "On an OVN-Kubernetes cluster that dates from 4.10 or before, the update to the target can \
        get stuck.",
    remedy: "Update such a cluster to a release with the fix to the OVN control plane's rollout.",
    references: &[("SDN-4196", "https://issues.redhat.com/browse/SDN-4196")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::EGRESS_IP_DEFINITION, risk::POD_NETWORK],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::installed_by(input, (4, 10)).and(risk::runs_ovn(input)).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
