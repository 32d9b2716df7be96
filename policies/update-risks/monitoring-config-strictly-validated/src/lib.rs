mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "monitoring-config-strictly-validated",
    aliases: &["CMOSuddenStrictConfigValidation", "OCPBUGS-42671"],
    title: "Mistakes in the monitoring configuration now degrade the operator",
    severity: Severity::Medium,
    explanation: "The target's cluster monitoring operator rejects invalid settings in its ConfigMaps that \
        earlier releases ignored. It can turn Degraded and unavailable in the middle of the update.",
    remedy: "Review the monitoring ConfigMaps before updating. If the operator degrades, its message in `oc \
        get clusteroperator monitoring` names the setting to correct.",
    references: &[("OCPBUGS-42671", "https://issues.redhat.com/browse/OCPBUGS-42671")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge_lasting(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
