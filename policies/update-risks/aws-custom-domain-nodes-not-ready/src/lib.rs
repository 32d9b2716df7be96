mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "aws-custom-domain-nodes-not-ready",
    aliases: &["AWSCustomDomainNodesNotReady", "MCO-1031"],
    title: "AWS nodes with a custom domain name turn NotReady",
    severity: Severity::Critical,
    explanation: "Nodes on AWS whose host names use a custom DNS domain become NotReady under the target. \
        Red Hat's rule flags every AWS cluster.",
    remedy: "If the nodes' names use a custom domain, update to 4.14.16 or a later 4.14 release, and go on \
        to 4.15 only from there.",
    references: &[("MCO-1031", "https://issues.redhat.com/browse/MCO-1031")],
    platforms: &["AWS"],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
