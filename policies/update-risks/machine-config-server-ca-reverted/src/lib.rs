mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "machine-config-server-ca-reverted",
    aliases: &["MachineConfigServerCARotation", "MCO-1481"],
    title: "Clusters that ran 4.18.0-ec.4 need a manual repair to add machines",
    severity: Severity::Medium,
    explanation: "That build changed how the certificate authority of the machine-config server is managed, \
        and the change was withdrawn in the next. A cluster that updates from it cannot add machines until \
        it is repaired by hand.",
    remedy: "Plan a manual repair before you next add machines; start from the linked ticket.",
    references: &[("MCO-1481", "https://issues.redhat.com/browse/MCO-1481")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge_lasting(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
