//! The configuration that makes an API server call `/validate`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{Gate, NAME, Server, object};

/// One webhook for each namespace, so that a gate on one ConfigMap does not draw all of them here.
pub(super) fn configuration(gates: &BTreeSet<Gate>, server: &Server, ca_bundle: Option<String>) -> Value {
    let mut rules: BTreeMap<Option<&str>, Vec<Value>> = BTreeMap::new();
    for gate in gates {
        let is_wider = |other: &Gate| {
            other.scope.namespace.is_none() && (&other.group, &other.plural) == (&gate.group, &gate.plural)
        };
        let namespace = gate.scope.namespace.as_deref().filter(|_| !gates.iter().any(is_wider));
        let rule = json!({
            "apiGroups": [gate.group],
            "apiVersions": [gate.version],
            "operations": ["CREATE", "UPDATE"],
            "resources": [gate.plural],
            "scope": if gate.namespaced { "Namespaced" } else { "Cluster" },
        });
        let rules = rules.entry(namespace).or_default();
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    }
    let mut client = json!({"service": {"namespace": server.namespace, "name": NAME, "path": "/validate"}});
    if let Some(bundle) = &ca_bundle {
        client["caBundle"] = bundle.as_str().into();
    }
    let webhooks = rules.into_iter().map(|(namespace, rules)| {
        // The server must be able to start while it is down.
        let (operator, value) = namespace.map_or(("NotIn", &*server.namespace), |name| ("In", name));
        let selector = json!({"key": "kubernetes.io/metadata.name", "operator": operator, "values": [value]});
        json!({
            "name": namespace.map_or("cluster.forewarn.internal".into(), |name| format!("{name}.ns.forewarn.internal")),
            "admissionReviewVersions": ["v1"],
            "clientConfig": client,
            "failurePolicy": "Ignore",
            "namespaceSelector": {"matchExpressions": [selector]},
            "rules": rules,
            "sideEffects": "None",
            "timeoutSeconds": 10,
        })
    });
    let webhooks = json!({"webhooks": webhooks.collect::<Vec<_>>()});
    let mut configuration =
        object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", None, NAME, webhooks);
    if ca_bundle.is_none() {
        configuration["metadata"]["annotations"] =
            json!({"service.beta.openshift.io/inject-cabundle": "true"});
    }
    configuration
}
