mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const ON_PREMISES: &[&str] = &["BareMetal", "Nutanix", "OpenStack", "oVirt", "VSphere"];

const POLICY: Policy = Policy {
    id: "slow-image-pull-fails-node-update",
    aliases: &["PodmanTermStorageCorruption", "OCPBUGS-631"],
    title: "On-premises nodes fail to update when an image pull is slow",
    severity: Severity::High,
    explanation: "On bare metal, Nutanix, OpenStack, oVirt and vSphere, a node may fail to update if \
        pulling the machine-config daemon's image takes longer than 20 seconds. Red Hat names no other \
        platform, but the rule flags all.",
    remedy: "On these platforms, skip this release unless you are sure that nodes pull images quickly.",
    references: &[("OCPBUGS-631", "https://issues.redhat.com/browse/OCPBUGS-631")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always()
        .narrowed_by(input, |input| risk::platform(input, ON_PREMISES))
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
