mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "platform-scc-edits-overwritten",
    aliases: &["ReconciledPlatformSCC"],
    title: "Changes to the built-in SecurityContextConstraints are lost without warning",
    severity: Severity::High,
    explanation: "4.14 resets the platform's own SecurityContextConstraints, so workloads that rely on local \
        changes to them lose those rights. The source release does not yet warn about this or hold the \
        update back.",
    remedy: "Update to a more recent 4.13 release first, which checks for such changes before it allows \
        4.14.",
    references: &[("Red Hat solution 7033949", "https://access.redhat.com/solutions/7033949")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge_lasting(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
