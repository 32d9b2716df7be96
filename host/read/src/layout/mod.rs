//! What a file's path says about it, in must-gathers, inspect folders and Insights archives.

mod insights;
mod side_files;

use forewarn_cluster::inventory::Owner;
use forewarn_cluster::log::{Age, LogOrigin};
use forewarn_cluster::needs::Scope;
use forewarn_document::source::Provenance;

pub(crate) use insights::InsightsObject;

#[derive(Clone, Debug)]
pub(crate) enum Role {
    Resource(Resource),
    InsightsObject(InsightsObject),
    ConfigMapKey(ConfigMapKey),
    Log(LogOrigin),
    /// A file under Ansible's `group_vars` or `host_vars`.
    Variables(Owner),
    /// Where a collector puts the alerts.
    Alerts,
    Etcd(EtcdQuestion),
    Record(Record),
    /// An Insights archive inside a gather. Its older objects would bring deleted ones back.
    StoredInsights,
    /// It is known to hold nothing that a policy could need.
    Ignored,
    /// Only its content can tell.
    Unknown,
}

/// Insights writes each key of a ConfigMap to a file of its own.
#[derive(Clone, Debug)]
pub(crate) struct ConfigMapKey {
    pub namespace: String,
    pub name: String,
    pub key: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum EtcdQuestion {
    Members,
    Status,
    Health,
    Alarms,
}

/// What a collector writes down about its own run.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Record {
    Manifest,
    Timestamp,
    ImageVersion,
    GatherLog,
    /// Insights' report on each of its gatherers.
    Gatherers,
}

impl Record {
    /// People also save other things under such plain names.
    pub fn fits(self, head: &[u8]) -> bool {
        let text = || String::from_utf8_lossy(&head[..head.len().min(256)]);
        match self {
            Self::ImageVersion => {
                text().split_whitespace().next().is_some_and(|name| name.contains("must-gather"))
            }
            Self::Timestamp => head.trim_ascii_start().first().is_none_or(u8::is_ascii_digit),
            Self::Manifest | Self::GatherLog | Self::Gatherers => true,
        }
    }
}

/// A gather's list of one kind, or one object in that kind's folder.
#[derive(Clone, Debug)]
pub(crate) struct Resource {
    /// The folder that holds `namespaces` and `cluster-scoped-resources`.
    pub root: String,
    pub group: String,
    pub plural: String,
    pub scope: Scope,
}

/// The last two hold nodes' first-boot configuration, and a HyperShift dump's third cluster.
const IGNORED_FOLDERS: [&str; 5] =
    [".git", "__MACOSX", "insights-data", "machine_config_ondisk", "external-infra-clusters"];

/// Gather folders that hold neither API objects nor logs of a known source.
const SIDE_FOLDERS: [&str; 6] = [
    "audit_logs",
    "etcd_info",
    "ingress_controllers",
    "network_logs",
    "pod_network_connectivity_check",
    "static-pods",
];

const IGNORED_FILES: [&str; 4] = [
    "aggregated-discovery-api.yaml",
    "aggregated-discovery-apis.yaml",
    "event-filter.html",
    "must-gather.logs",
];

/// macOS's attribute files, and what an interrupted run of this program left behind.
const IGNORED_PREFIXES: [&str; 2] = ["._", ".forewarn-"];

pub(crate) fn without_compression(name: &str) -> &str {
    [".gz", ".xz", ".zst"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

/// Whether this path is that of a file in a gather or an Insights archive.
pub fn is_collected(name: &str) -> bool {
    classify(name).0 != Provenance::Loose
}

pub(crate) fn parts(name: &str) -> Vec<&str> {
    name.split(['/', '\\']).filter(|part| !["", "."].contains(part)).collect()
}

/// In the form of [`Resource::root`].
pub(crate) fn folder_above(name: &str, levels: usize) -> String {
    let parts = parts(name);
    parts[..parts.len().saturating_sub(levels)].join("/")
}

pub(crate) fn classify(name: &str) -> (Provenance, Role) {
    let parts = parts(without_compression(name));
    let Some((file, folders)) = parts.split_last() else { return (Provenance::Loose, Role::Unknown) };
    // An archive in an ignored folder is opened only if the user names it.
    let is_archive = |part: &&str| {
        [".tar", ".tgz", ".zip"].iter().any(|suffix| without_compression(part).ends_with(suffix))
    };
    let own_folders = folders.rsplit(is_archive).next().unwrap_or_default();
    let lies_in = |names: &[&str]| own_folders.iter().any(|folder| names.contains(folder));
    if lies_in(&["insights-data"]) && file.starts_with("insights-") && file.ends_with(".tar") {
        return (Provenance::Loose, Role::StoredInsights);
    }
    let is_left_over = IGNORED_PREFIXES.iter().any(|prefix| file.starts_with(prefix));
    if lies_in(&IGNORED_FOLDERS) || IGNORED_FILES.contains(file) || is_left_over {
        return (Provenance::Loose, Role::Ignored);
    }
    // The user's own folders may carry any name, so a layout is matched from the file upwards.
    if let Some(role) = insights::classify(&parts) {
        return (Provenance::Insights, role);
    }
    if let Some(role) = in_gather(&parts) {
        return (Provenance::Gather, role);
    }
    if let Some(role) = side_files::in_sosreport(&parts).or_else(|| side_files::in_gather(&parts)) {
        return (Provenance::Loose, role);
    }
    let stem = |name: &str| {
        [".yml", ".yaml", ".json"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name).into()
    };
    let role = match parts[..] {
        [.., "group_vars", group] => Role::Variables(Owner::Group(stem(group))),
        [.., "group_vars", group, _] => Role::Variables(Owner::Group(group.into())),
        [.., "host_vars", host] => Role::Variables(Owner::Host(stem(host))),
        [.., "host_vars", host, _] => Role::Variables(Owner::Host(host.into())),
        _ if lies_in(&SIDE_FOLDERS)
            && (folders.iter().any(|folder| is_surely_collected(folder)) || !file.ends_with("ml")) =>
        {
            Role::Ignored
        }
        _ => Role::Unknown,
    };
    (Provenance::Loose, role)
}

/// What its log would be called, if this may be the folder of a container's logs in a collection that `oc` made.
pub(crate) fn log_in(folder: &str) -> Option<String> {
    let is_of_logs = folder.rsplit(['/', '\\']).next() == Some("logs") && is_surely_collected(folder);
    is_of_logs.then(|| format!("{folder}/current.log"))
}

/// Whether this path has a folder name that `oc` makes up.
fn is_surely_collected(path: &str) -> bool {
    ["must-gather.local.", "inspect.local.", "-sha256-"].iter().any(|mark| path.contains(mark))
}

fn in_gather(parts: &[&str]) -> Option<Role> {
    let resource = |root: &[&str], namespace, group, plural, name| {
        Resource::at(root, namespace, group, plural, name).map(Role::Resource)
    };
    let log = |namespace: &str, pod: &str, container: Option<&str>, age: Age| {
        Role::Log(LogOrigin::Container {
            namespace: namespace.into(),
            pod: pod.into(),
            container: container.map(Into::into),
            age,
        })
    };
    let age = |file: &str| if file.contains("previous") { Age::Previous } else { Age::Current };
    match *parts {
        [.., "namespaces", namespace, "pods", pod, container, _, "logs", file] => {
            Some(log(namespace, pod, Some(container), age(file)))
        }
        [.., "namespaces", namespace, "pods", pod, container, _, "logs", "rotated", _] => {
            Some(log(namespace, pod, Some(container), Age::Rotated))
        }
        [.., "namespaces", namespace, "core", "pods", "logs", file] => {
            Some(log(namespace, file.strip_suffix(".log")?, None, age(file)))
        }
        [.., "host_service_logs", _, file] => {
            Some(Role::Log(LogOrigin::Journal { unit: file.strip_suffix("_service.log")?.into() }))
        }
        [ref root @ .., "namespaces", namespace, "pods", pod, file] if stem(file) == Some(pod) => {
            resource(root, Some(namespace), "core", "pods", Some(pod))
        }
        [ref root @ .., "namespaces", namespace, group, plural, file] => {
            resource(root, Some(namespace), group, plural, Some(stem(file)?))
        }
        [ref root @ .., "namespaces", namespace, group, file] => {
            resource(root, Some(namespace), group, stem(file)?, None)
        }
        [ref root @ .., "cluster-scoped-resources", group, plural, file] => {
            resource(root, None, group, plural, Some(stem(file)?))
        }
        [ref root @ .., "cluster-scoped-resources", group, file] => {
            resource(root, None, group, stem(file)?, None)
        }
        _ => None,
    }
}

fn stem(file: &str) -> Option<&str> {
    file.strip_suffix(".yaml").or_else(|| file.strip_suffix(".json"))
}

impl Resource {
    fn at(
        root: &[&str],
        namespace: Option<&str>,
        group: &str,
        plural: &str,
        name: Option<&str>,
    ) -> Option<Self> {
        // A repository of manifests may also have a folder called `namespaces`.
        let is_group = group.contains('.')
            || ["apps", "autoscaling", "batch", "core", "extensions", "policy"].contains(&group);
        let is_plural = plural.ends_with('s')
            && plural.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
        (is_group && is_plural).then(|| Self {
            group: if group == "core" { "" } else { group }.into(),
            plural: plural.into(),
            scope: Scope { namespace: namespace.map(Into::into), name: name.map(Into::into) },
            root: root.join("/"),
        })
    }

    /// The name of the custom resource definition that this file holds.
    pub fn definition(&self) -> Option<&String> {
        self.scope.name.as_ref().filter(|_| self.plural == "customresourcedefinitions")
    }

    /// Nothing else in its path is a collector's, so it may be a manifest in folders of the same names.
    pub fn may_be_misnamed(&self) -> bool {
        !is_surely_collected(&self.root)
    }
}
