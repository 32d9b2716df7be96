mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "superseded-duplicate-release",
    aliases: &["DuplicateRelease"],
    title: "The target was replaced by an identical release",
    severity: Severity::Info,
    explanation: "4.11.23 was published again as 4.11.24, which differs only in its link to the errata. This \
        is no defect.",
    remedy: "Update to 4.11.24 or later instead.",
    references: &[("RHSA-2023:0069", "https://access.redhat.com/errata/RHSA-2023:0069")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
