use crate::bindings::description as wit;
use crate::policy::owned;

/// Objects that a policy reads. Start from one of [`kinds`](crate::kinds) and narrow it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Need {
    pub(crate) api_version: &'static str,
    pub(crate) kind: &'static str,
    pub(crate) plural: &'static str,
    pub(crate) namespaced: bool,
    pub(crate) namespace: Option<&'static str>,
    pub(crate) name: Option<&'static str>,
    pub(crate) fields: &'static [&'static str],
    pub(crate) gated: bool,
    pub(crate) judged_alone: bool,
}

impl Need {
    /// Every object of a cluster-scoped kind.
    pub const fn cluster(api_version: &'static str, kind: &'static str, plural: &'static str) -> Self {
        Self {
            api_version,
            kind,
            plural,
            namespaced: false,
            namespace: None,
            name: None,
            fields: &[],
            gated: false,
            judged_alone: false,
        }
    }

    /// Every object of a namespaced kind, in every namespace.
    pub const fn namespaced(api_version: &'static str, kind: &'static str, plural: &'static str) -> Self {
        Self { namespaced: true, ..Self::cluster(api_version, kind, plural) }
    }

    /// Only in this namespace.
    pub const fn namespace(self, namespace: &'static str) -> Self {
        Self { namespace: Some(namespace), ..self }
    }

    /// Only the object of this name.
    pub const fn named(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// The fields to pass, such as `status.conditions.*.type` or `data[cloud.conf].vmType`.
    /// Any other field reads as absent.
    pub const fn fields(self, fields: &'static [&'static str]) -> Self {
        Self { fields, ..self }
    }

    /// Lets findings on these objects warn about or deny an admission request.
    pub const fn gated(self) -> Self {
        Self { gated: true, ..self }
    }

    /// Promises that findings on one of these objects never depend on the others.
    pub const fn judged_alone(self) -> Self {
        Self { judged_alone: true, ..self }
    }

    pub(crate) fn describe(&self) -> wit::ObjectNeed {
        wit::ObjectNeed {
            api_version: self.api_version.into(),
            kind: self.kind.into(),
            plural: self.plural.into(),
            namespaced: self.namespaced,
            namespace: self.namespace.map(Into::into),
            name: self.name.map(Into::into),
            fields: owned(self.fields),
            gated: self.gated,
            judged_alone: self.judged_alone,
        }
    }
}

/// Log lines that a policy reads: those of one source that contain any of some literal phrases.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LogNeed {
    pub(crate) source: LogSource,
    pub(crate) phrases: &'static [&'static str],
    pub(crate) lines_after: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LogSource {
    Container { namespace: &'static str, pod_prefix: &'static str, container: &'static str },
    Journal(&'static [&'static str]),
    Program(&'static str),
}

impl LogNeed {
    /// The current, previous and rotated logs of a container.
    pub const fn container(
        namespace: &'static str,
        pod_prefix: &'static str,
        container: &'static str,
    ) -> Self {
        Self::of(LogSource::Container { namespace, pod_prefix, container })
    }

    /// The nodes' journal for these systemd units.
    pub const fn journal(units: &'static [&'static str]) -> Self {
        Self::of(LogSource::Journal(units))
    }

    /// The saved output of a program outside the cluster.
    pub const fn program(name: &'static str) -> Self {
        Self::of(LogSource::Program(name))
    }

    const fn of(source: LogSource) -> Self {
        Self { source, phrases: &[], lines_after: 0 }
    }

    /// A line that contains any of these is a hit.
    pub const fn phrases(self, phrases: &'static [&'static str]) -> Self {
        Self { phrases, ..self }
    }

    /// Also passes this many of the lines that follow each hit.
    pub const fn lines_after(self, lines_after: u32) -> Self {
        Self { lines_after, ..self }
    }

    pub(crate) fn describe(&self) -> wit::LogNeed {
        let source = match self.source {
            LogSource::Container { namespace, pod_prefix, container } => {
                wit::LogSource::Container(wit::ContainerLog {
                    namespace: namespace.into(),
                    pod_prefix: pod_prefix.into(),
                    container: container.into(),
                })
            }
            LogSource::Journal(units) => wit::LogSource::Journal(owned(units)),
            LogSource::Program(name) => wit::LogSource::Program(name.into()),
        };
        wit::LogNeed { source, phrases: owned(self.phrases), lines_after: self.lines_after }
    }
}
