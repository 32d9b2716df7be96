mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "ipsec-nodes-lose-connectivity",
    aliases: &["OVNIPsecConnectivity", "SDN-5422"],
    title: "Pods on some nodes of an IPsec cluster cannot reach each other",
    severity: Severity::Critical,
    explanation: "After the update, an OVN-Kubernetes cluster with IPsec can lose pod traffic between some \
        of its nodes. That can impair the cluster as a whole and cause an outage.",
    remedy: "Update IPsec clusters only to a release with the fix.",
    references: &[("SDN-5422", "https://issues.redhat.com/browse/SDN-5422")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::IPSEC_CONFIG],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    // Red Hat's rule also asks for OVN-Kubernetes, which this implies.
    risk::ipsec(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
