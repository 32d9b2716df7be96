mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "multus-rejects-bracketed-kubeconfig",
    aliases: &["MultusUpgradeBlocked", "OCPBUGS-85381"],
    title: "Multus deadlocks the update from 4.13 to 4.14",
    severity: Severity::Critical,
    explanation: "During this update Multus refuses its kubeconfig because it contains brackets, and the \
        update cannot go on.",
    remedy: "When leaving 4.13, choose a 4.14 release for which this risk is not raised.",
    references: &[("OCPBUGS-85381", "https://redhat.atlassian.net/browse/OCPBUGS-85381")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
