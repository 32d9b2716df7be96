use forewarn_sdk::prelude::*;

const GATES: Need =
    kinds::CONFIG_MAP.namespace("openshift-config-managed").named("admin-gates").fields(&["data"]);
const ACKS: Need = kinds::CONFIG_MAP.namespace("openshift-config").named("admin-acks").fields(&["data"]);

const POLICY: Policy = Policy {
    id: "admin-ack-missing",
    title: "The next minor update waits for an administrator's acknowledgement",
    severity: Severity::Medium,
    explanation: "When the next minor needs a manual review, such as for removed Kubernetes APIs, a release adds \
        a gate to the ConfigMap admin-gates. The update does not start until the ConfigMap admin-acks holds the \
        same key with the exact value \"true\".",
    remedy: "Read the gate with `oc get configmap admin-gates -n openshift-config-managed -o yaml` and do the \
        review that it asks for. Then set its key to \"true\" with \
        `oc edit configmap admin-acks -n openshift-config`.",
    references: &[(
        "The cluster version operator's check",
        "https://github.com/openshift/cluster-version-operator/blob/6e719331fb58/pkg/risk/adminack/adminack.go",
    )],
    first_minor: Some("4.1"),
    updates: Updates::Considered,
    objects: &[GATES, ACKS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    let update = match input.cluster.next_minor_update() {
        Ok(update) => update,
        Err(outcome) => return outcome,
    };
    let Some((major, minor)) = update.from else {
        return Outcome::unknown("which gates apply depends on the version", Missing::version());
    };
    if !update.is_first_hop {
        let missing = Missing::new(
            format!("data from the cluster at {major}.{minor}"),
            format!("run `oc adm must-gather` once the cluster runs {major}.{minor}"),
        );
        return Outcome::unknown(format!("the gates for {update} appear only in {major}.{minor}"), missing);
    }

    let prefix = format!("ack-{major}.{minor}-");
    let config_maps = input.objects(&GATES);
    let entries = config_maps.iter().flat_map(|gates| gates.get("data").entries());
    let gates: Vec<_> = entries.filter(|(key, _)| key.starts_with(&prefix)).collect();
    if gates.is_empty() {
        return Outcome::clear(format!("no gate stands before {update}")).requires(config_maps);
    }
    let Some(acks) = input.object(&ACKS) else {
        let reason = format!("a gate stands before {update}, and may have been acknowledged");
        return Outcome::unknown(reason, input.objects(&ACKS).missing());
    };

    let findings = gates.iter().filter_map(|(key, gate)| {
        let ack = acks.get("data").key(key);
        let fix = Fix::needs_review(
            format!("acknowledge {key}"),
            "this declares that you did the review which the gate asks for",
        );
        (!ack.is("true")).then(|| {
            update
                .finding(gate, format!("the gate {key} is not acknowledged, which blocks {update}"))
                .evidence(&ack, "needs this key with the value \"true\"")
                .key(*key)
                .fix(fix.set(&ack, "true"))
        })
    });
    update.outcome(findings, "every gate is acknowledged")
}

export_policy!(POLICY, check);
