mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const LABELS: &str = "metadata.annotations[capacity.cluster-autoscaler.kubernetes.io/labels]";
const MACHINE_SETS: Need = kinds::MACHINE_SET.fields(&[LABELS]);

const POLICY: Policy = Policy {
    id: "machineset-labels-annotation-degrades-mco",
    aliases: &["InvalidArchitectureValueOfMachinesetsAnnotation", "MCO-1834"],
    title: "A MachineSet annotation with several labels halts the update",
    severity: Severity::High,
    explanation: "On AWS and GCP, the machine-config operator degrades and blocks the update when the \
        MachineSet annotation `capacity.cluster-autoscaler.kubernetes.io/labels` holds more than one label. \
        Red Hat's published rule can never match, so the cluster itself will not warn. This policy follows \
        its evident intent and flags both platforms.",
    remedy: "Look at that annotation on each MachineSet. If one lists several labels, update to a release \
        with the fix.",
    references: &[("MCO-1834", "https://issues.redhat.com/browse/MCO-1834")],
    platforms: &["AWS", "GCP"],
    updates: Updates::Edges(edges::EDGES),
    objects: &[MACHINE_SETS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms)
        .narrowed_by(input, lists_several_labels)
        .judge(input, edges::FIXED_IN)
}

fn lists_several_labels(input: &Input) -> Condition {
    Condition::any_field(input, &MACHINE_SETS, "lists several labels for the autoscaler", LABELS, |labels| {
        labels.text().contains(',')
    })
}

export_policy!(POLICY, check);
