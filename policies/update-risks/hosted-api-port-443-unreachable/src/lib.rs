mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "hosted-api-port-443-unreachable",
    aliases: &["HyperShiftKubeAPIPort443", "HOSTEDCP-1849"],
    title: "Pods cannot reach a hosted API server that uses port 443",
    severity: Severity::High,
    explanation: "When a HostedCluster sets `spec.networking.apiServer.port` to 443, pods on its nodes may \
        fail to reach the Kubernetes API through the Service address. Every hosted cluster is flagged, \
        because that setting is kept on the management cluster.",
    remedy: "Look at the port in the HostedCluster. If it is 443, update to a release with the fix.",
    references: &[("HOSTEDCP-1849", "https://issues.redhat.com/browse/HOSTEDCP-1849")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::INSTALL, risk::INSTALL_MANIFESTS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::hosted(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
