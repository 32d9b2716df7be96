mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const NETWORK_POLICIES: Need = Need::namespaced("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies");
const STRATEGY: &str = "status.endpointPublishingStrategy.type";
const INGRESS: Need = Need::namespaced("operator.openshift.io/v1", "IngressController", "ingresscontrollers")
    .namespace("openshift-ingress-operator")
    .fields(&[STRATEGY]);

const POLICY: Policy = Policy {
    id: "network-policies-block-host-routers",
    aliases: &["NetPolicyTimeoutsHostNetworkedPodTraffic", "SDN-4481"],
    title: "NetworkPolicies start to block routers on the host network",
    severity: Severity::High,
    explanation: "Where an IngressController publishes through HostNetwork, some NetworkPolicies that let \
        its traffic into a namespace no longer do after the update. On the platforms concerned, every \
        cluster that has a NetworkPolicy is flagged.",
    remedy: "If routers use the host network and NetworkPolicies guard the namespaces behind them, update to \
        a release with the fix.",
    references: &[("SDN-4481", "https://issues.redhat.com/browse/SDN-4481")],
    platforms: &[
        "None",
        "BareMetal",
        "VSphere",
        "OpenStack",
        "Nutanix",
        "Libvirt",
        "KubeVirt",
        "EquinixMetal",
        "External",
    ],
    updates: Updates::Edges(edges::EDGES),
    objects: &[NETWORK_POLICIES, INGRESS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms)
        .and(Condition::exists(input, &NETWORK_POLICIES))
        .narrowed_by(input, routes_on_host_network)
        .judge(input, edges::FIXED_IN)
}

fn routes_on_host_network(input: &Input) -> Condition {
    Condition::any_field(input, &INGRESS, "uses the host network", STRATEGY, |name| name.is("HostNetwork"))
}

export_policy!(POLICY, check);
