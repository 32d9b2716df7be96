//! Mirrors `wit/input.wit`.

#[cfg(feature = "wasmtime")]
use wasmtime::component::{ComponentType, Lift, Lower};

pub type Handle = u32;

wit! {
    record Input {
        cluster: Cluster,
        objects: Vec<ObjectSet>,
        install_configs as "install-configs": Vec<InstallConfig>,
        inventories: Vec<Inventory>,
        logs: Vec<LogSet>,
        settings: String,
    }

    record Cluster {
        platform: Option<String>,
        cloud: Option<String>,
        version: Option<String>,
        initial_version as "initial-version": Option<String>,
        architecture: Option<String>,
        phase: Phase,
        update: Option<Update>,
        observed_at as "observed-at": Option<String>,
    }

    enum Phase {
        Unknown as "unknown",
        Planned as "planned",
        Installing as "installing",
        Running as "running",
    }

    record Update {
        source: Option<String>,
        target: String,
        architecture: Option<String>,
        state: UpdateState,
    }

    enum UpdateState {
        Proposed as "proposed",
        Requested as "requested",
        InProgress as "in-progress",
        Completed as "completed",
    }

    enum Coverage {
        Complete as "complete",
        Partial as "partial",
        NotCollected as "not-collected",
        Redacted as "redacted",
        Unreadable as "unreadable",
    }

    record Missing {
        what: String,
        collect: String,
    }

    record ObjectSet {
        coverage: Coverage,
        missing: Missing,
        objects: Vec<Document>,
    }

    record Document {
        handle: Handle,
        namespace: Option<String>,
        name: String,
        body: String,
        applied: bool,
        redacted: Vec<Vec<String>>,
    }

    record InstallConfig {
        document: Document,
        stored: bool,
    }

    record Inventory {
        handle: Handle,
        has_group_variables as "has-group-variables": bool,
        variables: Vec<Variable>,
        hosts: Vec<Host>,
    }

    record Host {
        handle: Handle,
        name: String,
        groups: Vec<String>,
        variables: Vec<Variable>,
    }

    record Variable {
        name: String,
        value: String,
        group: Option<String>,
        templated: bool,
    }

    record LogSet {
        coverage: Coverage,
        missing: Missing,
        hits: Vec<LogHit>,
    }

    record LogHit {
        handle: Handle,
        log: u32,
        line: u32,
        text: String,
        after: Vec<String>,
        time: Option<String>,
        pod: Option<String>,
        previous: bool,
    }
}
