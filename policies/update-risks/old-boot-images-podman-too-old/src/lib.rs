mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "old-boot-images-podman-too-old",
    aliases: &["OldBootImagesPodmanMissingAuthFlag", "MCO-540"],
    title: "Nodes from 4.1 boot images have a podman too old for 4.12",
    severity: Severity::High,
    explanation: "4.12 updates a node's operating system with podman's `--authfile` option, which does not \
        work on nodes installed from a 4.1 image. Clusters installed at 4.2 or later are not concerned, but \
        the rule flags all.",
    remedy: "If the cluster was installed at 4.1, update to a release with the fix.",
    references: &[("MCO-540", "https://issues.redhat.com/browse/MCO-540")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().narrowed_by(input, |input| risk::installed_by(input, (4, 1))).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
