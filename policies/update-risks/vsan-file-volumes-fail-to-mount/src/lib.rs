mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "vsan-file-volumes-fail-to-mount",
    aliases: &["VSphereStorageMountIssues", "STOR-2486"],
    title: "vSAN file volumes and some NFS exports no longer mount",
    severity: Severity::High,
    explanation: "Nodes on the target cannot mount shared vSAN file volumes, nor exports of NFS servers that \
        do not answer with NFS4ERR_ATTRNOTSUPP. Platform None is flagged too, since such a cluster may run \
        on vSphere.",
    remedy: "If workloads use vSAN file volumes or NFS, update to a release with the fix.",
    references: &[("STOR-2486", "https://issues.redhat.com/browse/STOR-2486")],
    platforms: &["VSphere", "None"],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
