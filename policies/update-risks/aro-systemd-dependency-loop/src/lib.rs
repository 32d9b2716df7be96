mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "aro-systemd-dependency-loop",
    aliases: &["AROSystemDLooping"],
    title: "A systemd dependency loop keeps nodes of older ARO clusters down",
    severity: Severity::Critical,
    explanation: "On an Azure Red Hat OpenShift cluster created at 4.12 or earlier, the target's units form \
        a loop. systemd breaks it by dropping some of them, and the kubelet and CRI-O never start.",
    remedy: "Skip this release on such an ARO cluster. If nodes are already down, start from the linked \
        solution.",
    references: &[("Red Hat solution 7082093", "https://access.redhat.com/solutions/7082093")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::ARO_OPERATOR],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::aro(input).and(risk::installed_by(input, (4, 12))).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
