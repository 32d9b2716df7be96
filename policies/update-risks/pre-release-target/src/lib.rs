mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "pre-release-target",
    aliases: &["PreRelease", "OTA-1599"],
    title: "The target is a pre-release build",
    severity: Severity::Low,
    explanation: "Engineering candidates and release candidates are built for testing ahead of a release. \
        This is no defect: Red Hat marks them so that nobody updates to one by accident.",
    remedy: "Choose a generally available release. Before moving to a new minor, update to the latest patch \
        of the current one.",
    references: &[("OTA-1599", "https://issues.redhat.com/browse/OTA-1599")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
