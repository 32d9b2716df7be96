mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "ovn-control-plane-regression",
    aliases: &["OVNNetworkPolicyLongName", "OCPBUGS-1705"],
    title: "A regression can bring down the OVN control plane",
    severity: Severity::High,
    explanation: "The update to the target can make the control plane of OVN-Kubernetes fail, which disrupts \
        workloads. The rule flags every cluster, whatever its network type.",
    remedy: "If the cluster runs OVN-Kubernetes, choose a target for which this risk is not raised.",
    references: &[("OCPBUGS-1705", "https://issues.redhat.com/browse/OCPBUGS-1705")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::POD_NETWORK],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().narrowed_by(input, risk::ovn_network_type).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
