mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "vsphere-nodes-lose-names",
    aliases: &["VSphereNodeNameChanges", "BZ-1942207"],
    title: "vSphere nodes can lose their names",
    severity: Severity::Critical,
    explanation: "With the vSphere cloud provider, nodes may lose their names under the target, which \
        unsettles both the control plane and workloads. Red Hat's rule flags platform None too.",
    remedy: "If the cluster uses the vSphere cloud provider, skip this release and choose a later one.",
    references: &[("Red Hat bug 1942207", "https://bugzilla.redhat.com/show_bug.cgi?id=1942207#c3")],
    platforms: &["VSphere", "None"],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
