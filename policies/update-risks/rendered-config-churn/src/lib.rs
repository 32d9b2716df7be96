mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const POLICY: Policy = Policy {
    id: "rendered-config-churn",
    aliases: &["MachineConfigRenderingChurn"],
    title: "Rendered machine configs change back and forth when there are KubeletConfigs",
    severity: Severity::High,
    explanation: "Under the target, a KubeletConfig that does not set `CSIMigrationOpenStack: true` can make \
        the rendered machine config keep changing. A cluster with no KubeletConfig is unlikely to suffer.",
    remedy: "If the cluster has such a KubeletConfig, stay on 4.10 until you can update to a release with \
        the fix.",
    references: &[("Red Hat solution 6984140", "https://access.redhat.com/solutions/6984140")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::KUBELET_CONFIGS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always()
        .narrowed_by(input, |input| Condition::exists(input, &risk::KUBELET_CONFIGS))
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
