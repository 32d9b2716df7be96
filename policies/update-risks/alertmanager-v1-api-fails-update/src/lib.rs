mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const PLATFORM_CONFIG: Need = kinds::CONFIG_MAP
    .namespace("openshift-monitoring")
    .named("cluster-monitoring-config")
    .fields(&["data[config.yaml].prometheusK8s.additionalAlertmanagerConfigs.*.apiVersion"]);
const USER_CONFIG: Need = kinds::CONFIG_MAP
    .namespace("openshift-user-workload-monitoring")
    .named("user-workload-monitoring-config")
    .fields(&[
        "data[config.yaml].prometheus.additionalAlertmanagerConfigs.*.apiVersion",
        "data[config.yaml].thanosRuler.additionalAlertmanagerConfigs.*.apiVersion",
    ]);

const POLICY: Policy = Policy {
    id: "alertmanager-v1-api-fails-update",
    aliases: &["AlertmanagerV1NotSupported", "MON-4270"],
    title: "Monitoring fails to update while it is set to use the Alertmanager v1 API",
    severity: Severity::High,
    explanation: "The cluster monitoring operator of 4.19 fails if `cluster-monitoring-config` or \
        `user-workload-monitoring-config` still gives `apiVersion: v1` for an additional Alertmanager.",
    remedy: "Before updating, make sure that no entry of `additionalAlertmanagerConfigs` in those two \
        ConfigMaps asks for the v1 API.",
    references: &[("MON-4270", "https://issues.redhat.com/browse/MON-4270")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[PLATFORM_CONFIG, USER_CONFIG],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().narrowed_by(input, asks_for_v1).judge_lasting(input, edges::FIXED_IN)
}

fn asks_for_v1(input: &Input) -> Condition {
    let search = |need| Condition::any(input, need, "asks for the Alertmanager v1 API", v1_entry);
    search(&PLATFORM_CONFIG).or(search(&USER_CONFIG)).otherwise("nothing asks for the Alertmanager v1 API")
}

fn v1_entry(config: &Object) -> Option<Field<'_>> {
    config
        .get("data[config.yaml]")
        .entries()
        .flat_map(|(_, component)| component.get("additionalAlertmanagerConfigs").items())
        .map(|alertmanager| alertmanager.get("apiVersion"))
        .find(|version| version.is("v1"))
}

export_policy!(POLICY, check);
