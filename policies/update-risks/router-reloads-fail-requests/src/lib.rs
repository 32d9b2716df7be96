mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "router-reloads-fail-requests",
    aliases: &["IngressDegradedOnRouterReloads", "NE-1689"],
    title: "Requests to Routes fail while routers reload",
    severity: Severity::High,
    explanation: "HTTP requests can fail each time a router reloads its configuration, above all those from \
        Apache HttpClient before 5.0. The more Routes and endpoints a cluster has, the likelier it is.",
    remedy: "Update to a release with the router fix, above all if there are many Routes or older Apache \
        HttpClient users.",
    references: &[("NE-1689", "https://issues.redhat.com/browse/NE-1689")],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
