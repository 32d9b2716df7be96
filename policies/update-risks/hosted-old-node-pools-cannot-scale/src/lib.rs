mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "hosted-old-node-pools-cannot-scale",
    aliases: &["HyperShiftNodePoolSkewBinaryDownload", "HOSTEDCP-1941"],
    title: "Older node pools cannot add nodes under the updated hosted control plane",
    severity: Severity::High,
    explanation: "Once the HostedCluster is on the target, NodePools that are on 4.14 before 4.14.34, or on \
        4.15 before 4.15.23, can fail to create nodes. Every hosted cluster is flagged, because NodePools \
        are kept on the management cluster.",
    remedy: "Check the versions of the NodePools. If one is that old, update the control plane to a release \
        with the fix.",
    references: &[("HOSTEDCP-1941", "https://issues.redhat.com/browse/HOSTEDCP-1941")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::INSTALL, risk::INSTALL_MANIFESTS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::hosted(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
