mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "volumes-bound-to-vanishing-disk-link",
    aliases: &["PersistentVolumeDiskIDSymlinks", "COS-2349"],
    title: "New PersistentVolumes are bound to a disk link that later vanishes",
    severity: Severity::High,
    explanation: "PersistentVolumes created under the target can refer to a wrong symbolic link for their \
        disk. That link is gone from 4.13.4 on, so the volumes fail after a later update.",
    remedy: "Update straight to a release with the correct disk links, so that no volume is created with a \
        wrong one.",
    references: &[("COS-2349", "https://issues.redhat.com/browse/COS-2349")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
