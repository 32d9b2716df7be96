mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::Condition;

const PROFILES: Need =
    Need::cluster("performance.openshift.io/v2", "PerformanceProfile", "performanceprofiles");

const POLICY: Policy = Policy {
    id: "performance-profile-cpu-quota",
    aliases: &["PerformanceProfilesCPUQuota", "OCPNODE-1705"],
    title: "Pods get wrong CPU quotas under a PerformanceProfile",
    severity: Severity::High,
    explanation: "On a cluster that uses PerformanceProfiles, the target handles CPU quotas wrongly, and \
        pods may not run as they should.",
    remedy: "Update clusters with a PerformanceProfile to a release with the fix.",
    references: &[("OCPNODE-1705", "https://issues.redhat.com/browse/OCPNODE-1705")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[PROFILES],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    Condition::exists(input, &PROFILES).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
