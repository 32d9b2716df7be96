//! A real etcd and kube-apiserver on loopback, with OpenShift's kinds. It has no kubelet and no controllers.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::cluster_servers::Servers;
pub use crate::cluster_servers::{free_port, tool};
use crate::{Folder, Run};

pub const ADMIN: &str = "admin";
/// They may do nothing until a test binds a role to their name.
pub const POWERLESS_USERS: [&str; 3] = ["nobody", "viewer", "auditor"];

/// A custom kind. It takes any fields, and `status` is applied like the rest.
#[derive(Clone, Copy)]
pub struct CustomKind<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    pub plural: &'a str,
    pub namespaced: bool,
}

const OPENSHIFT_KINDS: [CustomKind<'static>; 5] = [
    CustomKind::new("config.openshift.io/v1", "ClusterVersion", "clusterversions", false),
    CustomKind::new("config.openshift.io/v1", "Infrastructure", "infrastructures", false),
    CustomKind::new("machine.openshift.io/v1beta1", "Machine", "machines", true),
    CustomKind::new("machine.openshift.io/v1beta1", "MachineSet", "machinesets", true),
    CustomKind::new("machine.openshift.io/v1", "ControlPlaneMachineSet", "controlplanemachinesets", true),
];

const OPENSHIFT_NAMESPACES: [&str; 2] = ["openshift-config", "openshift-machine-api"];

impl<'a> CustomKind<'a> {
    pub const fn new(api_version: &'a str, kind: &'a str, plural: &'a str, namespaced: bool) -> Self {
        Self { api_version, kind, plural, namespaced }
    }

    fn definition(&self) -> Value {
        let (group, version) = self.api_version.split_once('/').expect("a custom kind has a group");
        let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{}.{group}", self.plural)},
            "spec": {
                "group": group,
                "names": {"kind": self.kind, "plural": self.plural},
                "scope": if self.namespaced { "Namespaced" } else { "Cluster" },
                "versions": [
                    {"name": version, "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}},
                ],
            },
        })
    }
}

/// Dropping it ends the servers and removes their data.
pub struct Cluster {
    servers: Servers,
    folder: Folder,
}

impl Cluster {
    /// Ready for use, with the OpenShift kinds and the namespaces `openshift-config` and `openshift-machine-api`.
    pub fn start() -> Self {
        let folder = Folder::default();
        let users = POWERLESS_USERS.map(|user| format!("{},{user},{user}\n", token_of(user)));
        let admin = format!("{},{ADMIN},{ADMIN},system:masters\n", token_of(ADMIN));
        folder.write("tokens.csv", admin + &users.concat());
        let cluster = Self { servers: Servers::start(folder.path(), &token_of(ADMIN)), folder };
        cluster.add_kinds(&OPENSHIFT_KINDS);
        cluster.add_namespaces(&OPENSHIFT_NAMESPACES);
        cluster
    }

    pub fn url(&self) -> String {
        self.servers.url()
    }

    /// The PEM file that vouches for the API server.
    pub fn certificate_authority(&self) -> PathBuf {
        self.servers.certificate_authority()
    }

    /// A kubeconfig for [`ADMIN`] or one of [`POWERLESS_USERS`].
    pub fn kubeconfig(&self, user: &str) -> PathBuf {
        self.kubeconfig_with_token(user, &token_of(user))
    }

    /// A kubeconfig for a service account that exists.
    pub fn service_account_kubeconfig(&self, namespace: &str, name: &str) -> PathBuf {
        let token = succeed(self.kubectl(&["create", "token", name, "--namespace", namespace])).stdout;
        self.kubeconfig_with_token(&format!("{namespace}.{name}"), token.trim())
    }

    pub fn kubeconfig_with_token(&self, name: &str, token: &str) -> PathBuf {
        let cluster = json!({"server": self.url(), "certificate-authority": self.certificate_authority()});
        let config = kubeconfig(&cluster, &json!({"token": token})).to_string();
        let path = self.folder.path().join(format!("{name}.kubeconfig"));
        // Another thread's client may be reading it.
        if fs::read_to_string(&path).ok().as_ref() != Some(&config) {
            fs::write(&path, config).unwrap();
        }
        path
    }

    /// `kubectl` or `oc` as the admin, for a test that needs to set more than arguments.
    pub fn client(&self, name: &str) -> Command {
        let mut command = tool(name);
        command.env("KUBECONFIG", self.kubeconfig(ADMIN)).env("HOME", self.folder.path());
        command.env("KUBECACHEDIR", self.folder.path().join("cache"));
        command
    }

    pub fn kubectl(&self, arguments: &[&str]) -> Run {
        Run::of(self.client("kubectl").args(arguments))
    }

    pub fn oc(&self, arguments: &[&str]) -> Run {
        Run::of(self.client("oc").args(arguments))
    }

    /// `kubectl apply` of YAML or JSON, which must succeed.
    pub fn apply(&self, manifests: &str) -> Run {
        succeed(self.try_apply(manifests))
    }

    pub fn try_apply(&self, manifests: &str) -> Run {
        // Validation downloads every schema, which takes seconds.
        let arguments = ["apply", "--validate=false", "--filename", "-"];
        Run::with_input(self.client("kubectl").args(arguments), manifests.as_bytes())
    }

    /// Returns once the kinds are served.
    pub fn add_kinds(&self, kinds: &[CustomKind<'_>]) {
        self.apply(&list(kinds.iter().map(CustomKind::definition)));
        for kind in kinds {
            let (path, name) = (format!("/apis/{}", kind.api_version), format!("\"{}\"", kind.plural));
            wait_until(&format!("{} is served", kind.kind), || {
                self.kubectl(&["get", "--raw", &path]).stdout.contains(&name)
            });
        }
        wait_until("discovery lists the kinds", || {
            let names = self.kubectl(&["api-resources", "--cached=false", "--output=name"]).stdout;
            kinds.iter().all(|kind| names.lines().any(|name| kind.definition()["metadata"]["name"] == name))
        });
    }

    pub fn add_namespaces(&self, names: &[&str]) {
        let namespace = |name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        self.apply(&list(names.iter().map(namespace)));
    }

    pub fn stop_api_server(&mut self) {
        self.servers.stop_api_server();
    }

    /// Starts it again on the same port and data, whether or not it was stopped.
    pub fn restart_api_server(&mut self) {
        self.servers.restart_api_server();
    }
}

/// A kubeconfig of one context, `test`.
pub fn kubeconfig(cluster: &Value, user: &Value) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": user}],
    })
}

/// Polls for something that a server does in the background, with time to spare on a busy machine.
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(300);
    while !holds() {
        assert!(std::time::Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(std::time::Duration::from_millis(400));
    }
}

fn token_of(user: &str) -> String {
    format!("test-token-of-{user}")
}

fn list(items: impl Iterator<Item = Value>) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": items.collect::<Vec<_>>()}).to_string()
}

#[track_caller]
fn succeed(run: Run) -> Run {
    assert_eq!(run.code, 0, "{run:#?}");
    run
}
