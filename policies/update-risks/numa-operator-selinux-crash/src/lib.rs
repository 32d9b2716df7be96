mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "numa-operator-selinux-crash",
    aliases: &["NUMAResourcesOperatorCrashLoopBackOff", "COS-3078"],
    title: "An SELinux change crashes the NUMA Resources Operator",
    severity: Severity::High,
    explanation: "The target changes the nodes' SELinux policy in a way that sends essential pods of the \
        NUMA Resources Operator into a crash loop.",
    remedy: "Update clusters that run this operator to a release with the fix.",
    references: &[("COS-3078", "https://issues.redhat.com/browse/COS-3078")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::OPERATORS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::operator(input, "installs the NUMA Resources Operator", &["numaresources-operator"])
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
