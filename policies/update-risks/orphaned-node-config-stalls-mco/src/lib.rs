mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "orphaned-node-config-stalls-mco",
    aliases: &["LeakedMachineConfigBlocksMCO", "OCPNODE-1502"],
    title: "Orphaned kubelet or runtime configuration stalls the machine-config operator",
    severity: Severity::High,
    explanation: "The target's machine-config operator stops making progress when it meets KubeletConfig or \
        ContainerRuntimeConfig resources that have been orphaned.",
    remedy: "If the cluster has or once had such resources, update to a release with the fix.",
    references: &[("OCPNODE-1502", "https://issues.redhat.com/browse/OCPNODE-1502")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
