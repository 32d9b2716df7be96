mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "azure-default-vm-type",
    aliases: &["AzureDefaultVMType", "OCPCLOUD-2409"],
    title: "New machines of older Azure clusters are not added to load balancers",
    severity: Severity::High,
    explanation: "On an Azure cluster created by an installer older than 4.9, the target cannot attach new \
        machines to load balancers. The rule flags every history that starts at 4.9 or earlier, and every \
        ARO cluster.",
    remedy: "Update such a cluster only to a release with the fix for the default VM type.",
    references: &[("OCPCLOUD-2409", "https://issues.redhat.com/browse/OCPCLOUD-2409")],
    platforms: &["Azure"],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::ARO_OPERATOR],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms)
        .and(risk::aro(input).or(risk::installed_by(input, (4, 9))))
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
