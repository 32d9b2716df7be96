mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "crio-fails-compressed-layers",
    aliases: &["CRIOLayerCompressionPulls", "OCPNODE-3074"],
    title: "CRI-O cannot pull some images because of their layer compression",
    severity: Severity::Medium,
    explanation: "The target's CRI-O fails to pull images whose layers are compressed in certain ways. \
        Nothing in the cluster's objects shows which images those are.",
    remedy: "Update to a release with the corrected CRI-O.",
    references: &[("OCPNODE-3074", "https://issues.redhat.com/browse/OCPNODE-3074")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
