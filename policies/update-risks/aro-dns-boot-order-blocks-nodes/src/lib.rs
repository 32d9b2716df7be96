mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "aro-dns-boot-order-blocks-nodes",
    aliases: &["ARODNSWrongBootSequence"],
    title: "ARO clusters cut off from public registries cannot add nodes",
    severity: Severity::High,
    explanation: "After the update, an Azure Red Hat OpenShift cluster can neither add nor replace nodes if \
        it is disconnected, or routes 0.0.0.0/0 in a way that blocks the ARO registry and Quay. Every ARO \
        cluster is flagged, because its routes are kept in Azure.",
    remedy: "Check whether nodes can reach the ARO registry and Quay. If not, read the linked solution and \
        choose a target for which this risk is not raised.",
    references: &[("Red Hat solution 7074686", "https://access.redhat.com/solutions/7074686")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::ARO_OPERATOR],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::aro(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
