mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "kernel-high-load-io-wait",
    aliases: &["RHELKernelHighLoadIOWait", "COS-2705"],
    title: "The new kernel drives up load and I/O wait",
    severity: Severity::High,
    explanation: "Nodes that boot the target's kernel, 4.18.0-372.88.1.el8_6 or a successor, can show a high \
        load average and long I/O waits. Pods then fail to start or stop, probes fail, and processes hang.",
    remedy: "Update to a release with the corrected kernel.",
    references: &[("COS-2705", "https://issues.redhat.com/browse/COS-2705")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
