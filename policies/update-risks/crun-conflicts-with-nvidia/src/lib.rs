mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "crun-conflicts-with-nvidia",
    aliases: &["CrunConflictsWithNVIDIA", "RUN-3446"],
    title: "crun breaks workloads of the NVIDIA GPU Operator",
    severity: Severity::High,
    explanation: "The crun 1.23 build in the target and the NVIDIA GPU Operator get in each other's way in \
        their use of eBPF, and GPU workloads fail.",
    remedy: "Update clusters with NVIDIA GPUs to a release with the corrected crun.",
    references: &[("RUN-3446", "https://issues.redhat.com/browse/RUN-3446")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::OPERATORS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::operator(input, "installs the NVIDIA GPU Operator", &["gpu-operator-certified"])
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
