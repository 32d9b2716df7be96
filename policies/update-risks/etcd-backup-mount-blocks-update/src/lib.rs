mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "etcd-backup-mount-blocks-update",
    aliases: &["EtcdBackupMountPointStuck", "ETCD-511"],
    title: "A stuck etcd backup mount blocks the update",
    severity: Severity::Medium,
    explanation: "The mount point of the etcd backup that precedes the update sometimes cannot be removed. \
        The EtcdRecentBackup precondition then fails, and the update does not start.",
    remedy: "Choose a target with the fix to the backup step.",
    references: &[("ETCD-511", "https://issues.redhat.com/browse/ETCD-511")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
