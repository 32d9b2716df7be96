mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "hosted-aws-load-balancer-disruption",
    aliases: &["HCPServiceHealthCheckDisruption", "CNTRLPLANE-1110"],
    title: "LoadBalancer Services drop traffic while a hosted AWS node pool updates",
    severity: Severity::Medium,
    explanation: "The health checks of these load balancers do not follow the readiness of nodes. While a \
        node pool of a hosted cluster on AWS is replaced, its LoadBalancer Services can be unavailable for a \
        time.",
    remedy: "Update to a release with corrected health checks, or plan for interruptions whenever a node \
        pool rolls.",
    references: &[("CNTRLPLANE-1110", "https://issues.redhat.com/browse/CNTRLPLANE-1110")],
    platforms: &["AWS"],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::INSTALL, risk::INSTALL_MANIFESTS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::hosted(input).and(risk::platform(input, POLICY.platforms)).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
