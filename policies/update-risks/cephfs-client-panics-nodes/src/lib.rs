mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::Condition;

const CEPH_CLUSTERS: Need = Need::namespaced("ceph.rook.io/v1", "CephCluster", "cephclusters");
const METRIC: &str = "ceph_health_status";

const POLICY: Policy = Policy {
    id: "cephfs-client-panics-nodes",
    aliases: &["CephCapDropPanic", "COS-2781"],
    title: "A CephFS client defect panics nodes that mount Ceph volumes",
    severity: Severity::Critical,
    explanation: "The target's kernel can panic on nodes whose workloads mount Ceph volumes. Red Hat decides \
        by a Ceph health metric, which no object confirms. This policy clears a cluster that has no \
        CephCluster, so it misses volumes of an external Ceph that Rook does not manage.",
    remedy: "If workloads mount CephFS volumes, from any Ceph cluster, update to a release with the \
        corrected kernel.",
    references: &[("COS-2781", "https://issues.redhat.com/browse/COS-2781")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[CEPH_CLUSTERS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    Condition::exists(input, &CEPH_CLUSTERS)
        .and(Condition::from_metric("Ceph is in use", METRIC, METRIC))
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
