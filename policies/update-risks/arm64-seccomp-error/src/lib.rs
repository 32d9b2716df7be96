mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const ARCHITECTURE: &str = "status.nodeInfo.architecture";
const NODES: Need = kinds::NODE.fields(&[ARCHITECTURE]);

const POLICY: Policy = Policy {
    id: "arm64-seccomp-error",
    aliases: &["ARM64SecCompError524", "RUN-1668"],
    title: "Container creation fails with a seccomp error on arm64",
    severity: Severity::High,
    explanation: "On arm64 nodes running the target, creating a container can fail with seccomp error 524. \
        Other architectures are not concerned, but the rule flags all.",
    remedy: "If the cluster has arm64 nodes, update to a release with the fix.",
    references: &[("RUN-1668", "https://issues.redhat.com/browse/RUN-1668")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[NODES],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().narrowed_by(input, has_arm64_nodes).judge(input, edges::FIXED_IN)
}

fn has_arm64_nodes(input: &Input) -> Condition {
    Condition::any_field(input, &NODES, "is an arm64 machine", ARCHITECTURE, |name| name.is("arm64"))
}

export_policy!(POLICY, check);
