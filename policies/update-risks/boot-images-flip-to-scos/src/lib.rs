mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "boot-images-flip-to-scos",
    aliases: &["SCOSBootImage", "COS-3765"],
    title: "The boot image ConfigMap flips between RHCOS and SCOS",
    severity: Severity::Medium,
    explanation: "In the target, the ConfigMap `coreos-bootimages` in `openshift-machine-config-operator` is \
        rewritten over and over, in turn with RHCOS and with CentOS Stream CoreOS images. What reads it can \
        get either.",
    remedy: "Skip this release and update to one that publishes only the RHCOS boot images.",
    references: &[("COS-3765", "https://issues.redhat.com/browse/COS-3765")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
