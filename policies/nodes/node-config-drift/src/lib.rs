use forewarn_sdk::prelude::*;

const NODES: Need = kinds::NODE.fields(&[
    "metadata.annotations[machineconfiguration.openshift.io/state]",
    "metadata.annotations[machineconfiguration.openshift.io/reason]",
]);

const POLICY: Policy = Policy {
    id: "node-config-drift",
    title: "A file that was changed on a node degrades its pool",
    severity: Severity::High,
    explanation: "The machine config daemon compares the files that it manages with the node's MachineConfig. \
        When one is gone, or its content or mode differs, it marks the node Degraded. The node keeps running its \
        pods but takes no further configuration, so its pool cannot finish an update.",
    remedy: "Put the file's content and mode back as the MachineConfig has them. Or create \
        `/run/machine-config-daemon-force` on the node, which makes the daemon write its configuration again and \
        reboot the node. If the change is wanted, make it through a MachineConfig afterwards.",
    references: &[
        (
            "Configuration drift detection",
            "https://github.com/openshift/openshift-docs/blob/049553b3a630/modules/machine-config-drift-detection.adoc",
        ),
        (
            "The daemon's comparison",
            "https://github.com/openshift/machine-config-operator/blob/7ff337a4ffac/pkg/daemon/on_disk_validation.go",
        ),
    ],
    first_minor: Some("4.1"),
    objects: &[NODES],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    let nodes = input.objects(&NODES);
    let outcome =
        Outcome::from_findings(nodes.iter().filter_map(drift), "no node is degraded by a changed file");
    match outcome.verdict() {
        Verdict::Unknown => outcome.missing(Missing::new(
            "what the machine config daemon found on the node",
            "oc logs -l k8s-app=machine-config-daemon -c machine-config-daemon -n openshift-machine-config-operator --tail=100",
        )),
        _ => outcome.requires(nodes),
    }
}

fn drift(node: &Object) -> Option<Finding> {
    if !node.annotation("machineconfiguration.openshift.io/state").is("Degraded") {
        return None;
    }
    let reason = node.annotation("machineconfiguration.openshift.io/reason");
    let file_after = |phrase| {
        let mut words = reason.text().split_once(phrase)?.1.split(['"', '\\', ' ', ';']);
        Some(words.find(|word| word.starts_with('/')).unwrap_or("a file"))
    };
    let degraded =
        |why: String| Some(Finding::affected(&reason, format!("{node} is degraded because {why}")));
    for (what, phrase) in [("content", "content mismatch for file"), ("mode", "mode mismatch for file")] {
        if let Some(file) = file_after(phrase) {
            return degraded(format!("the {what} of {file} differs from its MachineConfig"));
        }
    }
    if let Some(file) = file_after("could not stat file").filter(|_| reason.text().contains("no such file")) {
        return degraded(format!("{file}, which its MachineConfig writes, is gone"));
    }
    // Before 4.6 the reason does not say what differs.
    let config = reason.text().strip_prefix("unexpected on-disk state validating against ")?;
    (!config.contains(':'))
        .then(|| Finding::possible(&reason, format!("{node} is degraded, perhaps by a changed file")))
}

export_policy!(POLICY, check);
