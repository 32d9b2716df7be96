mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "third-party-module-reboot-loop",
    aliases: &["ContinuousNodeRebootingDueToKernelPanic", "COS-3700"],
    title: "Third-party kernel modules send nodes into a reboot loop",
    severity: Severity::Critical,
    explanation: "The target's kernel can panic when a third-party module is loaded. Since the module is \
        loaded again at each start, the node keeps rebooting.",
    remedy: "If any node loads kernel modules from another vendor, update to a release with the corrected \
        kernel.",
    references: &[("COS-3700", "https://issues.redhat.com/browse/COS-3700")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
