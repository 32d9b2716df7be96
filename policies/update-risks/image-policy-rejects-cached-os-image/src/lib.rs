mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "image-policy-rejects-cached-os-image",
    aliases: &["OSUpdateFailureDueToImagePullPolicy", "MCO-1896"],
    title: "A strict image policy fails a node's OS update",
    severity: Severity::High,
    explanation: "When the OS image is already on a node's disk, a restrictive image policy can reject it, \
        and the node does not update. Every standalone cluster is flagged, whatever its policy.",
    remedy: "If the cluster restricts which images nodes may use, update to a release with the \
        machine-config fix.",
    references: &[("MCO-1896", "https://issues.redhat.com/browse/MCO-1896")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::INSTALL, risk::INSTALL_MANIFESTS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::hosted(input).negated().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
