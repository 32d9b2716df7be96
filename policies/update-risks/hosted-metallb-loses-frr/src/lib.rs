mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "hosted-metallb-loses-frr",
    aliases: &["HCPMetallbCNOCannotDeployFRRK8S", "CNTRLPLANE-1109"],
    title: "MetalLB stops announcing Services on hosted clusters",
    severity: Severity::High,
    explanation: "On a hosted cluster, the target's network operator cannot deploy FRR-K8s, which MetalLB \
        depends on. Services are no longer advertised and may be unreachable from outside.",
    remedy: "Update hosted clusters that run MetalLB only to a release with the fix.",
    references: &[("CNTRLPLANE-1109", "https://issues.redhat.com/browse/CNTRLPLANE-1109")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::INSTALL, risk::INSTALL_MANIFESTS, risk::OPERATORS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::hosted(input)
        .and(risk::operator(input, "installs MetalLB", &["metallb-operator"]))
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
