use std::collections::BTreeMap;

use forewarn_sdk::prelude::*;

const NODES: Need = kinds::NODE.fields(&[
    "metadata.annotations[machineconfiguration.openshift.io/state]",
    "metadata.annotations[machineconfiguration.openshift.io/reason]",
    "metadata.annotations[machineconfiguration.openshift.io/desiredDrain]",
    "metadata.annotations[machineconfiguration.openshift.io/lastAppliedDrain]",
    "spec.unschedulable",
]);
const BUDGETS: Need = Need::namespaced("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets").fields(&[
    "status.expectedPods",
    "status.currentHealthy",
    "status.desiredHealthy",
]);
const CONTROLLER: LogNeed = LogNeed::container(
    "openshift-machine-config-operator",
    "machine-config-controller-",
    "machine-config-controller",
)
.phrases(&["Drain failed", "drain exceeded timeout"]);
const REQUEST: &str = "machineconfiguration.openshift.io/desiredDrain";
const BUDGETS_NAMED: usize = 10;

const POLICY: Policy = Policy {
    id: "node-drain-blocked",
    aliases: &["MCCDrainError"],
    title: "A node cannot be drained, so its pool is stuck",
    severity: Severity::High,
    explanation: "A node is drained before it reboots into a new configuration. If a pod cannot be evicted for \
        an hour, the node is marked Degraded and the rollout or update cannot finish. A common cause is a \
        PodDisruptionBudget that allows no disruption. A failing webhook, a stuck mount or a finalizer has the \
        same effect.",
    remedy: "Find the pod in `oc logs deployment/machine-config-controller -c machine-config-controller -n \
        openshift-machine-config-operator`. If a budget protects it, add replicas or relax the budget until the \
        drain ends. Otherwise look at the pod's webhooks, volumes and finalizers.",
    references: &[
        (
            "Red Hat's runbook for drains",
            "https://github.com/openshift/runbooks/blob/82bd2d9d3789/alerts/machine-config-operator/MachineConfigControllerDrainError.md",
        ),
        (
            "Red Hat's runbook for budgets",
            "https://github.com/openshift/runbooks/blob/82bd2d9d3789/alerts/cluster-kube-controller-manager-operator/PodDisruptionBudgetAtLimit.md",
        ),
    ],
    first_minor: Some("4.1"),
    objects: &[NODES, BUDGETS],
    logs: &[CONTROLLER],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    let (nodes, log) = (input.objects(&NODES), input.logs(&CONTROLLER));
    let last_failures: BTreeMap<&str, &Hit> =
        log.iter().filter_map(|hit| Some((node_of(hit)?, hit))).collect();

    let findings = nodes.iter().filter_map(|node| failure(node, last_failures.get(node.name()).copied()));
    let mut findings: Vec<_> = findings.collect();
    // For its first hour, a failing drain shows only in the log.
    if findings.is_empty() && !log.were_collected() {
        findings.extend(nodes.iter().filter_map(unfinished));
    }
    if findings.is_empty() {
        findings.extend(nodes.iter().filter_map(drained_by_its_daemon));
    }
    if findings.is_empty() && !nodes.is_complete() {
        findings.extend(
            log.last().map(|hit| Finding::possible(hit, "a drain failed, but may have finished since")),
        );
    }
    if findings.is_empty() {
        return Outcome::clear("no node is held up by a failed drain").requires(nodes);
    }

    let budgets = input.objects(&BUDGETS);
    let suspects = budgets.iter().filter(|budget| is_at_limit(budget)).take(BUDGETS_NAMED);
    let notes = suspects.map(|budget| {
        format!("{budget} in {} allows no disruption, and may be the cause", budget.namespace())
    });
    let outcome =
        notes.fold(Outcome::from_findings(findings, ""), Outcome::note).mentions(nodes).mentions(budgets);
    match outcome.verdict() {
        Verdict::Unknown
            if !log.were_collected() && nodes.iter().all(|it| drained_by_its_daemon(it).is_none()) =>
        {
            outcome.missing(log.missing())
        }
        Verdict::Unknown if nodes.is_complete() || !log.were_collected() => {
            outcome.missing(Missing::new("the Nodes an hour after the drain began", "oc get nodes -o yaml"))
        }
        _ => outcome,
    }
}

fn failure(node: &Object, logged: Option<&Hit>) -> Option<Finding> {
    // A node keeps its state and reason until after its reboot, even once the drain has finished.
    if !node.annotation(REQUEST).is_empty() && is_request_met(node) {
        return None;
    }
    let state = node.annotation("machineconfiguration.openshift.io/state");
    let reason = node.annotation("machineconfiguration.openshift.io/reason");
    match state.text() {
        "Degraded" if reason.text().contains("failed to drain node") => {
            let finding =
                Finding::affected(&reason, format!("{node} is degraded because it could not be drained"));
            Some(
                logged
                    .into_iter()
                    .fold(finding, |finding, hit| finding.evidence(hit, "the controller's error")),
            )
        }
        // Many drains fail a few times and then finish.
        state if state == "Working" || is_draining(node) => logged.map(|hit| {
            Finding::possible(hit, format!("a drain of {node} failed, and the node is still being updated"))
                .about(node)
        }),
        _ => None,
    }
}

fn unfinished(node: &Object) -> Option<Finding> {
    let message = || format!("{node} is being drained, which may be failing");
    is_draining(node).then(|| Finding::possible(&node.annotation(REQUEST), message()))
}

/// Before 4.11 a node drains itself, so neither a request nor the controller's log shows it.
fn drained_by_its_daemon(node: &Object) -> Option<Finding> {
    let state = node.annotation("machineconfiguration.openshift.io/state");
    (state.is("Working") && node.annotation(REQUEST).is_empty() && node.get("spec.unschedulable").is_true())
        .then(|| {
            Finding::possible(
                &state,
                format!("{node} is cordoned for an update, and its drain may be failing"),
            )
        })
}

fn is_draining(node: &Object) -> bool {
    node.annotation(REQUEST).text().starts_with("drain-") && !is_request_met(node)
}

fn is_request_met(node: &Object) -> bool {
    node.annotation("machineconfiguration.openshift.io/lastAppliedDrain").is(node.annotation(REQUEST).text())
}

fn node_of(hit: &Hit) -> Option<&str> {
    hit.word_after("] node ")?.strip_suffix(':')
}

fn is_at_limit(budget: &Object) -> bool {
    let count = |key| budget.get("status").key(key).integer().unwrap_or(0);
    count("expectedPods") > 0 && count("currentHealthy") <= count("desiredHealthy")
}

export_policy!(POLICY, check);
