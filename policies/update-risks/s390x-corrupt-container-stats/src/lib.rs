mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::Condition;

const ARCHITECTURE: &str = "metadata.labels[kubernetes.io/arch]";
const NODES: Need = kinds::NODE.fields(&[ARCHITECTURE]);

const POLICY: Policy = Policy {
    id: "s390x-corrupt-container-stats",
    aliases: &["S390xContainerDataFailure", "OCPNODE-4579"],
    title: "IBM Z nodes report corrupt container statistics",
    severity: Severity::High,
    explanation: "On s390x nodes the target produces malformed data about containers. Pod autoscaling, \
        eviction and metrics collection depend on that data and stop working, and dashboards show the gap.",
    remedy: "Keep clusters with s390x nodes off this release, and update to one with the fix.",
    references: &[("OCPNODE-4579", "https://redhat.atlassian.net/browse/OCPNODE-4579")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[NODES],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    Condition::any_field(input, &NODES, "is an IBM Z machine", ARCHITECTURE, |label| label.is("s390x"))
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
