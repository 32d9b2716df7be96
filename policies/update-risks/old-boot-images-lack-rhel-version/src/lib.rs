mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "old-boot-images-lack-rhel-version",
    aliases: &["OldBootImagesMissingOSReleaseRHELVersion", "MCO-1212"],
    title: "Machines from 4.1 or 4.2 boot images cannot join a 4.16 cluster",
    severity: Severity::High,
    explanation: "A machine created from a 4.1 or 4.2 boot image never becomes a node under the target. The \
        rule flags every history that starts at 4.9 or earlier, which is wider than the defect.",
    remedy: "Make sure that new machines use boot images of 4.3 or later, or update to a release with the \
        fix.",
    references: &[("MCO-1212", "https://issues.redhat.com/browse/MCO-1212")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::installed_by(input, (4, 9)).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
