//! How much of a need the snapshot covers, and the command that would collect the rest.

use forewarn_contract::{Coverage, LogNeed, LogSource, Missing, OWN_GROUP, ObjectNeed};
use forewarn_document::source::Provenance;
use forewarn_document::split_path;

use crate::intake::Lost;
use crate::log::ANY;
use crate::needs::{Scope, group_of};
use crate::snapshot::{Holdings, Snapshot};

/// A definition that every cluster has. A folder without it holds only some of them.
const UNIVERSAL_DEFINITION: &str = "clusterversions.config.openshift.io";

/// Objects that every cluster has, and that no one inspects together but with all of their kind.
pub const UNIVERSAL_MEMBERS: [(&str, &[&str]); 5] = [
    ("apiservices", &["v1.apps", "v1.batch"]),
    ("clusteroperators", &["kube-scheduler", "operator-lifecycle-manager", "service-ca"]),
    ("customresourcedefinitions", &[UNIVERSAL_DEFINITION]),
    ("machineconfigpools", &["master", "worker"]),
    ("machineconfigs", &["00-master", "00-worker"]),
];

/// Inspecting the operator `machine-api` lists these.
pub const MACHINE_API: [&str; 3] = ["machinehealthchecks", "machines", "machinesets"];

/// Inspecting a namespace lists these.
const IN_A_NAMESPACE: [&str; 12] = [
    "configmaps",
    "cronjobs",
    "daemonsets",
    "deployments",
    "endpoints",
    "events",
    "jobs",
    "persistentvolumeclaims",
    "pods",
    "replicasets",
    "services",
    "statefulsets",
];

/// API groups that are served by custom resource definitions, when they are served at all.
fn is_custom_group(group: &str) -> bool {
    const AGGREGATED: [&str; 11] = [
        "apps",
        "authorization",
        "build",
        "image",
        "oauth",
        "project",
        "quota",
        "route",
        "security",
        "template",
        "user",
    ];
    let is_aggregated = group.strip_suffix(".openshift.io").is_some_and(|name| AGGREGATED.contains(&name));
    group.contains('.') && !group.ends_with(".k8s.io") && !group.starts_with("packages.") && !is_aggregated
}

impl Snapshot {
    /// `found` is how many objects the need has. What is unreadable comes with the reason.
    pub fn object_coverage(&self, need: &ObjectNeed, found: usize) -> (Coverage, Option<&String>) {
        let Some(holdings) = self.needs().kind_of(need).map(|id| &self.kinds[id]) else {
            return (Coverage::NotCollected, None);
        };
        let is_whole =
            || self.objects(need).all(|object| object.source.file.provenance != Provenance::Pasted);
        if found > 0 && need.name.is_some() && (need.namespace.is_some() || !need.namespaced) && is_whole() {
            return (Coverage::Complete, None);
        }
        let scope = Scope::of(need);
        let gaps = holdings.gaps.iter().filter(|(gap, _)| gap.overlaps(&scope)).map(|(_, why)| why);
        let is_answered = || holdings.trimmed.iter().any(|(answered, _)| answered.contains(&scope));
        let refusals =
            holdings.refused.iter().filter(|(refused, _)| refused.overlaps(&scope) && !is_answered());
        // The need's own refusal names the least permission that would do.
        let refusal = refusals.min_by_key(|(refused, why)| (*refused != scope, why)).map(|(_, why)| why);
        if let Some(why) = refusal.or(gaps.min()).or(self.gap(&Lost::Anything)) {
            return (Coverage::Unreadable, Some(why));
        }
        let coverage = match found {
            _ if holdings.listed.iter().any(|listed| listed.contains(&scope)) => Coverage::Complete,
            _ if need.api_version == "v1" && need.kind == "Node" && shows_every_role(holdings) => {
                Coverage::Complete
            }
            0 if self.is_not_served(need) => Coverage::Complete,
            0 => Coverage::NotCollected,
            _ => Coverage::Partial,
        };
        (coverage, None)
    }

    /// Whether these objects were collected for other policies, without a field that `need` reads.
    pub fn lacks_fields(&self, need: &ObjectNeed) -> bool {
        let lacks = |holdings: &Holdings| {
            let mut trimmed =
                holdings.trimmed.iter().filter(|(trimmed, _)| trimmed.overlaps(&Scope::of(need)));
            trimmed
                .any(|(_, kept)| !need.fields.iter().all(|field| kept.iter().any(|kept| covers(kept, field))))
        };
        self.needs().kind_of(need).is_some_and(|id| lacks(&self.kinds[id]))
    }

    fn is_not_served(&self, need: &ObjectNeed) -> bool {
        let (group, definitions) = (group_of(&need.api_version), &self.rest.definitions);
        is_custom_group(group)
            && definitions.contains(UNIVERSAL_DEFINITION)
            && !definitions.contains(&format!("{}.{group}", need.plural))
    }

    /// As [`object_coverage`](Self::object_coverage), for a log need.
    pub fn log_coverage(&self, need: &LogNeed) -> (Coverage, Option<&String>) {
        let may_be_covered = !(self.rest.logs.is_empty() && self.rest.gaps.is_empty());
        let Some(index) = may_be_covered.then(|| self.needs().logs.index_of(need)).flatten() else {
            return (Coverage::NotCollected, None);
        };
        match self.gap(&Lost::Log(index)) {
            Some(why) => (Coverage::Unreadable, Some(why)),
            None if self.rest.logs.iter().any(|log| log.serves(index)) => (Coverage::Partial, None),
            None => (Coverage::NotCollected, None),
        }
    }

    pub fn has_log_hit(&self, need: &LogNeed) -> bool {
        let has_hit = |index| self.rest.logs.iter().any(|log| log.has_hits(index));
        !self.rest.logs.is_empty() && self.needs().logs.index_of(need).is_some_and(has_hit)
    }

    /// Why `lost` could not be read.
    pub fn gap(&self, lost: &Lost) -> Option<&String> {
        self.rest
            .gaps
            .iter()
            .filter(|(gap, _)| gap == lost || *gap == Lost::Anything)
            .map(|(_, why)| why)
            .min()
    }
}

/// Nodes have no universal names. A whole control plane with a worker beside it shows that they
/// were not inspected one by one, nor by role.
fn shows_every_role(nodes: &Holdings) -> bool {
    let has = |count: usize, label: &str| {
        let inspected = nodes.objects.iter().filter(|node| node.source.file.provenance == Provenance::Gather);
        inspected
            .filter(|node| node.body().at(&["metadata", "labels"]).child(label).is_some())
            .nth(count - 1)
            .is_some()
    };
    has(3, "node-role.kubernetes.io/master") && has(1, "node-role.kubernetes.io/worker")
}

fn covers(kept: &str, field: &str) -> bool {
    let (kept, field) = (split_path(kept), split_path(field));
    kept.len() <= field.len()
        && kept.iter().zip(field).all(|(kept, key)| *kept == "*" || kept.eq_ignore_ascii_case(key))
}

pub fn because(missing: Missing, why: &str) -> Missing {
    Missing { what: format!("{} ({why})", missing.what), ..missing }
}

fn quote(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| "''".into(), Into::into)
}

pub fn missing_objects(need: &ObjectNeed) -> Missing {
    if group_of(&need.api_version) == OWN_GROUP {
        let (what, collect) = match need.kind.as_str() {
            "Alert" => ("the firing alerts", "oc adm must-gather -- /usr/bin/gather_monitoring"),
            "EtcdMember" => {
                ("etcd's status, health and alarms", "oc adm must-gather -- /usr/bin/gather_etcd")
            }
            "Install" | "InstallError" | "MachineError" => {
                ("the installer's log or log bundle", "cat INSTALL_DIR/.openshift_install.log")
            }
            "Message" => ("the cluster behind the error message", "oc adm must-gather"),
            kind => {
                return Missing { what: format!("every {kind}"), collect: "install a newer forewarn".into() };
            }
        };
        return Missing { what: what.into(), collect: collect.into() };
    }
    let mut what = match &need.name {
        Some(name) => format!("{} {name}", need.kind),
        None => format!("every {}", need.kind),
    };
    match &need.namespace {
        Some(namespace) => what += &format!(" in {namespace}"),
        None if need.namespaced => what += " in all namespaces",
        None => {}
    }
    Missing { what, collect: with_oc(need).unwrap_or_else(|| "forewarn collect -o cluster.tar.gz".into()) }
}

/// A command whose output shows that it holds all that the need asks for. A loose list never does.
fn with_oc(need: &ObjectNeed) -> Option<String> {
    let (group, plural) = (group_of(&need.api_version), need.plural.as_str());
    let resource = quote(&if group.is_empty() { plural.into() } else { format!("{plural}.{group}") });
    let has_proof = plural == "nodes" || UNIVERSAL_MEMBERS.iter().any(|(known, _)| *known == plural);
    match (&need.name, &need.namespace) {
        _ if need.kind == "Secret" => None,
        (_, None) if need.namespaced => None,
        (Some(name), None) => Some(format!("oc get {resource} {} -o yaml", quote(name))),
        (Some(name), Some(namespace)) => {
            Some(format!("oc get {resource} {} -n {} -o yaml", quote(name), quote(namespace)))
        }
        (None, None) => has_proof.then(|| format!("oc adm inspect {resource}")),
        (None, Some(_)) if group == "machine.openshift.io" && MACHINE_API.contains(&plural) => {
            Some("oc adm inspect clusteroperator/machine-api".into())
        }
        (None, Some(namespace)) => (!group.contains('.') && IN_A_NAMESPACE.contains(&plural))
            .then(|| format!("oc adm inspect {}", quote(&format!("namespace/{namespace}")))),
    }
}

pub fn missing_log(source: &LogSource) -> Missing {
    match source {
        LogSource::Container(log) if log.namespace == ANY => Missing {
            what: "the logs of the pods that are not ready".into(),
            collect: "oc adm must-gather".into(),
        },
        LogSource::Container(log) => Missing {
            what: match &*log.container {
                ANY => format!("the logs of pods {}* in {}", log.pod_prefix, log.namespace),
                name => {
                    format!("the log of container {name} of pods {}* in {}", log.pod_prefix, log.namespace)
                }
            },
            collect: format!("oc adm inspect {}", quote(&format!("namespace/{}", log.namespace))),
        },
        LogSource::Journal(units) => Missing {
            what: format!("the nodes' journal for {}", units.join(" or ")),
            collect: units
                .iter()
                .fold("journalctl".into(), |command, unit| format!("{command} -u {}", quote(unit))),
        },
        LogSource::Program(name) => Missing {
            what: format!("the output of {name}"),
            collect: format!("save what {name} prints to a file"),
        },
    }
}
