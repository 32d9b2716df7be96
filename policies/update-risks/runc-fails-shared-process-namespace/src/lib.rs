mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const SHARES: &str = "spec.shareProcessNamespace";
const PODS: Need = kinds::POD.fields(&[SHARES]);

const POLICY: Policy = Policy {
    id: "runc-fails-shared-process-namespace",
    aliases: &["RuncShareProcessNamespace", "RUN-3748"],
    title: "runc cannot start some pods that share a process namespace",
    severity: Severity::High,
    explanation: "The runc 1.2 build in the target fails to launch containers in some pods that set \
        `shareProcessNamespace: true`.",
    remedy: "If any workload shares its process namespace, update to a release with the corrected runc.",
    references: &[("RUN-3748", "https://issues.redhat.com/browse/RUN-3748")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[PODS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().narrowed_by(input, shares_processes).judge(input, edges::FIXED_IN)
}

fn shares_processes(input: &Input) -> Condition {
    Condition::any_field(input, &PODS, "shares its process namespace", SHARES, |flag| flag.is_true())
}

export_policy!(POLICY, check);
