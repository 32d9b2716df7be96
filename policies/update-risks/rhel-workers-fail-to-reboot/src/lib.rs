mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "rhel-workers-fail-to-reboot",
    aliases: &["RHELFailedRebootMissingService", "MCO-1702"],
    title: "RHEL workers do not reboot during their update",
    severity: Severity::High,
    explanation: "Updating a node under the target relies on a service that package-based RHEL workers do \
        not have. They fail to reboot, and their update does not finish.",
    remedy: "Update clusters with RHEL workers to a release with the machine-config fix.",
    references: &[("MCO-1702", "https://issues.redhat.com/browse/MCO-1702")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::NODE_SYSTEMS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::rhel_nodes(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
