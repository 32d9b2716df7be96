mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "target-undoes-recent-fixes",
    aliases: &["PatchesOlderRelease"],
    title: "The target was built on an older patch and undoes recent fixes",
    severity: Severity::Medium,
    explanation: "The target exists only to mend a problem with installation, which running clusters do not \
        have. It lacks the fixes of the patches just before it, so their bugs would return.",
    remedy: "Skip this release and update to a later patch.",
    references: &[("Red Hat solution 7007136", "https://access.redhat.com/solutions/7007136")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
