//! Gatekeeper's Provider, ConstraintTemplate and Constraint.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Gate, NAME, Server, object};
use crate::Mode;

const REGO: &str = include_str!("template.rego");
const KIND: &str = "ForewarnKnownIssues";
/// Gatekeeper's own webhook is given 3 s. Without a timeout, every call would be late.
const TIMEOUT_SECONDS: u32 = 2;

pub(super) fn objects(gates: &BTreeSet<Gate>, server: &Server, mode: Mode, ca_bundle: &str) -> [Value; 3] {
    let url = format!("https://{NAME}.{}.svc:443/gatekeeper?timeout={TIMEOUT_SECONDS}s", server.namespace);
    let provider = json!({"spec": {"url": url, "timeout": TIMEOUT_SECONDS, "caBundle": ca_bundle}});
    let parameters = json!({"type": "object", "properties": {"reportErrors": {
        "type": "boolean",
        "description": "Raise a violation when a policy or the provider fails.",
    }}});
    let template = json!({"spec": {
        "crd": {"spec": {"names": {"kind": KIND}, "validation": {"openAPIV3Schema": parameters}}},
        "targets": [{"target": "admission.k8s.gatekeeper.sh", "rego": rego(gates)}],
    }});
    let kinds: BTreeSet<_> = gates.iter().map(|gate| (&gate.group, &gate.kind)).collect();
    let kinds: Vec<_> =
        kinds.iter().map(|(group, kind)| json!({"apiGroups": [group], "kinds": [kind]})).collect();
    let constraint = json!({"spec": {
        "enforcementAction": if mode == Mode::Enforce { "deny" } else { "warn" },
        "match": {"kinds": kinds},
        // Where a violation denies, a failure must not be one.
        "parameters": {"reportErrors": mode == Mode::Warn},
    }});
    [
        object("externaldata.gatekeeper.sh/v1beta1", "Provider", None, NAME, provider),
        object("templates.gatekeeper.sh/v1", "ConstraintTemplate", None, &KIND.to_lowercase(), template),
        object("constraints.gatekeeper.sh/v1beta1", KIND, None, NAME, constraint),
    ]
}

/// A Constraint matches by kind. The table keeps other objects of these kinds from the provider.
fn rego(gates: &BTreeSet<Gate>) -> String {
    let rows = gates.iter().map(|gate| {
        let mut row = json!({"group": gate.group, "kind": gate.kind});
        for (key, value) in [("namespace", &gate.scope.namespace), ("name", &gate.scope.name)] {
            value.iter().for_each(|value| row[key] = value.as_str().into());
        }
        format!("  {row}")
    });
    format!("{REGO}\ngates := [\n{}\n]\n", rows.collect::<Vec<_>>().join(",\n"))
}
