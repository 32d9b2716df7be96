mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "cephfs-parallel-fsync-panic",
    aliases: &["CephParallelFsync", "BZ-2076312"],
    title: "Parallel fsync calls on a CephFS file panic the kernel",
    severity: Severity::High,
    explanation: "The target brings a regression in the kernel's CephFS driver. A node can panic when \
        workloads call fsync on the same file at the same time.",
    remedy: "If workloads use CephFS, weigh the target's other fixes against that panic, or choose a target \
        for which this risk is not raised.",
    references: &[("Red Hat bug 2076312", "https://bugzilla.redhat.com/show_bug.cgi?id=2076312#c9")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
