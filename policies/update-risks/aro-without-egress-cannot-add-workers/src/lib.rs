mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "aro-without-egress-cannot-add-workers",
    aliases: &["ARO420UDRWorkerNodesFail"],
    title: "ARO clusters without direct egress cannot add nodes on 4.20",
    severity: Severity::High,
    explanation: "After the update, an Azure Red Hat OpenShift cluster that is disconnected, or that has a \
        user-defined route for 0.0.0.0/0, can neither add nor replace nodes. Every ARO cluster is flagged, \
        because its routes are kept in Azure.",
    remedy: "Check the cluster's route table in Azure. If egress is cut off or redirected, update to a \
        release with the fix, and read the linked solution first.",
    references: &[("Red Hat solution 7133826", "https://access.redhat.com/solutions/7133826")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::ARO_OPERATOR],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::aro(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
