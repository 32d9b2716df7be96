use forewarn_sdk::MinorUpdate;
use forewarn_sdk::prelude::*;

const MIGRATION: &str = "spec.migration.networkType";
const NETWORK: Need =
    kinds::NETWORK_OPERATOR.fields(&["spec.defaultNetwork.type", MIGRATION, "status.conditions"]);
const OPERATOR: Need = kinds::CLUSTER_OPERATOR.named("network").fields(&["status.conditions"]);

const POLICY: Policy = Policy {
    id: "openshift-sdn-removed",
    aliases: &["OpenShiftSDNConfigured"],
    title: "The OpenShift SDN network plugin blocks the update to 4.17",
    severity: Severity::High,
    explanation: "OpenShift 4.17 no longer contains the OpenShift SDN plugin. While a 4.16 cluster uses it, the \
        network operator reports Upgradeable=False, and the update to 4.17 does not start.",
    remedy: "Migrate the cluster to OVN-Kubernetes by the documented procedure, and let the migration finish \
        before you update. It reboots every node. Changing the network type alone is not a migration.",
    references: &[(
        "The network operator's check",
        "https://github.com/openshift/cluster-network-operator/blob/69b8dae17be7/pkg/controller/statusmanager/status_manager.go",
    )],
    first_minor: Some("4.16"),
    last_minor: Some("4.17"),
    updates: Updates::Considered,
    objects: &[NETWORK, OPERATOR],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    let update = match input.cluster.update_into((4, 17)) {
        Ok(update) => update,
        Err(outcome) => return outcome,
    };
    let networks = input.objects(&NETWORK);
    let findings = networks.iter().filter_map(|network| blocker(network, &update));
    let findings = findings.chain(reported(input, &update).filter(|_| networks.is_empty()));
    let outcome = update.outcome(findings, "the cluster network does not use OpenShift SDN");
    match outcome.verdict() {
        Verdict::Unknown if networks.iter().any(|network| !network.get(MIGRATION).is_empty()) => outcome
            .missing(Missing::new(
                "the network configuration after the migration's last step, which clears spec.migration",
                "oc get networks.operator.openshift.io cluster -o yaml",
            )),
        _ => outcome.requires(networks),
    }
}

fn blocker(network: &Object, update: &MinorUpdate) -> Option<Finding> {
    let plugin = network.get("spec.defaultNetwork.type");
    if plugin.is("OpenShiftSDN") {
        let message = format!("the cluster network uses OpenShift SDN, which blocks {update}");
        return Some(update.finding(&plugin, message).label("removed in 4.17"));
    }
    // The type changes halfway through a migration, while nodes still run OpenShift SDN.
    let reason = network.condition_with_status("Upgradeable", "False").map(|it| it.get("reason"));
    if let Some(reason) = reason.filter(|reason| reason.is("NetworkMigrationInProgress")) {
        return Some(
            update.finding(&reason, format!("the network migration is unfinished, which blocks {update}")),
        );
    }
    let migration = network.get(MIGRATION);
    (!migration.is_empty()).then(|| Finding::possible(&migration, "the network migration may be unfinished"))
}

/// The operator's own word, which names one blocker at a time and so can only confirm.
fn reported(input: &Input, update: &MinorUpdate) -> Option<Finding> {
    let reason = input.object(&OPERATOR)?.condition_with_status("Upgradeable", "False")?.get("reason");
    let message = format!("the network operator reports OpenShift SDN, which blocks {update}");
    reason.is("OpenShiftSDNConfigured").then(|| update.finding(&reason, message))
}

export_policy!(POLICY, check);
