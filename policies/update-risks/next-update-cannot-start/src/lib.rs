mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "next-update-cannot-start",
    aliases: &["ReleaseDataWithHyphenPrefix"],
    title: "Some clusters cannot start any update after the target",
    severity: Severity::High,
    explanation: "Depending on its history, a cluster that runs the target may be unable to begin an update \
        to any later release.",
    remedy: "Avoid this release. If you must use it, follow the steps in the linked solution.",
    references: &[("Red Hat solution 6965075", "https://access.redhat.com/solutions/6965075")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
