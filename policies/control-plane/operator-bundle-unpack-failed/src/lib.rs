use forewarn_sdk::prelude::*;

const SUBSCRIPTIONS: Need =
    Need::namespaced("operators.coreos.com/v1alpha1", "Subscription", "subscriptions").fields(&[
        "status.conditions.*.type",
        "status.conditions.*.status",
        "status.conditions.*.reason",
        "status.conditions.*.message",
    ]);
const MESSAGES: Need = Need::cluster("forewarn/v1", "Message", "messages").fields(&["lines"]);

const POLICY: Policy = Policy {
    id: "operator-bundle-unpack-failed",
    aliases: &["BundleUnpackFailed"],
    title: "A Subscription is stuck on a bundle that could not be unpacked",
    severity: Severity::Medium,
    explanation: "Operator Lifecycle Manager unpacks an operator's bundle with a Job, which fails when the bundle \
        image cannot be pulled in time. The failed Job stays, and the operator is neither installed nor updated \
        even after the image becomes reachable. Every Subscription in the same namespace reports the failure.",
    remedy: "Make the bundle image reachable. Find the failed Job and its ConfigMap with \
        `oc get job,configmap -n openshift-marketplace` and delete both. Delete the operator's Subscription and \
        ClusterServiceVersion, then subscribe again.",
    references: &[(
        "Refreshing failing subscriptions",
        "https://github.com/openshift/openshift-docs/blob/23d2b91651bb/modules/olm-refresh-subs.adoc",
    )],
    first_minor: Some("4.1"),
    objects: &[SUBSCRIPTIONS, MESSAGES],
    ..Policy::DEFAULT
};

pub const KNOWN_BY: &str = r#"{
    "phrases": ["bundle unpacking failed", "BundleUnpackFailed"],
    "search": {
        "objects": [0],
        "narrowed": [1],
        "clear": "no Subscription reports a failed unpack",
        "unknown": "cannot be ruled out without every Subscription in all namespaces"
    }
}"#;

fn check(input: &Input) -> Outcome {
    let subscriptions = input.objects(&SUBSCRIPTIONS);
    let findings =
        subscriptions.iter().filter_map(failure).chain(input.objects(&MESSAGES).iter().filter_map(pasted));
    let outcome = Outcome::from_findings(findings, "no Subscription reports a failed unpack");
    match outcome.verdict() {
        Verdict::Unknown => {
            outcome.missing(Missing::new("why the InstallPlan failed", "oc describe installplans -A"))
        }
        _ => outcome.requires(subscriptions),
    }
}

fn tells_of_unpacking(message: &Field<'_>) -> bool {
    message.text().to_ascii_lowercase().contains("bundle unpacking failed")
}

fn pasted(message: &Object) -> Option<Finding> {
    let line = message.get("lines").items().find(tells_of_unpacking)?;
    Some(Finding::affected(&line, "an operator is stuck because a bundle could not be unpacked"))
}

fn failure(subscription: &Object) -> Option<Finding> {
    let name = || format!("{subscription} in {}", subscription.namespace());
    let stuck = |place| {
        Finding::affected(&place, format!("{} is stuck because a bundle could not be unpacked", name()))
    };
    // OLM uses the same condition for a failed write of the InstallPlan, which it retries.
    let unpack = subscription.condition_with_status("BundleUnpackFailed", "True");
    if let Some(unpack) = unpack.filter(|unpack| !unpack.get("reason").is("EnsureInstallPlanFailed")) {
        return Some(stuck(unpack.get("type")));
    }
    // Before 4.14 the InstallPlan fails instead, and 4.8 does not pass on its message.
    let plan = subscription.condition_with_status("InstallPlanFailed", "True")?;
    let (reason, message) = (plan.get("reason"), plan.get("message"));
    if tells_of_unpacking(&message) {
        return Some(stuck(message));
    }
    (message.is_empty() && reason.is("InstallCheckFailed")).then(|| {
        Finding::possible(
            &reason,
            format!("{} is stuck, perhaps on a bundle that could not be unpacked", name()),
        )
    })
}

export_policy!(POLICY, check, KNOWN_BY);
