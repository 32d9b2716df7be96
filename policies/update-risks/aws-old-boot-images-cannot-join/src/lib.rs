mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "aws-old-boot-images-cannot-join",
    aliases: &["AWSOldBootImages", "COS-1942"],
    title: "AWS machines from 4.2 boot images cannot join the cluster",
    severity: Severity::High,
    explanation: "The AWS boot images of 4.2 do not work with these 4.12 release candidates, and machines \
        created from them never become nodes. Other platforms are not concerned, but the rule flags all.",
    remedy: "On AWS, make sure that new machines use boot images of 4.3 or later, or update to a release \
        with the fix.",
    references: &[("COS-1942", "https://issues.redhat.com/browse/COS-1942")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always()
        .narrowed_by(input, |input| risk::installed_by(input, (4, 2)).and(risk::platform(input, &["AWS"])))
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
