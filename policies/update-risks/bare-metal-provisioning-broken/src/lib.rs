mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "bare-metal-provisioning-broken",
    aliases: &["BrokenBaremetalProvisioning", "METAL-739"],
    title: "Bare-metal hosts can be neither provisioned nor deprovisioned",
    severity: Severity::High,
    explanation: "The target cannot provision or deprovision bare-metal machines, so the cluster can neither \
        grow nor shrink.",
    remedy: "Skip this release on bare metal, and update to one in which provisioning works.",
    references: &[("METAL-739", "https://issues.redhat.com/browse/METAL-739")],
    platforms: &["BareMetal"],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
