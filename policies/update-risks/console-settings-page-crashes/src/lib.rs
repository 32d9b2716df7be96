mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "console-settings-page-crashes",
    aliases: &["ConsoleAvailableUpdatesNull", "CONSOLE-3428"],
    title: "The console's cluster settings page breaks when no update is offered",
    severity: Severity::Low,
    explanation: "In the target, the page fails when the ClusterVersion has no available updates and its \
        Upgradeable condition is False.",
    remedy: "Use `oc adm upgrade` instead of the page, resolve what makes the cluster not upgradeable, or \
        update to a release with the fix.",
    references: &[("CONSOLE-3428", "https://issues.redhat.com/browse/CONSOLE-3428")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
