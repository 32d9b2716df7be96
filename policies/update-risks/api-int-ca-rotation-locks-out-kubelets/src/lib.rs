mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "api-int-ca-rotation-locks-out-kubelets",
    aliases: &["EarlyAPICertRotation", "API-1687"],
    title: "A faulty certificate rotation cuts kubelets off from the API",
    severity: Severity::Critical,
    explanation: "On a cluster installed at 4.7 or earlier, the target starts to replace the certificate \
        authority of the internal API address, and defects in that rollout can leave kubelets unable to \
        reach the API. The rule flags every history that starts at 4.9 or earlier.",
    remedy: "If the cluster was installed at 4.7 or earlier, or you cannot tell, update to a release with \
        the fix.",
    references: &[("API-1687", "https://issues.redhat.com/browse/API-1687")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::installed_by(input, (4, 9)).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
