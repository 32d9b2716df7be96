mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "aws-old-boot-images-lack-afterburn",
    aliases: &["AWSOldBootImagesLackAfterburn", "MCO-519"],
    title: "AWS machines from 4.1 boot images cannot join a 4.11 cluster",
    severity: Severity::High,
    explanation: "The AWS boot images of 4.1 lack what the target needs to set up a node, so machines \
        created from them never join. Other platforms are not concerned, but the rule flags all.",
    remedy: "On AWS, make sure that new machines use boot images of 4.2 or later, or update to a release \
        with the fix.",
    references: &[("MCO-519", "https://issues.redhat.com/browse/MCO-519")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always()
        .narrowed_by(input, |input| risk::installed_by(input, (4, 1)).and(risk::platform(input, &["AWS"])))
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
