mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "ovn-crashes-after-dual-stack-conversion",
    aliases: &["OVNCrashOnMigratedDualStack", "SDN-4013"],
    title: "OVN-Kubernetes crashes on clusters that were converted to dual-stack",
    severity: Severity::Critical,
    explanation: "The target's OVN-Kubernetes goes into a crash loop on a cluster that was installed with \
        one address family and gained the second later.",
    remedy: "If the cluster was ever converted to dual-stack, update to a release with the fix.",
    references: &[("SDN-4013", "https://issues.redhat.com/browse/SDN-4013")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::POD_NETWORK],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always()
        .narrowed_by(input, |input| risk::dual_stack(input).and(risk::ovn_network_type(input)))
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
