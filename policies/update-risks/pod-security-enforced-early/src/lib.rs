mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "pod-security-enforced-early",
    aliases: &["StrictPodSecurityViolation", "AUTH-351"],
    title: "These 4.13 pre-releases reject workloads that break pod security standards",
    severity: Severity::High,
    explanation: "Early builds of 4.13 enforce pod security admission, which was relaxed again before the \
        release. Workloads that violate the standards cannot run on them.",
    remedy: "Bring the workloads into line with the standards, or update to a build that no longer enforces \
        them.",
    references: &[("AUTH-351", "https://issues.redhat.com/browse/AUTH-351")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
