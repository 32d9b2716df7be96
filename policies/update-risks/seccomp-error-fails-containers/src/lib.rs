mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "seccomp-error-fails-containers",
    aliases: &["SeccompFilterErrno524", "COS-2437"],
    title: "A kernel defect makes container creation fail",
    severity: Severity::High,
    explanation: "On nodes with the target's kernel, pods may fail to start with CreateContainerError, \
        because a seccomp filter cannot be loaded (errno 524).",
    remedy: "Update to a release with the corrected kernel.",
    references: &[("COS-2437", "https://issues.redhat.com/browse/COS-2437")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
