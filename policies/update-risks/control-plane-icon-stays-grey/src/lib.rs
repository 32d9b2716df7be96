mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "control-plane-icon-stays-grey",
    aliases: &["ControlPlaneStatusGreyIcon", "CONSOLE-5337"],
    title: "The console never shows the control plane as healthy",
    severity: Severity::Low,
    explanation: "In the target, the status icon of the control plane stays grey even when all cluster \
        operators are healthy. Only the display is wrong.",
    remedy: "Update to a release with the console fix, or accept that the icon says nothing about the \
        cluster's health.",
    references: &[("CONSOLE-5337", "https://redhat.atlassian.net/browse/CONSOLE-5337")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::INSTALL, risk::INSTALL_MANIFESTS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::hosted(input).negated().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
