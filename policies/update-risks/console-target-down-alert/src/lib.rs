mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "console-target-down-alert",
    aliases: &["ConsoleEnabledTargetDownAlert", "CONSOLE-4632"],
    title: "A TargetDown alert fires wherever the console is enabled",
    severity: Severity::Low,
    explanation: "In the target, the TargetDown alert fires on every cluster that has the Console \
        capability.",
    remedy: "Update to a release with the fix, or expect this alert until you do.",
    references: &[("CONSOLE-4632", "https://issues.redhat.com/browse/CONSOLE-4632")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::CAPABILITIES],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::capability(input, "Console").judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
