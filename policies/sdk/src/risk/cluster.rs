//! What kind of cluster it is: platform, product and age.

use super::Condition;
use crate::{Fact, Field, Input, Missing, Need, Version, kinds};

const INSTALLER_RECORD: Need = kinds::CONFIG_MAP.namespace("openshift-config").fields(&["data.invoker"]);

/// For [`hosted`].
pub const INSTALL: Need = INSTALLER_RECORD.named("openshift-install");

/// For [`hosted`].
pub const INSTALL_MANIFESTS: Need = INSTALLER_RECORD.named("openshift-install-manifests");

/// For [`aro`].
pub const ARO_OPERATOR: Need = kinds::CLUSTER_OPERATOR.named("aro").fields(&["status.conditions.*.status"]);

/// For [`capability`].
pub const CAPABILITIES: Need = kinds::CLUSTER_VERSION.fields(&["status.capabilities"]);

/// Holds for every cluster: the update alone decides.
pub fn always() -> Condition {
    Condition::known(true, "Red Hat exempts no cluster")
}

/// The cluster runs on one of `platforms`.
pub fn platform(input: &Input, platforms: &[&str]) -> Condition {
    match input.cluster.platform.as_deref() {
        Some(platform) => Condition::shown(
            platforms.contains(&platform),
            &Fact::Platform,
            format!("the platform is {platform}"),
        ),
        None => {
            Condition::unknown(&format!("the platform is {}", platforms.join(" or ")), Missing::platform())
        }
    }
}

/// HyperShift hosts the control plane. Needs [`INSTALL`] and [`INSTALL_MANIFESTS`].
pub fn hosted(input: &Input) -> Condition {
    const STATEMENTS: [&str; 2] = ["the control plane is hosted", "the cluster is standalone, not hosted"];
    let records = [&INSTALL, &INSTALL_MANIFESTS];
    let found = records.into_iter().find(|need| input.object(need).is_some());
    match found.or_else(|| records.into_iter().find(|need| !input.objects(need).is_complete())) {
        Some(need) => Condition::setting(input, need, STATEMENTS, "data.invoker", |by| by.is("hypershift")),
        None => Condition::known(false, STATEMENTS[1]),
    }
}

/// The cluster is Azure Red Hat OpenShift. Needs [`ARO_OPERATOR`].
pub fn aro(input: &Input) -> Condition {
    let is_decided = |condition: Field<'_>| matches!(condition.get("status").text(), "True" | "False");
    let operator = Condition::any(input, &ARO_OPERATOR, "marks the cluster as ARO", |operator| {
        operator.get("status.conditions").items().any(is_decided).then(|| operator.get("metadata.name"))
    });
    match input.cluster.platform.as_deref() {
        // `None` is no proof of where the machines run.
        Some(platform) if operator.holds().is_none() && !matches!(platform, "Azure" | "None") => {
            Condition::shown(false, &Fact::Platform, format!("a cluster on {platform} is not ARO"))
        }
        _ => operator.otherwise("the cluster is not ARO"),
    }
}

/// The oldest entry of the version history is of the minor `last` or an earlier one.
///
/// Releases up to 4.9 could drop the first entries, so rules that mean an earlier minor say 4.9.
pub fn installed_by(input: &Input, last: (u32, u32)) -> Condition {
    match &input.cluster.initial_version {
        Some(first) => Condition::shown(first.minor() <= last, &Fact::InitialVersion, origin(first)),
        None => Condition::unknown(
            &format!("the cluster was installed at {}.{} or earlier", last.0, last.1),
            Missing::version_history(),
        ),
    }
}

/// Says where the cluster began. A bare minor comes from the installer's record, not from the history.
pub fn origin(first: &Version) -> String {
    if first.is_bare_minor() {
        format!("the cluster was installed at {first}")
    } else {
        format!("the version history starts at {first}")
    }
}

/// The capability `name` is enabled; unknown if the cluster does not know it. Needs [`CAPABILITIES`].
pub fn capability(input: &Input, name: &str) -> Condition {
    let enabled = format!("the {name} capability is enabled");
    let entry = |list| input.object(&CAPABILITIES)?.get(list).items().find(|entry| entry.is(name));
    if let Some(entry) = entry("status.capabilities.enabledCapabilities") {
        return Condition::shown(true, &entry, enabled);
    }
    match entry("status.capabilities.knownCapabilities") {
        Some(entry) => Condition::shown(false, &entry, format!("the {name} capability is disabled")),
        None => Condition::unknown(&enabled, missing_capabilities(input)),
    }
}

/// `condition`, which cannot hold without the capability `name`. A gather has no folder for a component
/// that is disabled, so there only the capability decides. Needs [`CAPABILITIES`].
pub fn within_capability(input: &Input, name: &str, condition: Condition) -> Condition {
    let enabled = capability(input, name);
    if condition.holds().is_none() && enabled.holds() == Some(false) { enabled } else { condition }
}

/// A ClusterVersion from before an assumed stop may be too old to know the capability.
fn missing_capabilities(input: &Input) -> Missing {
    let current = input.cluster.version.as_ref().map(Version::minor);
    let source = input.cluster.update.as_ref().and_then(|update| update.source.as_ref()).map(Version::minor);
    match source {
        Some((major, minor)) if source != current && input.object(&CAPABILITIES).is_some() => Missing::new(
            format!("data from the cluster at {major}.{minor}"),
            format!("run `oc adm must-gather` once the cluster runs {major}.{minor}"),
        ),
        _ => Missing::new("the cluster's capabilities", "oc get clusterversion version -o yaml"),
    }
}
