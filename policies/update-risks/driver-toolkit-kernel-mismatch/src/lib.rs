mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const DRIVER_BUILDERS: &[&str] = &[
    "kernel-module-management",
    "kernel-module-management-hub",
    "nvidia-gpu-addon-operator",
    "amd-gpu-operator",
    "operator-for-ai-chips-on-aws",
    "gpu-operator-certified",
    "habana-ai-operator",
    "intel-device-plugins-operator",
];

const POLICY: Policy = Policy {
    id: "driver-toolkit-kernel-mismatch",
    aliases: &["DTK_4_16_58_KernelMismatch", "OCPBUGS-78529"],
    title: "The Driver Toolkit's kernel differs from that of the nodes",
    severity: Severity::High,
    explanation: "In the target, the Driver Toolkit image was made for another kernel than the one in RHCOS. \
        Operators that use it to build kernel modules, such as those for GPUs and other accelerators, \
        fail.",
    remedy: "Skip this release if an operator builds drivers in the cluster, and update to one whose kernels \
        match.",
    references: &[("OCPBUGS-78529", "https://redhat.atlassian.net/browse/OCPBUGS-78529")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::OPERATORS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::operator(input, "installs an operator that uses the Driver Toolkit", DRIVER_BUILDERS)
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
