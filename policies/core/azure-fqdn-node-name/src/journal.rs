//! What the nodes' journals show.

use std::collections::BTreeSet;

use forewarn_sdk::prelude::*;

use crate::survey::Survey;
use crate::{NO_SUCH_VM, OWN_NAME};

/// The process that wrote a line. One journal may hold the lines of several hosts and restarts.
#[derive(PartialEq)]
struct Writer<'a> {
    log: u32,
    host: Option<&'a str>,
    process: Option<&'a str>,
}

impl<'a> Writer<'a> {
    fn of(hit: &'a Hit) -> Self {
        let prefix: Vec<_> = hit.text.split_whitespace().take(7).collect();
        let is_unit = |word: &str| word.ends_with("]:") || word.ends_with("-node:");
        let pair = prefix.windows(2).find(|pair| is_unit(pair[1]));
        Self { log: hit.log, host: pair.map(|pair| pair[0]), process: pair.map(|pair| pair[1]) }
    }
}

impl Survey {
    pub fn journal(&mut self, journal: &Logs) {
        let own_names: Vec<_> =
            journal.iter().filter_map(|hit| Some((Writer::of(hit), own_name(hit)?))).collect();
        let mut possible = Vec::new();
        let mut has_other_cause = false;
        for hit in journal.iter() {
            let Some(name) = azure::vm_not_found(hit).map(|name| name.to_ascii_lowercase()) else { continue };
            let writer = Writer::of(hit);
            // Without the kubelet's own word, the journal's prefix tells whose name it is.
            let is_hosts_name = writer.host.is_some_and(|host| host.eq_ignore_ascii_case(&name))
                && own_names.iter().all(|(other, _)| other.host != writer.host);
            if !name.contains('.') {
                has_other_cause = true;
            } else if is_hosts_name || own_names.iter().any(|(_, own)| *own == name) {
                if self.failed.insert(name.clone()) {
                    let message = format!("a node is named {name}: {NO_SUCH_VM}");
                    self.findings.push(Finding::affected(hit, message).key(name));
                }
            } else if own_names.iter().any(|(other, _)| *other == writer) {
                has_other_cause = true;
            } else {
                possible.push((name, hit));
            }
        }

        let mut seen = BTreeSet::new();
        for (name, hit) in possible {
            if !self.failed.contains(&name) && seen.insert(name.clone()) {
                self.doubt("the journal does not show the node's name", journal.missing());
                let message = format!("Azure has no VM named {name}, which may be a node's name");
                self.findings.push(Finding::possible(hit, message).key(name));
            }
        }
        if has_other_cause {
            let is_open = |name: &String| {
                name.contains('.') && !self.failed.contains(name) && !self.registered.contains(name)
            };
            if own_names.iter().any(|(_, name)| is_open(name)) {
                self.doubt(
                    "the journal does not show whether a dotted node's VM was found",
                    journal.missing(),
                );
            }
            self.pass.get_or_insert(
                "the VM that was not found is no node with a dotted name, so the cause is another",
            );
        }
    }
}

/// The name that the kubelet says it has, without any punctuation that follows.
fn own_name(hit: &Hit) -> Option<String> {
    let wrapped = || hit.after.first().filter(|_| hit.text.contains(OWN_NAME))?.split_whitespace().next();
    let word = hit.word_after(OWN_NAME).or_else(wrapped)?;
    let name = word.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next()?;
    Some(name.trim_end_matches('.').to_ascii_lowercase()).filter(|name| !name.is_empty())
}
