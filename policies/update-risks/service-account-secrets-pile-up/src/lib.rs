mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "service-account-secrets-pile-up",
    aliases: &["ServiceAccountContentionSecretCreation", "API-1819"],
    title: "Secrets pile up when a controller strips ServiceAccount annotations",
    severity: Severity::High,
    explanation: "In the target, removing an annotation from a ServiceAccount can cause a new Secret to be \
        created. A controller that keeps removing it makes Secrets grow without limit, until etcd and the \
        API server suffer.",
    remedy: "If any controller enforces the annotations of ServiceAccounts, update to a release with the \
        fix.",
    references: &[("API-1819", "https://issues.redhat.com/browse/API-1819")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
