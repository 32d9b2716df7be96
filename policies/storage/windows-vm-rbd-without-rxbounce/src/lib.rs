use std::collections::{BTreeMap, BTreeSet};

use forewarn_sdk::prelude::*;

/// A volume keeps the options that its class had when it was created, so the class does not decide.
const VOLUMES: Need = Need::cluster("v1", "PersistentVolume", "persistentvolumes").fields(&[
    "spec.volumeMode",
    "spec.claimRef.namespace",
    "spec.claimRef.name",
    "spec.csi.driver",
    "spec.csi.volumeAttributes.mounter",
    "spec.csi.volumeAttributes.mapOptions",
    "status.phase",
]);
const GUESTS: Need = Need::namespaced("kubevirt.io/v1", "VirtualMachineInstance", "virtualmachineinstances")
    .fields(&[
        "metadata.annotations[vm.kubevirt.io/os]",
        "metadata.annotations[kubevirt.io/cluster-preference-name]",
        "spec.volumes.*.dataVolume.name",
        "spec.volumes.*.persistentVolumeClaim.claimName",
        "status.guestOSInfo.name",
    ]);
const DEFINITIONS: Need = Need::namespaced("kubevirt.io/v1", "VirtualMachine", "virtualmachines").fields(&[
    "spec.preference.name",
    "spec.template.metadata.annotations[vm.kubevirt.io/os]",
    "spec.template.spec.volumes.*.dataVolume.name",
    "spec.template.spec.volumes.*.persistentVolumeClaim.claimName",
    "status.ready",
]);

const POLICY: Policy = Policy {
    id: "windows-vm-rbd-without-rxbounce",
    aliases: &["VMStorageClassWarning"],
    title: "A Windows VM has a Ceph RBD disk without a bounce buffer",
    severity: Severity::High,
    explanation: "Without the map option krbd:rxbounce, the kernel's RBD client reads straight into the guest's \
        memory. The way Windows uses its buffers then makes checksums fail, and the data is sent again. Enough of \
        that saturates the storage network and slows everything that uses it.",
    remedy: "Use a StorageClass whose `mapOptions` has krbd:rxbounce, such as \
        ocs-storagecluster-ceph-rbd-virtualization. Existing volumes keep their options, so move each disk to a \
        new volume of that class.",
    references: &[(
        "Red Hat's runbook",
        "https://github.com/openshift/runbooks/blob/82bd2d9d3789/alerts/openshift-virtualization-operator/VMStorageClassWarning.md",
    )],
    first_minor: Some("4.1"),
    objects: &[VOLUMES, GUESTS, DEFINITIONS],
    ..Policy::DEFAULT
};

pub const LISTING: &str =
    r#"{"search": {"objects": [0, 1, 2], "unknown": "cannot be ruled out without every PersistentVolume"}}"#;

fn check(input: &Input) -> Outcome {
    let [volumes, guests, definitions] = [VOLUMES, GUESTS, DEFINITIONS].map(|need| input.objects(&need));
    if [guests, definitions].iter().all(|all| all.is_complete() && all.is_empty()) {
        return Outcome::clear("the cluster has no virtual machine");
    }
    let by_claim: BTreeMap<_, _> = volumes
        .iter()
        .filter(|volume| lacks_bounce_buffer(volume))
        .map(|volume| {
            ((volume.get("spec.claimRef.namespace").text(), volume.get("spec.claimRef.name").text()), volume)
        })
        .collect();
    if by_claim.is_empty() {
        return Outcome::clear("no RBD block volume lacks krbd:rxbounce").requires(volumes);
    }

    let running: BTreeSet<_> = guests.iter().map(|guest| (guest.namespace(), guest.name())).collect();
    let others = definitions.iter().filter(|it| !running.contains(&(it.namespace(), it.name())));
    let findings = guests.iter().chain(others).filter_map(|guest| {
        let is_instance = guest.kind() == "VirtualMachineInstance";
        let disks =
            guest.get(if is_instance { "spec.volumes" } else { "spec.template.spec.volumes" }).items();
        let mut claims =
            disks.flat_map(|disk| [disk.get("dataVolume.name"), disk.get("persistentVolumeClaim.claimName")]);
        let (claim, volume) = claims
            .find_map(|claim| Some((claim.clone(), *by_claim.get(&(guest.namespace(), claim.text()))?)))?;
        let disk = format!("its disk {} lacks krbd:rxbounce", claim.text());
        let finding = match runs_windows(guest) {
            Some(true) if is_instance || guest.get("status.ready").is_true() => {
                Finding::affected(&claim, format!("{guest} runs Windows, and {disk}"))
            }
            Some(true) => {
                Finding::at_risk(&claim, format!("{guest} runs Windows once it is started, and {disk}"))
            }
            Some(false) => return None,
            None => Finding::possible(&claim, format!("{guest} may run Windows, and {disk}")),
        };
        Some(finding.evidence(&volume.get("spec.csi.volumeAttributes.mapOptions"), "no krbd:rxbounce"))
    });
    let outcome = Outcome::from_findings(findings, "no Windows VM has an RBD disk without krbd:rxbounce");
    if outcome.verdict() == Verdict::Unknown {
        let collect = "start the QEMU guest agent in the VM, then run `oc get vmi -A -o yaml`";
        return outcome.missing(Missing::new("the guest's operating system", collect));
    }
    outcome.requires(guests).requires(definitions).requires(volumes)
}

fn lacks_bounce_buffer(volume: &Object) -> bool {
    let attributes = volume.get("spec.csi.volumeAttributes");
    volume.get("spec.csi.driver").text().ends_with("rbd.csi.ceph.com")
        && volume.get("spec.volumeMode").is("Block")
        && volume.get("status.phase").is("Bound")
        && matches!(attributes.get("mounter").text(), "" | "rbd")
        && !attributes.get("mapOptions").text().contains("rxbounce")
}

/// The guest agent's word counts before the template's. A preference has any name, so it can only confirm.
fn runs_windows(guest: &Object) -> Option<bool> {
    let is_windows = |name: &Field| name.text().to_ascii_lowercase().contains("windows");
    let systems = [
        guest.get("status.guestOSInfo.name"),
        guest.annotation("vm.kubevirt.io/os"),
        guest.get("spec.template.metadata.annotations[vm.kubevirt.io/os]"),
    ];
    let preferences =
        [guest.annotation("kubevirt.io/cluster-preference-name"), guest.get("spec.preference.name")];
    let system = systems.iter().find(|name| !name.is_empty());
    system.map(is_windows).or_else(|| preferences.iter().any(is_windows).then_some(true))
}

export_policy!(POLICY, check, LISTING);
