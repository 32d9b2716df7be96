mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "cvo-refuses-target",
    aliases: &["ClusterVersionPreconditionCheck", "BZ-2072389"],
    title: "The cluster-version operator of 4.10.14 refuses the target",
    severity: Severity::Medium,
    explanation: "A defect in the precondition checks of 4.10.14 keeps it from accepting the new release, so \
        the update never begins.",
    remedy: "Update to 4.10.15 or later first, and from there to 4.11.",
    references: &[("Red Hat bug 2072389", "https://bugzilla.redhat.com/show_bug.cgi?id=2072389#c11")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
