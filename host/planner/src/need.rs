//! Declares objects as a policy does.

use forewarn_contract::{Description, Needs, ObjectNeed, Scope, Severity, Updates};

pub(crate) const CONFIG: &str = "config.openshift.io/v1";

pub(crate) fn cluster(api_version: &str, kind: &str, plural: &str, fields: &[&str]) -> ObjectNeed {
    ObjectNeed {
        api_version: api_version.into(),
        kind: kind.into(),
        plural: plural.into(),
        namespaced: false,
        namespace: None,
        name: None,
        fields: fields.iter().map(|&field| field.into()).collect(),
        gated: false,
        judged_alone: false,
    }
}

pub(crate) fn namespaced(api_version: &str, kind: &str, plural: &str, fields: &[&str]) -> ObjectNeed {
    ObjectNeed { namespaced: true, ..cluster(api_version, kind, plural, fields) }
}

pub(crate) fn named(name: &str, need: ObjectNeed) -> ObjectNeed {
    ObjectNeed { name: Some(name.into()), ..need }
}

pub(crate) fn nodes(fields: &[&str]) -> ObjectNeed {
    cluster("v1", "Node", "nodes", fields)
}

pub(crate) fn cluster_version(fields: &[&str]) -> ObjectNeed {
    named("version", cluster(CONFIG, "ClusterVersion", "clusterversions", fields))
}

pub(crate) fn operators(fields: &[&str]) -> ObjectNeed {
    cluster(CONFIG, "ClusterOperator", "clusteroperators", fields)
}

/// A description that says nothing but this.
pub(crate) fn description(objects: Vec<ObjectNeed>) -> Description {
    Description {
        id: String::new(),
        aliases: Vec::new(),
        title: "".into(),
        severity: Severity::High,
        explanation: "".into(),
        remedy: "".into(),
        references: Vec::new(),
        scope: Scope {
            platforms: Vec::new(),
            first_minor: None,
            last_minor: None,
            updates: Updates::Edges(Vec::new()),
        },
        needs: Needs {
            objects: objects.into(),
            install_config: Vec::new(),
            inventory: Vec::new(),
            logs: Vec::new(),
        },
        settings_schema: None,
    }
}
