mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const CRON_JOBS: Need = Need::namespaced("batch/v1", "CronJob", "cronjobs").fields(&["spec.timeZone"]);

const POLICY: Policy = Policy {
    id: "cronjob-time-zone-crashes-metrics",
    aliases: &["KubeStateMetricsTimezonePanic", "MON-4619"],
    title: "A CronJob with a time zone crashes kube-state-metrics",
    severity: Severity::High,
    explanation: "The kube-state-metrics image in the target has no time zone database, so one CronJob that \
        sets `spec.timeZone` sends it into a crash loop. Dashboards and alerts lose the metrics about \
        Kubernetes objects, and the update may stall.",
    remedy: "Update to a release whose kube-state-metrics image has the fix. To see whether it matters, look \
        for a time zone in `oc get cronjobs -A`.",
    references: &[("MON-4619", "https://redhat.atlassian.net/browse/MON-4619")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[CRON_JOBS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::always().narrowed_by(input, sets_time_zone).judge(input, edges::FIXED_IN)
}

fn sets_time_zone(input: &Input) -> Condition {
    Condition::any_field(input, &CRON_JOBS, "sets a time zone", "spec.timeZone", |zone| !zone.is_empty())
}

export_policy!(POLICY, check);
