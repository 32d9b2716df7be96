mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const NETWORK: Need = kinds::NETWORK_OPERATOR.fields(&["spec.additionalNetworks.*.name"]);

const POLICY: Policy = Policy {
    id: "dual-stack-extra-networks-stall",
    aliases: &["DualStackNeedsController", "SDN-3996"],
    title: "The update hangs on dual-stack clusters with additional networks",
    severity: Severity::High,
    explanation: "A cluster that has both IPv4 and IPv6 and also uses more than one network can get stuck on \
        the way to the target.",
    remedy: "If the cluster is dual-stack and has additional networks, update to a release with the fix.",
    references: &[("SDN-3996", "https://issues.redhat.com/browse/SDN-3996")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::POD_NETWORK, NETWORK, risk::NETWORK_ATTACHMENTS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().narrowed_by(input, is_dual_stack_with_more_networks).judge(input, edges::FIXED_IN)
}

fn is_dual_stack_with_more_networks(input: &Input) -> Condition {
    let additional =
        Condition::any_field(input, &NETWORK, "has additional networks", "spec.additionalNetworks", |list| {
            !list.is_empty()
        });
    risk::dual_stack(input).and(additional.or(Condition::exists(input, &risk::NETWORK_ATTACHMENTS)))
}

export_policy!(POLICY, check);
