mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "restorecon-keeps-kubelet-down",
    aliases: &["KubeletStartFailingFromRestoreconTimeout", "OCPNODE-3245"],
    title: "The kubelet does not start when its SELinux relabelling fails",
    severity: Severity::High,
    explanation: "In the target, `kubelet.service` first runs `restorecon`. That step sometimes fails, and \
        the kubelet then stays down on that node.",
    remedy: "Update to a release with the corrected kubelet unit.",
    references: &[("OCPNODE-3245", "https://issues.redhat.com/browse/OCPNODE-3245")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
