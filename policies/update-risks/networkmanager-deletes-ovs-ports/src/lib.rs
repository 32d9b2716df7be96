mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const ENACTMENTS: Need = Need::cluster(
    "nmstate.io/v1beta1",
    "NodeNetworkConfigurationEnactment",
    "nodenetworkconfigurationenactments",
)
.fields(&["status.features"]);

const POLICY: Policy = Policy {
    id: "networkmanager-deletes-ovs-ports",
    aliases: &["NetworkManagerOVNBridgeMapping", "CORENET-6483"],
    title: "NetworkManager deletes OVS ports during the OS update",
    severity: Severity::Critical,
    explanation: "While RHCOS updates, NetworkManager can remove a node's Open vSwitch ports. The node drops \
        off the network and the rollout stops. On-premises clusters are flagged when they use OVN bridge \
        mappings or OpenShift Virtualization.",
    remedy: "Choose a target with the NetworkManager fix, since a node that has lost its ports cannot be \
        reached through Kubernetes.",
    references: &[("CORENET-6483", "https://issues.redhat.com/browse/CORENET-6483")],
    platforms: &["None", "BareMetal", "OpenStack", "VSphere"],
    updates: Updates::Edges(edges::EDGES),
    objects: &[ENACTMENTS, risk::OPERATORS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms)
        .and(has_bridge_mappings(input).or(runs_virtualization(input)))
        .judge(input, edges::FIXED_IN)
}

fn has_bridge_mappings(input: &Input) -> Condition {
    Condition::any(input, &ENACTMENTS, "applies OVN bridge mappings", |enactment| {
        enactment.get("status.features").items().find(|feature| feature.is("ovn.bridge-mappings"))
    })
}

fn runs_virtualization(input: &Input) -> Condition {
    risk::operator(input, "installs OpenShift Virtualization", &["kubevirt-hyperconverged-operator"])
}

export_policy!(POLICY, check);
