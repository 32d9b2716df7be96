use forewarn_sdk::prelude::*;

const INSIGHTS: Need = kinds::CLUSTER_OPERATOR.named("insights").fields(&["status.conditions"]);

const POLICY: Policy = Policy {
    id: "insights-stuck-on-entitlements",
    aliases: &["OCPBUGS-22226"],
    title: "The Insights operator is down after it failed to pull entitlement certificates",
    severity: Severity::Low,
    explanation: "The Insights operator fetches the cluster's Simple Content Access certificates. After a failed \
        attempt it can stay unavailable until it is restarted. Many healthy clusters report a failed pull, for \
        instance when their account has no such access, so it counts only while the operator is down.",
    remedy: "Restart the operator with `oc delete pods -l app=insights-operator -n openshift-insights`. If it goes \
        down again, check that the cluster can reach the address in the condition's message.",
    references: &[(
        "How Red Hat's site reliability tooling detects it",
        "https://github.com/openshift/configuration-anomaly-detection/blob/06abfbef1980/pkg/investigations/insightsoperatordown/insightsoperatordown.go",
    )],
    first_minor: Some("4.1"),
    objects: &[INSIGHTS],
    ..Policy::DEFAULT
};

pub const KNOWN_BY: &str = r#"{
    "phrases": ["Failed to pull SCA certs"],
    "search": {
        "objects": [0],
        "clear": "the Insights operator is not down over a failed certificate pull",
        "unknown": "cannot be ruled out without ClusterOperator insights"
    }
}"#;

fn check(input: &Input) -> Outcome {
    let operators = input.objects(&INSIGHTS);
    let findings = operators.iter().filter_map(stuck);
    Outcome::from_findings(findings, "the Insights operator is not down over a failed certificate pull")
        .requires(operators)
}

fn stuck(operator: &Object) -> Option<Finding> {
    let unavailable = operator.condition_with_status("Available", "False")?;
    let message = operator.condition("SCAAvailable")?.get("message");
    message.text().contains("Failed to pull SCA certs").then(|| {
        Finding::affected(
            &message,
            format!("{operator} is down and failed to pull its entitlement certificates"),
        )
        .evidence(&unavailable.get("status"), "not available")
    })
}

export_policy!(POLICY, check, KNOWN_BY);
