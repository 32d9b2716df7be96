//! Made-up clusters for the mock and the real API server, and ways to compare what is read of them.

use std::collections::BTreeMap;
use std::io::Read;

use serde_json::{Value, json};

use crate::Run;
use crate::cluster_mock::{Content, log_path};

pub const MACHINE_API: &str = "openshift-machine-api";
pub const CLOUD_MANAGER: &str = "openshift-cloud-controller-manager";
pub const CLOUD_MANAGER_POD: &str = "azure-cloud-controller-manager-6c9d7-q4x8n";
/// Every credential in these clusters starts with it.
pub const CREDENTIAL: &str = "hunter2";

/// `rest` holds the fields other than those that name it.
pub fn object(api_version: &str, kind: &str, namespace: Option<&str>, name: &str, mut rest: Value) -> Value {
    rest["apiVersion"] = api_version.into();
    rest["kind"] = kind.into();
    rest["metadata"]["name"] = name.into();
    rest["metadata"]["creationTimestamp"] = "2024-01-15T08:00:00Z".into();
    if let Some(namespace) = namespace {
        rest["metadata"]["namespace"] = namespace.into();
    }
    rest
}

/// A running cluster's ClusterVersion and Infrastructure. `history` has the newest version first.
pub fn identity(platform: &Value, history: &[&str]) -> Vec<Value> {
    let entries: Vec<_> =
        history.iter().map(|version| json!({"state": "Completed", "version": version})).collect();
    let version = json!({"status": {"desired": {"version": history[0]}, "history": entries}});
    let infrastructure = json!({"status": {"platformStatus": platform}});
    vec![
        object("config.openshift.io/v1", "ClusterVersion", None, "version", version),
        object("config.openshift.io/v1", "Infrastructure", None, "cluster", infrastructure),
    ]
}

pub fn pod(namespace: &str, name: &str) -> Value {
    let spec = json!({"spec": {"containers": [{"name": "main", "image": "registry.example.com/main"}]}});
    object("v1", "Pod", Some(namespace), name, spec)
}

/// A master whose root volume has a zone only if one is given.
pub fn openstack_machine(name: &str, volume_zone: Option<&str>) -> Value {
    let mut provider = json!({"kind": "OpenstackProviderSpec", "availabilityZone": "rack-a", "rootVolume": {"diskSize": 40}});
    if let Some(zone) = volume_zone {
        provider["rootVolume"]["availabilityZone"] = zone.into();
    }
    let rest = json!({
        "metadata": {"labels": {"machine.openshift.io/cluster-api-machine-role": "master"}},
        "spec": {"providerSpec": {"value": provider}},
        "status": {"phase": "Running"},
    });
    object("machine.openshift.io/v1beta1", "Machine", Some(MACHINE_API), name, rest)
}

pub fn openstack(machines: impl IntoIterator<Item = Value>) -> Content {
    let mut objects = identity(&json!({"type": "OpenStack"}), &["4.14.2", "4.13.20"]);
    objects.extend(machines);
    Content { objects, ..Content::default() }
}

/// Azure Stack Hub with no `vmType` in its cloud config and a control plane template without a size.
pub fn stack_hub(version: &str) -> Content {
    let config = json!({
        "cloud": "AzureStackCloud",
        "aadClientSecret": format!("{CREDENTIAL}-in-the-config"),
        "resourceGroup": "undeclared-group",
        "loadBalancerSku": "basic",
    });
    let config_map = |namespace, name, key: &str| {
        object("v1", "ConfigMap", Some(namespace), name, json!({"data": {key: format!("{config:#}")}}))
    };
    let install_config = format!(
        "apiVersion: v1\nbaseDomain: example.com\nplatform:\n  azure:\n    cloudName: AzureStackCloud\n\
         pullSecret: '{{\"auths\":{{\"registry.example.com\":{{\"auth\":\"{CREDENTIAL}-to-pull\"}}}}}}'\n"
    );
    let provider = json!({"kind": "AzureMachineProviderSpec", "location": "north"});
    let template =
        json!({"machines_v1beta1_machine_openshift_io": {"spec": {"providerSpec": {"value": provider}}}});
    let set = json!({"spec": {"state": "Active", "template": template}});
    let platform = json!({"type": "Azure", "azure": {"cloudName": "AzureStackCloud"}});
    let mut objects = identity(&platform, &[version, "4.13.17"]);
    objects.extend([
        config_map("openshift-config", "cloud-provider-config", "config"),
        config_map(CLOUD_MANAGER, "cloud-conf", "cloud.conf"),
        object(
            "v1",
            "ConfigMap",
            Some("kube-system"),
            "cluster-config-v1",
            json!({"data": {"install-config": install_config}}),
        ),
        object("machine.openshift.io/v1", "ControlPlaneMachineSet", Some(MACHINE_API), "cluster", set),
    ]);
    Content { objects, ..Content::default() }
}

/// As [`stack_hub`], with a cloud controller manager whose log of this age shows the fault.
pub fn stack_hub_with_log(version: &str, age: &str) -> Content {
    let log = format!(
        "2024-03-04T09:12:39.000000000Z I0304 an unremarkable line\n\
         2024-03-04T09:12:40.118300000Z I0304 password={CREDENTIAL}-in-the-log EnsureHostsInPool skips node \
         tern-worker-1 because VMAS nodes couldn't be added to basic LB with VMSS backends\n"
    );
    let mut content = stack_hub(version);
    content.objects.extend([pod(CLOUD_MANAGER, CLOUD_MANAGER_POD), pod(CLOUD_MANAGER, "another-pod")]);
    content.logs.insert(log_path(CLOUD_MANAGER, CLOUD_MANAGER_POD, "cloud-controller-manager", age), log);
    content
}

/// Each policy's verdict, reason and findings in a JSON report, without the places in files.
pub fn conclusions(run: &Run) -> BTreeMap<String, Value> {
    let report = run.json();
    let conclusion = |result: &Value| {
        let findings = result["findings"].as_array().unwrap().iter();
        let findings: Vec<_> =
            findings.map(|one| json!([one["verdict"], one["object"], one["message"]])).collect();
        (result["id"].as_str().unwrap().into(), json!([result["verdict"], result["reason"], findings]))
    };
    report["results"].as_array().unwrap().iter().map(conclusion).collect()
}

/// The names and contents of a tar.gz, in its order.
pub fn unpack(archive: &[u8]) -> Vec<(String, String)> {
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(archive));
    let file = |mut entry: tar::Entry<'_, _>| {
        let mut content = String::new();
        entry.read_to_string(&mut content).unwrap();
        (entry.path().unwrap().display().to_string(), content)
    };
    archive.entries().unwrap().map(Result::unwrap).map(file).collect()
}
