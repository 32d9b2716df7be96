mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "etcd-revives-removed-members",
    aliases: &["EtcdStorageVersion3Migration", "CNTRLPLANE-3074"],
    title: "etcd 3.6 tries to contact members that were removed long ago",
    severity: Severity::High,
    explanation: "A cluster that goes from etcd 3.5.25 or older straight to 3.6 misses the patch release \
        that prepares its membership data. etcd 3.6 can then find former members in the old v2 store and try \
        to reach them.",
    remedy: "Update to 4.20.15 or a later 4.20 release first, whichever 4.21 release you are heading for.",
    references: &[("CNTRLPLANE-3074", "https://redhat.atlassian.net/browse/CNTRLPLANE-3074")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge_lasting(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
