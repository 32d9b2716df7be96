mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "azure-non-zonal-scaling-fails",
    aliases: &["NonZonalAzureMachineSetScaling", "OCPCLOUD-2975"],
    title: "Existing MachineSets cannot scale in Azure regions without zones",
    severity: Severity::High,
    explanation: "In a region that has no availability zones, MachineSets created under an earlier release \
        can no longer add machines. Red Hat's rule flags every Azure cluster, whatever its region.",
    remedy: "If the cluster's region has no availability zones, update to a release with the fix.",
    references: &[("OCPCLOUD-2975", "https://issues.redhat.com/browse/OCPCLOUD-2975")],
    platforms: &["Azure"],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
