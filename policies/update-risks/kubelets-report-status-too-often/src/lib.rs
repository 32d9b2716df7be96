mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "kubelets-report-status-too-often",
    aliases: &["HighNodeStatusReportFrequency", "MCO-1094"],
    title: "Kubelets report their status often enough to burden the control plane",
    severity: Severity::Medium,
    explanation: "The target unintentionally changes the kubelet's `nodeStatusReportFrequency`. The extra \
        node updates can put a heavy load on the control plane.",
    remedy: "Update to a release that restores the intended frequency.",
    references: &[("MCO-1094", "https://issues.redhat.com/browse/MCO-1094")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
