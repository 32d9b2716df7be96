mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "flow-control-objects-not-migrated",
    aliases: &["FlowControlV1Beta3Migration", "API-1813"],
    title: "Unmigrated flow-control objects wedge the update to 4.16",
    severity: Severity::High,
    explanation: "A cluster installed at 4.8 or earlier may still store `flowcontrol.apiserver.k8s.io` \
        objects in an old version, and its update then gets stuck. The rule flags every history that starts \
        at 4.9 or earlier.",
    remedy: "Update to 4.15.17 or a later 4.15 release first, and make sure that the storage version of the \
        flow-control objects has been migrated.",
    references: &[("API-1813", "https://issues.redhat.com/browse/API-1813")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::installed_by(input, (4, 9)).judge_lasting(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
