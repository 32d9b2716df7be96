//! The kinds that a signature can name without giving their API.

use forewarn_contract::ObjectNeed;
use forewarn_rule::kinds::{READINGS, Reading};

use crate::mistake::{Misplaced, require, suggestion};

/// API version, whether they are namespaced, and kinds. Of two kinds of one name, the first is meant.
const KNOWN: [(&str, bool, &str); 18] = [
    ("v1", true, "ConfigMap Service Endpoints ResourceQuota LimitRange"),
    ("v1", false, "PersistentVolume"),
    ("apps/v1", true, "ReplicaSet"),
    ("batch/v1", true, "CronJob"),
    (
        "config.openshift.io/v1",
        false,
        "APIServer Authentication Console DNS FeatureGate Image ImageDigestMirrorSet ImageTagMirrorSet Infrastructure Ingress Network OAuth OperatorHub Proxy Scheduler",
    ),
    (
        "operator.openshift.io/v1",
        false,
        "ClusterCSIDriver CloudCredential Etcd KubeAPIServer KubeControllerManager KubeScheduler Storage",
    ),
    ("operator.openshift.io/v1", true, "IngressController"),
    (
        "machineconfiguration.openshift.io/v1",
        false,
        "ContainerRuntimeConfig ControllerConfig KubeletConfig MachineConfig",
    ),
    ("machine.openshift.io/v1beta1", true, "MachineSet MachineHealthCheck"),
    ("machine.openshift.io/v1", true, "ControlPlaneMachineSet"),
    ("admissionregistration.k8s.io/v1", false, "MutatingWebhookConfiguration ValidatingWebhookConfiguration"),
    ("storage.k8s.io/v1", false, "StorageClass VolumeAttachment"),
    ("operators.coreos.com/v1", true, "OperatorGroup"),
    ("operators.coreos.com/v1alpha1", true, "InstallPlan"),
    ("k8s.ovn.org/v1", false, "EgressIP"),
    ("route.openshift.io/v1", true, "Route"),
    ("cloudcredential.openshift.io/v1", true, "CredentialsRequest"),
    ("metal3.io/v1alpha1", true, "BareMetalHost"),
];

pub fn of_reading(reading: &Reading) -> ObjectNeed {
    ObjectNeed {
        fields: reading.fields.iter().map(|&field| field.into()).collect(),
        ..bare(reading.api_version, reading.name, reading.plural, reading.namespaced)
    }
}

/// The index of the reading that this need stands for.
pub fn reading_of(need: &ObjectNeed) -> Option<usize> {
    READINGS.iter().position(|reading| reading.name == need.kind && of_reading(reading) == *need)
}

/// Every object of a kind, without fields. `api` is what the signature says: API version, plural and `namespaced`.
pub fn need(kind: &str, api: (&Option<String>, &Option<String>, bool)) -> Result<ObjectNeed, Misplaced> {
    if let (Some(api_version), plural, namespaced) = api {
        return Ok(bare(api_version, kind, &plural.clone().unwrap_or_else(|| plural_of(kind)), namespaced));
    }
    require(api.1.is_none() && !api.2, "plural", || {
        "`plural` and `namespaced` go with `api-version`".into()
    })?;
    known(kind, "; give its `api-version`, and `namespaced = true` if it is")
}

/// The error ends with `advice`, unless the kind is nearly a known one.
pub fn known(kind: &str, advice: &str) -> Result<ObjectNeed, Misplaced> {
    let judged = READINGS.iter().map(|it| bare(it.api_version, it.name, it.plural, it.namespaced));
    let others = KNOWN.iter().flat_map(|&(api_version, namespaced, kinds)| {
        kinds.split(' ').map(move |kind| bare(api_version, kind, &plural_of(kind), namespaced))
    });
    let all: Vec<_> = judged.chain(others).collect();
    all.iter().find(|need| need.kind == kind).cloned().ok_or_else(|| {
        let hint = suggestion(kind, all.iter().map(|need| need.kind.as_str()));
        let hint = hint.unwrap_or(advice.into());
        Misplaced { path: "kind".into(), message: format!("forewarn does not know the kind `{kind}`{hint}") }
    })
}

fn bare(api_version: &str, kind: &str, plural: &str, namespaced: bool) -> ObjectNeed {
    let (api_version, kind, plural) = (api_version.into(), kind.into(), plural.into());
    ObjectNeed {
        api_version,
        kind,
        plural,
        namespaced,
        namespace: None,
        name: None,
        fields: [].into(),
        gated: false,
        judged_alone: false,
    }
}

fn plural_of(kind: &str) -> String {
    match kind.to_lowercase() {
        name if name == "endpoints" || name.ends_with("constraints") => name,
        name if name.ends_with('s') => name + "es",
        name => name.strip_suffix('y').map_or(format!("{name}s"), |stem| format!("{stem}ies")),
    }
}
