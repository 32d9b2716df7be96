mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "qedf-san-boot-fails",
    aliases: &["FCoEBootFromSANKernelDriverQedf", "COS-3068"],
    title: "Nodes that boot over FCoE with the qedf driver do not come back",
    severity: Severity::Critical,
    explanation: "With the target's kernel, a node cannot boot from a SAN over Fibre Channel over Ethernet \
        if its adapter uses the qedf driver. No cluster object shows how nodes boot.",
    remedy: "If any node boots from SAN through qedf, update only to a release with the corrected kernel.",
    references: &[("COS-3068", "https://issues.redhat.com/browse/COS-3068")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
