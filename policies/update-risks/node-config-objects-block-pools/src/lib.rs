mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const POLICY: Policy = Policy {
    id: "node-config-objects-block-pools",
    aliases: &["LabeledMachineConfigAndContainerRuntimeConfigBlocksMCO", "MCO-1585"],
    title: "Some kubelet and runtime configurations keep pools from updating",
    severity: Severity::High,
    explanation: "With certain KubeletConfigs or ContainerRuntimeConfigs, the target has trouble updating \
        MachineConfigPools. Red Hat's rule does not say which ones, and flags every cluster.",
    remedy: "If the cluster has a KubeletConfig or a ContainerRuntimeConfig, compare it with the linked \
        ticket or update to a release with the fix.",
    references: &[("MCO-1585", "https://issues.redhat.com/browse/MCO-1585")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::KUBELET_CONFIGS, risk::RUNTIME_CONFIGS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().narrowed_by(input, has_node_configs).judge(input, edges::FIXED_IN)
}

fn has_node_configs(input: &Input) -> Condition {
    Condition::exists(input, &risk::KUBELET_CONFIGS).or(Condition::exists(input, &risk::RUNTIME_CONFIGS))
}

export_policy!(POLICY, check);
