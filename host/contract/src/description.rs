//! Mirrors `wit/description.wit`.

use std::sync::Arc;

#[cfg(feature = "wasmtime")]
use wasmtime::component::{ComponentType, Lift, Lower};

use crate::Prose;

wit! {
    record Description<P> {
        id: String,
        aliases: Vec<String>,
        title: P,
        severity: Severity,
        explanation: P,
        remedy: P,
        references: Vec<Reference<P>>,
        scope: Scope,
        needs: Needs,
        settings_schema as "settings-schema": Option<String>,
    }

    enum Severity {
        Info as "info",
        Low as "low",
        Medium as "medium",
        High as "high",
        Critical as "critical",
    }

    record Reference<P> {
        title: P,
        url: P,
    }

    record Scope {
        platforms: Vec<String>,
        first_minor as "first-minor": Option<String>,
        last_minor as "last-minor": Option<String>,
        updates: Updates,
    }

    variant Updates {
        Ignored as "ignored",
        Considered as "considered",
        Edges(Vec<Edge>) as "edges",
    }

    record Edge {
        sources: String,
        targets: Vec<String>,
    }

    record Needs {
        objects: Arc<[ObjectNeed]>,
        install_config as "install-config": Vec<String>,
        inventory: Vec<String>,
        logs: Vec<LogNeed>,
    }

    record ObjectNeed {
        api_version as "api-version": String,
        kind: String,
        plural: String,
        namespaced: bool,
        namespace: Option<String>,
        name: Option<String>,
        fields: Arc<[String]>,
        gated: bool,
        judged_alone as "judged-alone": bool,
    }

    record LogNeed {
        source: LogSource,
        phrases: Vec<String>,
        lines_after as "lines-after": u32,
    }

    variant LogSource {
        Container(ContainerLog) as "container",
        Journal(Vec<String>) as "journal",
        Program(String) as "program",
    }

    record ContainerLog {
        namespace: String,
        pod_prefix as "pod-prefix": String,
        container: String,
    }
}

impl<P> Description<P> {
    pub fn map_prose<U>(self, mut convert: impl FnMut(P) -> U) -> Description<U> {
        Description {
            id: self.id,
            aliases: self.aliases,
            title: convert(self.title),
            severity: self.severity,
            explanation: convert(self.explanation),
            remedy: convert(self.remedy),
            references: (self.references.into_iter())
                .map(|it| Reference { title: convert(it.title), url: convert(it.url) })
                .collect(),
            scope: self.scope,
            needs: self.needs,
            settings_schema: self.settings_schema,
        }
    }
}
