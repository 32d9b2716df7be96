mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "aro-dnsmasq-breaks-new-workers",
    aliases: &["AROBrokenDNSMasq", "MCO-958"],
    title: "New workers cannot join an ARO cluster",
    severity: Severity::High,
    explanation: "Under the target, adding a worker to an Azure Red Hat OpenShift cluster fails, so the \
        cluster cannot grow or replace a worker.",
    remedy: "Update ARO clusters only to a release with the fix.",
    references: &[("MCO-958", "https://issues.redhat.com/browse/MCO-958")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::ARO_OPERATOR],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::aro(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
