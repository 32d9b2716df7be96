mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "withdrawn-kernel-regression",
    aliases: &["RHEL96Kernel331Panic", "COS-3503"],
    title: "The target was withheld because of a kernel regression",
    severity: Severity::High,
    explanation: "A regression was found in kernel 5.14.0-570.33.1.el9_6 after the target had been built. \
        Red Hat never promoted the release beyond the candidate channels.",
    remedy: "Do not use this release; update to a later one with another kernel.",
    references: &[("COS-3503", "https://issues.redhat.com/browse/COS-3503")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
