use forewarn_sdk::Selector;
use forewarn_sdk::prelude::*;

const POOLS: Need = kinds::MACHINE_CONFIG_POOL.fields(&["spec.nodeSelector"]);
const NODES: Need = kinds::NODE.fields(&["metadata.labels"]);

const POLICY: Policy = Policy {
    id: "node-in-conflicting-pools",
    title: "A node that two custom pools select is no longer managed",
    severity: Severity::High,
    explanation: "A node may belong to one custom MachineConfigPool at most. When two select it, the machine \
        config controller gives up on the node, which then gets neither configuration nor updates. A control \
        plane node that one custom pool selects stays in the master pool and ignores the custom one. That is \
        supported, so it gets only a note.",
    remedy: "Change the node's labels or the pools' `spec.nodeSelector` until one custom pool at most selects \
        the node. It reboots if its configuration changes.",
    references: &[
        (
            "How the controller picks a node's pool",
            "https://github.com/openshift/machine-config-operator/blob/7ff337a4ffac/pkg/helpers/helpers.go",
        ),
        (
            "Red Hat's runbook",
            "https://github.com/openshift/runbooks/blob/82bd2d9d3789/alerts/machine-config-operator/MachineConfigControllerPoolAlert.md",
        ),
    ],
    first_minor: Some("4.1"),
    objects: &[POOLS, NODES],
    ..Policy::DEFAULT
};

pub const LISTING: &str = r#"{
    "search": {
        "objects": [0],
        "clear": "there is no custom pool",
        "unknown": "cannot be ruled out without every MachineConfigPool"
    }
}"#;

fn check(input: &Input) -> Outcome {
    let (pools, nodes) = (input.objects(&POOLS), input.objects(&NODES));
    let custom = pools.iter().filter(|pool| !matches!(pool.name(), "master" | "worker"));
    let custom: Vec<_> = custom.map(|pool| (pool, selector(pool))).collect();
    if custom.is_empty() {
        return Outcome::clear("there is no custom pool").requires(pools);
    }
    let master = pools.named("master").map(selector);

    let (mut findings, mut notes) = (Vec::new(), Vec::new());
    for node in nodes.iter().filter(|node| !node.label("kubernetes.io/os").is("windows")) {
        let labels = node.get("metadata.labels");
        let mut selecting =
            custom.iter().filter(|(_, selector)| selector.selects(&labels)).map(|(pool, _)| *pool);
        match (selecting.next(), selecting.next()) {
            (Some(first), Some(second)) => findings.push(conflict(&labels, first, second)),
            (Some(pool), None) if master.as_ref().is_some_and(|master| master.selects(&labels)) => {
                notes.push(format!(
                    "{node} is in the master pool, so it ignores {pool}, which also selects it"
                ));
            }
            _ => {}
        }
    }
    let outcome = Outcome::from_findings(findings, "no node is selected by two custom pools").requires(pools);
    let outcome = if custom.len() > 1 { outcome.requires(nodes) } else { outcome };
    notes.into_iter().fold(outcome, Outcome::note)
}

fn selector(pool: &Object) -> Selector<'_> {
    Selector::new(&pool.get("spec.nodeSelector"))
}

fn conflict(labels: &Field, first: &Object, second: &Object) -> Finding {
    let node = labels.object();
    let both = format!("{node} is selected by the custom pools {} and {}", first.name(), second.name());
    let finding = if first.is_applied() && second.is_applied() {
        Finding::affected(labels, format!("{both}, so it is not managed"))
    } else {
        Finding::at_risk(labels, format!("{both}, so it is not managed once both exist"))
    };
    finding.cite([first, second].map(|pool| pool.get("spec.nodeSelector")), "selects it")
}

export_policy!(POLICY, check, LISTING);
