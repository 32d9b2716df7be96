//! What the running system shows: the journal, the Nodes and the installer's output.

use std::collections::BTreeSet;

use forewarn_sdk::prelude::*;

use crate::{NO_SUCH_VM, OVERRIDE, OWN_NAME, PLAYBOOK, REFUSAL, REMOVAL, REMOVED};

/// What the data has shown so far.
#[derive(Default)]
pub struct Survey {
    pub installer: Option<Version>,
    pub release: Option<(u32, u32)>,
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
    pub fn journal(&mut self, journal: &Logs) {
        let named = |hit: &Hit| {
            let wrapped =
                || hit.after.first().filter(|_| hit.text.contains(OWN_NAME))?.split_whitespace().next();
            hit.word_after(OWN_NAME).or_else(wrapped).map(str::to_ascii_lowercase)
        };
        let own_names: BTreeSet<_> = journal.iter().filter_map(named).collect();
        let mut seen = BTreeSet::new();
        for hit in journal.iter() {
            let Some(name) = azure::vm_not_found(hit).map(|name| name.to_ascii_lowercase()) else { continue };
            if !name.contains('.') || !(own_names.is_empty() || own_names.contains(&name)) {
                self.pass =
                    Some("the VM that was not found is no node with a dotted name, so the cause is another");
            } else if seen.insert(name.clone()) {
                // Without the kubelet's own word, the journal's prefix tells whose name it is.
                let mut prefix = hit.text.split(' ').take(5);
                let finding =
                    if own_names.contains(&name) || prefix.any(|word| word.eq_ignore_ascii_case(&name)) {
                        self.failed.insert(name.clone());
                        Finding::affected(hit, format!("a node is named {name}: {NO_SUCH_VM}"))
                    } else {
                        self.doubt("the journal does not show the node's name", journal.missing());
                        Finding::possible(
                            hit,
                            format!("Azure has no VM named {name}, which may be a node's name"),
                        )
                    };
                self.findings.push(finding.key(name));
            }
        }
    }

    pub fn nodes(&mut self, nodes: &Objects) {
        for node in nodes.iter() {
            match azure::vm_of(node) {
                Some(vm) if vm.eq_ignore_ascii_case(node.name()) => {
                    let addresses =
                        node.get("status.addresses").items().map(|entry| entry.key("address").text());
                    for name in addresses.chain([vm]) {
                        self.registered.insert(name.to_ascii_lowercase());
                    }
                    self.pass = Some("each Node supplied is registered under the name of its VM");
                }
                Some(vm) if node.name().contains('.') => {
                    let message =
                        format!("{node} runs on the VM {vm}, so the cloud provider cannot find it by name");
                    self.findings.push(
                        Finding::affected(node, message).evidence(&node.get("spec.providerID"), "its VM"),
                    );
                }
                Some(_) => self.pass = Some("no Node supplied has a dotted name that differs from its VM's"),
                None => {}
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
