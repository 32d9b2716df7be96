mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "olm-operators-reported-failed",
    aliases: &["OLMOperatorsInFailedState", "OPRUN-3267"],
    title: "Installed operators show as failed and cannot be updated",
    severity: Severity::Medium,
    explanation: "After the update, operators managed by the Operator Lifecycle Manager may be reported as \
        failed when they are not, and cannot be updated. The built-in package server counts as such an \
        operator, so nearly every cluster is flagged.",
    remedy: "Update to a release with the Operator Lifecycle Manager fix.",
    references: &[("OPRUN-3267", "https://issues.redhat.com/browse/OPRUN-3267")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::OPERATORS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::operator_where(input, "installs an operator", |_| true).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
