mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "old-cluster-csrs-not-approved",
    aliases: &["CSRNotApprovedBadCerts", "MCO-1091"],
    title: "Certificate requests of older clusters are no longer approved",
    severity: Severity::High,
    explanation: "The client certificates made by installers up to 4.13 lack groups that the target expects. \
        Certificate signing requests may then wait without being approved automatically.",
    remedy: "Skip this build if the cluster was installed at 4.13 or earlier, and update to one with the \
        fix.",
    references: &[("MCO-1091", "https://issues.redhat.com/browse/MCO-1091")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::installed_by(input, (4, 13)).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
