mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "console-enabled-against-choice",
    aliases: &["ConsoleImplicitlyEnabled", "OTA-1031"],
    title: "The update enables the console for good",
    severity: Severity::Medium,
    explanation: "The target switches on the Console capability in clusters that had left it out. A \
        capability cannot be disabled once it is enabled.",
    remedy: "To stay without the console, update to a release with the fix. There is no way back afterwards.",
    references: &[("OTA-1031", "https://issues.redhat.com/browse/OTA-1031")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::CAPABILITIES],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::capability(input, "Console").negated().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
