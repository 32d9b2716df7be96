mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "hosted-cluster-stuck-progressing",
    aliases: &["HostedClusterIsProgressingStuckCondition", "CNTRLPLANE-256"],
    title: "A finished hosted cluster keeps reporting that it is progressing",
    severity: Severity::Medium,
    explanation: "The HostedCluster's condition goes on saying that it is deploying, upgrading or \
        reconfiguring although the work is done. The rollout never counts as complete.",
    remedy: "Update hosted clusters to a release with the fix, above all where automation waits for that \
        condition.",
    references: &[("CNTRLPLANE-256", "https://issues.redhat.com/browse/CNTRLPLANE-256")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::INSTALL, risk::INSTALL_MANIFESTS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::hosted(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
