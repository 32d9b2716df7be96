mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const POLICY: Policy = Policy {
    id: "old-sriov-operator-cannot-configure-vfs",
    aliases: &["SRIOVFailedToConfigureVF", "NHE-1171"],
    title: "Older SR-IOV operators cannot configure virtual functions on the new kernel",
    severity: Severity::High,
    explanation: "Kernel data structures changed in 4.14.34, 4.15.25 and 4.16.7, and SR-IOV operator builds \
        from before 26 August 2024 do not work with them. The change stays in all later releases, although \
        Red Hat no longer flags those.",
    remedy: "Update the SR-IOV operator to a build stamped 20240826 or later before you update the cluster, \
        whichever target you choose.",
    references: &[("NHE-1171", "https://issues.redhat.com/browse/NHE-1171")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::OPERATORS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::operator(input, "installs the SR-IOV operator", &["sriov-network-operator"])
        .narrowed_by(input, is_older_build)
        .judge_lasting(input, edges::FIXED_IN)
}

fn is_older_build(input: &Input) -> Condition {
    risk::operator_where(input, "is an SR-IOV build from before 20240826", |name| {
        risk::build_stamp(name, "sriov-network-operator").is_some_and(|stamp| stamp < "20240826")
    })
}

export_policy!(POLICY, check);
