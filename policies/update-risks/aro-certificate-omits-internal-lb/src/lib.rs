mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "aro-certificate-omits-internal-lb",
    aliases: &["AROMissingInternalLBSAN"],
    title: "New ARO machines fail because a certificate omits the internal load balancer",
    severity: Severity::High,
    explanation: "In the target, the certificate that the machine-config operator issues does not name the \
        internal load balancer of an Azure Red Hat OpenShift cluster. New machines cannot be brought up.",
    remedy: "Update ARO clusters to a release with the corrected certificate. If one has already updated, \
        start from the linked solution.",
    references: &[("Red Hat solution 7128495", "https://access.redhat.com/solutions/7128495")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::ARO_OPERATOR],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::aro(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
