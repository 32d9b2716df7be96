use forewarn_sdk::prelude::*;

const ADAPTER: &str = "data[config.yaml].k8sPrometheusAdapter";
const CONFIG: Need = kinds::CONFIG_MAP
    .namespace("openshift-monitoring")
    .named("cluster-monitoring-config")
    .fields(&[ADAPTER])
    .gated();
const REPLACED_IN: (u32, u32) = (4, 16);

const POLICY: Policy = Policy {
    id: "prometheus-adapter-settings-ignored",
    aliases: &["ClusterMonitoringOperatorDeprecatedConfig"],
    title: "Prometheus Adapter settings have no effect from 4.16",
    severity: Severity::Low,
    explanation: "In 4.16 Metrics Server takes the place of Prometheus Adapter. Whatever the monitoring \
        configuration says under `k8sPrometheusAdapter`, such as a node selector or tolerations, is ignored from \
        then on. The block raises an alert, and a later release may refuse to update while it is there.",
    remedy: "Run `oc edit configmap cluster-monitoring-config -n openshift-monitoring`. Move the settings that you \
        still need under `metricsServer`, and delete the `k8sPrometheusAdapter` block.",
    references: &[(
        "Red Hat's runbook",
        "https://github.com/openshift/runbooks/blob/82bd2d9d3789/alerts/cluster-monitoring-operator/ClusterMonitoringOperatorDeprecatedConfig.md",
    )],
    first_minor: Some("4.16"),
    updates: Updates::Considered,
    objects: &[CONFIG],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    let configs = input.objects(&CONFIG);
    let Some(config) = configs.first() else {
        return Outcome::clear("monitoring has its default configuration").requires(configs);
    };
    if !config.get("data[config.yaml]").is_map() {
        return Outcome::unknown(format!("{config} holds no readable config.yaml"), configs.missing());
    }
    let adapter = config.get(ADAPTER);
    if !adapter.exists() {
        return Outcome::clear("the monitoring configuration has no k8sPrometheusAdapter block");
    }

    let ignored = format!("the k8sPrometheusAdapter block of {config} has no effect");
    let is_replaced = |version: &Version| version.minor() >= REPLACED_IN;
    match (input.cluster.version.as_ref().map(is_replaced), input.cluster.target().map(is_replaced)) {
        (Some(true), _) => {
            let verdict = if config.is_applied() { Verdict::Affected } else { Verdict::AtRisk };
            let fix = Fix::needs_review(
                "delete the k8sPrometheusAdapter block",
                "settings that you still need must be added under metricsServer",
            );
            Finding::new(verdict, &adapter, format!("{ignored} in 4.16 and later"))
                .fix(fix.remove(&adapter))
                .into()
        }
        // No fix: the block is in use until the update.
        (_, Some(true)) => Finding::at_risk(&adapter, format!("{ignored} after the update to 4.16 or later"))
            .for_update()
            .into(),
        (Some(false), _) => Outcome::not_applicable("Prometheus Adapter is in use before 4.16"),
        (None, _) => Outcome::from(Finding::possible(&adapter, format!("{ignored} in 4.16 and later")))
            .missing(Missing::version()),
    }
}

export_policy!(POLICY, check);
