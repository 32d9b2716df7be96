use forewarn_sdk::prelude::*;

const CLUSTER_VERSION: Need = kinds::CLUSTER_VERSION.fields(&["spec.overrides"]).gated();
const ALL_MANAGED: &str = "no override leaves an object unmanaged";

const POLICY: Policy = Policy {
    id: "unmanaged-overrides-set",
    aliases: &["ClusterVersionOverridesSet"],
    title: "ClusterVersion overrides block updates",
    severity: Severity::High,
    explanation: "An override with `unmanaged: true` takes an object out of the cluster version operator's \
        hands, so an update would leave it behind. The operator starts no update to another minor while such an \
        override exists. From 4.6 to 4.21 it refuses patch updates as well.",
    remedy: "Find out why each override was added, then remove it from `spec.overrides` with \
        `oc edit clusterversion version`. The operator then restores the object as the release defines it.",
    references: &[
        (
            "The cluster version operator's check",
            "https://github.com/openshift/cluster-version-operator/blob/6e719331fb58/pkg/payload/precondition/clusterversion/upgradeable.go",
        ),
        (
            "The change that allows patch updates",
            "https://github.com/openshift/cluster-version-operator/commit/6f8f9845474b1b5591d437c362feeffac0a551e3",
        ),
    ],
    first_minor: Some("4.1"),
    updates: Updates::Considered,
    objects: &[CLUSTER_VERSION],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    let versions = input.objects(&CLUSTER_VERSION);
    let outcome = match (refused_patch(&input.cluster), input.cluster.next_minor_update()) {
        (Some(target), _) => {
            let raise = |place: &Field, fault: &str| {
                Finding::at_risk(place, format!("{fault}, which blocks the update to {target}")).for_update()
            };
            Outcome::from_findings(unmanaged(versions, raise), ALL_MANAGED)
        }
        (None, Ok(update)) => {
            let raise =
                |place: &Field, fault: &str| update.finding(place, format!("{fault}, which blocks {update}"));
            update.outcome(unmanaged(versions, raise), ALL_MANAGED)
        }
        (None, Err(outcome)) => return outcome,
    };
    outcome.requires(versions)
}

/// The target of a patch update that has not begun, on a release that checks overrides before one.
fn refused_patch(cluster: &Cluster) -> Option<&Version> {
    let update = cluster.update.as_ref().filter(|update| update.state != UpdateState::InProgress)?;
    let minor = update.source.as_ref()?.minor();
    (minor == update.target.minor() && ((4, 6)..=(4, 21)).contains(&minor)).then_some(&update.target)
}

fn unmanaged(versions: &Objects, raise: impl Fn(&Field, &str) -> Finding) -> Vec<Finding> {
    let overrides = versions.iter().flat_map(|version| version.get("spec.overrides").items());
    let findings = overrides.filter(|entry| entry.get("unmanaged").is_true()).map(|entry| {
        let [kind, namespace, name] = ["kind", "namespace", "name"].map(|key| entry.get(key).text());
        let unmanaged = entry.get("unmanaged");
        let fix = Fix::needs_review(
            format!("let the cluster manage {kind} {name} again"),
            "changes that were made to that object by hand are reverted",
        );
        raise(&unmanaged, &format!("an override leaves {kind} {name} unmanaged"))
            .key(format!("{kind}/{namespace}/{name}"))
            .fix(fix.set(&unmanaged, false))
    });
    findings.collect()
}

export_policy!(POLICY, check);
