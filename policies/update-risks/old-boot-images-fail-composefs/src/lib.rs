mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "old-boot-images-fail-composefs",
    aliases: &["OldBootImagesComposeFSvsGrubProbe", "COS-3357"],
    title: "Nodes from 4.1 or 4.2 boot images cannot update to 4.19",
    severity: Severity::High,
    explanation: "The operating system of 4.19 is incompatible with nodes first booted from a 4.1 or 4.2 \
        image, and the update fails on them. The rule flags every history that starts at 4.9 or earlier, \
        which is wider than the defect.",
    remedy: "If the cluster was installed at 4.2 or earlier, or you cannot tell, update to a release with \
        the fix.",
    references: &[("COS-3357", "https://issues.redhat.com/browse/COS-3357")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::installed_by(input, (4, 9)).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
