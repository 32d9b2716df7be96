use std::collections::BTreeMap;

use forewarn_sdk::prelude::*;

const ENABLED: &str = "data[config.yaml].enableUserWorkload";
const CONFIG: Need =
    kinds::CONFIG_MAP.namespace("openshift-monitoring").named("cluster-monitoring-config").fields(&[ENABLED]);
const MONITORS: Need = Need::namespaced("monitoring.coreos.com/v1", "ServiceMonitor", "servicemonitors")
    .fields(&[
        "metadata.labels[openshift.io/user-monitoring]",
        "spec.endpoints.*.bearerTokenFile",
        "spec.endpoints.*.tlsConfig.caFile",
        "spec.endpoints.*.tlsConfig.certFile",
        "spec.endpoints.*.tlsConfig.keyFile",
    ]);
const NAMESPACES: Need = Need::cluster("v1", "Namespace", "namespaces").fields(&[
    "metadata.labels[openshift.io/cluster-monitoring]",
    "metadata.labels[openshift.io/user-monitoring]",
]);

const POLICY: Policy = Policy {
    id: "service-monitor-reads-files",
    title: "User workload monitoring ignores a ServiceMonitor that reads files",
    severity: Severity::Medium,
    explanation: "A ServiceMonitor that names a token or certificate file could read the credentials of Prometheus \
        itself, so user workload monitoring rejects it whole. The API server accepts the object, but none of its \
        endpoints is scraped, and alerts that depend on those metrics never fire.",
    remedy: "Keep the token or certificates in a Secret in the monitor's namespace, and refer to it from \
        `authorization` or `tlsConfig`. If the monitor is meant for another Prometheus, opt out with \
        `oc label namespace NAME openshift.io/user-monitoring=false`.",
    references: &[(
        "Red Hat's runbook",
        "https://github.com/openshift/runbooks/blob/82bd2d9d3789/alerts/cluster-monitoring-operator/PrometheusOperatorRejectedResources.md",
    )],
    first_minor: Some("4.1"),
    objects: &[CONFIG, MONITORS, NAMESPACES],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    let (configs, monitors, namespaces) =
        (input.objects(&CONFIG), input.objects(&MONITORS), input.objects(&NAMESPACES));
    match configs.first() {
        Some(config) if config.get(ENABLED).is_true() => {}
        Some(config) if !config.get("data[config.yaml]").is_map() => {
            return Outcome::unknown(format!("{config} holds no readable config.yaml"), configs.missing());
        }
        _ => return Outcome::clear("user workload monitoring is off").requires(configs),
    }

    let by_name: BTreeMap<_, _> = namespaces.iter().map(|namespace| (namespace.name(), namespace)).collect();
    let findings = monitors.iter().filter(|monitor| !opts_out(monitor)).filter_map(|monitor| {
        let file = file_read_by(monitor)?;
        let reads = format!("{monitor} in {} reads a file, so user workload monitoring", monitor.namespace());
        Some(match by_name.get(monitor.namespace()) {
            Some(namespace)
                if opts_out(namespace) || namespace.label("openshift.io/cluster-monitoring").is("true") =>
            {
                return None;
            }
            Some(_) if monitor.is_applied() => Finding::affected(&file, format!("{reads} ignores it")),
            Some(_) => Finding::at_risk(&file, format!("{reads} will ignore it once it is created")),
            None => Finding::possible(&file, format!("{reads} may ignore it")),
        })
    });
    let outcome = Outcome::from_findings(findings, "no ServiceMonitor of a user workload reads a file");
    let outcome =
        if outcome.verdict() == Verdict::Unknown { outcome.missing(namespaces.missing()) } else { outcome };
    outcome.requires(monitors)
}

fn opts_out(object: &Object) -> bool {
    object.label("openshift.io/user-monitoring").is("false")
}

fn file_read_by(monitor: &Object) -> Option<Field<'_>> {
    let paths = ["bearerTokenFile", "tlsConfig.caFile", "tlsConfig.certFile", "tlsConfig.keyFile"];
    let mut files =
        monitor.get("spec.endpoints").items().flat_map(|endpoint| paths.map(|path| endpoint.get(path)));
    files.find(|file| !file.is_empty())
}

export_policy!(POLICY, check);
