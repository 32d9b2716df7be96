//! Small inputs that several tests start from.

use serde_json::{Value, json};

pub const ROOT_VOLUME: &str = "openstack-root-volume-zone";

/// An OpenStack Machine. Without a volume zone it is at risk.
pub fn machine(name: &str, volume_zone: Option<&str>) -> Value {
    let mut volume = json!({"diskSize": 100});
    if let Some(zone) = volume_zone {
        volume["availabilityZone"] = zone.into();
    }
    json!({
        "apiVersion": "machine.openshift.io/v1beta1",
        "kind": "Machine",
        "metadata": {"name": name, "namespace": "openshift-machine-api", "resourceVersion": "7", "uid": name},
        "spec": {"providerSpec": {"value": {"availabilityZone": "az1", "kind": "OpenstackProviderSpec", "rootVolume": volume}}},
    })
}

/// The same as [`machine`] without a volume zone, in YAML. `rootVolume` is on line 13.
pub fn machine_yaml(name: &str) -> String {
    format!(
        "apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  name: {name}
  namespace: openshift-machine-api
  resourceVersion: \"7\"
  uid: {name}
spec:
  providerSpec:
    value:
      availabilityZone: az1
      kind: OpenstackProviderSpec
      rootVolume:
        diskSize: 100
"
    )
}

/// Documents as `oc get -o yaml` lists them.
pub fn yaml_list(documents: impl IntoIterator<Item = String>) -> String {
    let items: String =
        documents.into_iter().map(|item| format!("- {}\n", item.trim_end().replace('\n', "\n  "))).collect();
    format!("apiVersion: v1\nitems:\n{items}kind: List\nmetadata:\n  resourceVersion: \"\"\n")
}

/// `history` is newest first, as pairs of state and version.
pub fn cluster_version(history: &[(&str, &str)]) -> Value {
    let entries: Vec<_> =
        history.iter().map(|(state, version)| json!({"state": state, "version": version})).collect();
    json!({
        "apiVersion": "config.openshift.io/v1",
        "kind": "ClusterVersion",
        "metadata": {"name": "version", "uid": "1"},
        "status": {"desired": {"version": history[0].1}, "history": entries},
    })
}

/// It says that the platform is OpenStack and nothing of its machines, so [`ROOT_VOLUME`] is unknown.
pub fn openstack_infrastructure() -> Value {
    json!({
        "apiVersion": "config.openshift.io/v1",
        "kind": "Infrastructure",
        "metadata": {"name": "cluster", "uid": "1"},
        "status": {"platformStatus": {"type": "OpenStack"}},
    })
}

pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
    json!({"apiVersion": "v1", "items": Vec::from_iter(items), "kind": "List"})
}

pub fn tar<C: AsRef<[u8]>>(files: impl IntoIterator<Item = (&'static str, C)>) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.as_ref().len() as u64);
        archive.append_data(&mut header, name, content.as_ref()).unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut encoder, content.as_ref()).unwrap();
    encoder.finish().unwrap()
}
