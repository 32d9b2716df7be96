mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "hosted-cvo-metrics-lost",
    aliases: &["HyperShiftClusterVersionOperatorMetrics", "OTA-1705"],
    title: "Hosted clusters lose the cluster-version operator's metrics",
    severity: Severity::Low,
    explanation: "On a hosted cluster running the target, the cluster-version operator cannot be scraped. \
        Queries and alerts that use its metrics have no data.",
    remedy: "If you monitor hosted clusters through these metrics, update to a release with the fix.",
    references: &[("OTA-1705", "https://issues.redhat.com/browse/OTA-1705")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::INSTALL, risk::INSTALL_MANIFESTS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::hosted(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
