mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "node-identity-webhook-user-conflict",
    aliases: &["NetworkNodeIdentityWebhookUserConflict", "SDN-4160"],
    title: "The next update after the target can trip over the node identity webhook",
    severity: Severity::Medium,
    explanation: "The target sets up the network node identity webhook with a user that conflicts with the \
        one in corrected releases. A standalone cluster may meet that conflict when it updates again.",
    remedy: "Skip this build and update straight to one with the corrected webhook.",
    references: &[("SDN-4160", "https://issues.redhat.com/browse/SDN-4160")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::INSTALL, risk::INSTALL_MANIFESTS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::hosted(input).negated().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
