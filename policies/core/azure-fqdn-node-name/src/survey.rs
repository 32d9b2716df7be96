//! What the running system shows in its Nodes and in the installer's output.

use std::collections::BTreeSet;

use forewarn_sdk::prelude::*;

use crate::{OVERRIDE, PLAYBOOK, REFUSAL, REMOVAL, REMOVED};

/// What the data has shown so far.
#[derive(Default)]
pub struct Survey {
    pub installer: Option<Version>,
    pub release: Option<(u32, u32)>,
    /// A journal or a Node shows the Azure cloud provider at work.
    pub provider_is_on: bool,
    /// Dotted node names under which a journal shows the failure.
    pub failed: BTreeSet<String>,
    /// The names and addresses of the Nodes that are named like their VM.
    pub registered: BTreeSet<String>,
    pub findings: Vec<Finding>,
    /// Why something could not be judged, and what would decide it.
    pub doubts: Vec<(&'static str, Missing)>,
    /// Why something that was judged is fine.
    pub pass: Option<&'static str>,
}

impl Survey {
    pub fn nodes(&mut self, nodes: &Objects) {
        let is_named_like_vm =
            |node: &Object| azure::vm_of(node).is_some_and(|vm| vm.eq_ignore_ascii_case(node.name()));
        if nodes.iter().any(|node| azure::vm_of(node).is_some()) {
            self.pass = Some(match nodes.iter().all(is_named_like_vm) {
                true => "each Node supplied is registered under the name of its VM",
                false => "no Node supplied has a dotted name that differs from its VM's",
            });
        }
        for node in nodes.iter() {
            match azure::vm_of(node) {
                Some(vm) if is_named_like_vm(node) => {
                    let addresses =
                        node.get("status.addresses").items().map(|entry| entry.key("address").text());
                    for name in addresses.chain([vm]) {
                        self.registered.insert(name.to_ascii_lowercase());
                    }
                }
                Some(vm) if node.name().contains('.') => {
                    let message =
                        format!("{node} runs on the VM {vm}, so the cloud provider cannot find it by name");
                    self.findings.push(
                        Finding::affected(node, message).evidence(&node.get("spec.providerID"), "its VM"),
                    );
                }
                None if node.name().contains('.') => {
                    let vm = Missing::new(
                        "the name of the VM behind each Node that has a dotted name",
                        "az vm list -o table",
                    );
                    self.doubt("a Node has a dotted name, and no providerID that names its VM", vm);
                    let message = format!("{node} has a dotted name, and no providerID that names its VM");
                    self.findings.extend(self.provider_is_on.then(|| Finding::possible(node, message)));
                }
                _ => {}
            }
        }
    }

    /// Without an inventory, the installer's own complaints are all there is to go by.
    pub fn playbook(&mut self, input: &Input) {
        let complaints = [
            (&[REFUSAL][..], Verdict::Affected, OVERRIDE),
            (&[REMOVAL, REMOVED][..], Verdict::AtRisk, REMOVED),
        ];
        for (phrases, verdict, variable) in complaints {
            if let Some(hit) = input.logs(&PLAYBOOK).last_with(phrases) {
                let verdict = if input.cluster.platform.is_some() { verdict } else { Verdict::Unknown };
                let message =
                    format!("openshift-ansible stops at {variable}, so a node cannot take its VM's name");
                self.findings.push(Finding::new(verdict, hit, message).key(variable));
            }
        }
    }

    pub fn doubt(&mut self, reason: &'static str, missing: Missing) -> Option<Finding> {
        if self.doubts.iter().all(|(known, _)| *known != reason) {
            self.doubts.push((reason, missing));
        }
        None
    }

    pub fn passes(&mut self, reason: &'static str) -> Option<Finding> {
        self.pass = Some(reason);
        None
    }
}
