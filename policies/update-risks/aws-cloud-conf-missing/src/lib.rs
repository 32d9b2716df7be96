mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const CLOUD_CONF: Need =
    kinds::CONFIG_MAP.namespace("openshift-cloud-controller-manager").named("cloud-conf");

const POLICY: Policy = Policy {
    id: "aws-cloud-conf-missing",
    aliases: &["NoCloudConfConfigMap", "OCPCLOUD-3052"],
    title: "The update to 4.19 needs a ConfigMap that older AWS clusters lack",
    severity: Severity::High,
    explanation: "AWS clusters installed at 4.13 or earlier may have no ConfigMap `cloud-conf` in \
        `openshift-cloud-controller-manager`. The update to the target depends on it.",
    remedy: "Update to a release that copes without the ConfigMap.",
    references: &[("OCPCLOUD-3052", "https://issues.redhat.com/browse/OCPCLOUD-3052")],
    platforms: &["AWS"],
    updates: Updates::Edges(edges::EDGES),
    objects: &[CLOUD_CONF],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms)
        .and(Condition::exists(input, &CLOUD_CONF).negated())
        .judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
