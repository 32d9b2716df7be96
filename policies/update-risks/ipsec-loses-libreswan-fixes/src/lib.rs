mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "ipsec-loses-libreswan-fixes",
    aliases: &["OVNlibreswan", "SDN-5477"],
    title: "IPsec clusters lose security fixes in libreswan",
    severity: Severity::Medium,
    explanation: "The libreswan that the target uses for OVN-Kubernetes IPsec lacks some security fixes that \
        earlier releases had.",
    remedy: "Skip this release on IPsec clusters, and update to one that restores the fixes.",
    references: &[("SDN-5477", "https://issues.redhat.com/browse/SDN-5477")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::IPSEC_CONFIG],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::ipsec(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
