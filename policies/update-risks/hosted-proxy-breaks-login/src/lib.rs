mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "hosted-proxy-breaks-login",
    aliases: &["HyperShiftProxyScheme", "CNTRLPLANE-1407"],
    title: "Logins fail on hosted clusters that need a proxy",
    severity: Severity::High,
    explanation: "A hosted cluster that reaches its identity provider, or runs its ingress canary probes, \
        through a proxy may stop accepting logins after the update. Red Hat's rule flags every hosted \
        cluster, with or without a proxy.",
    remedy: "If the HostedCluster configures a proxy, update to a release with the fix.",
    references: &[("CNTRLPLANE-1407", "https://issues.redhat.com/browse/CNTRLPLANE-1407")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::INSTALL, risk::INSTALL_MANIFESTS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::hosted(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
