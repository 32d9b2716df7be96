use crate::bindings::description as wit;
use crate::{LogNeed, Need, Severity};

/// A policy's description. `wit/description.wit` specifies each field.
///
/// It is a constant so that the compiler can also write it into the module's description section.
#[derive(Clone, Copy)]
pub struct Policy {
    /// Names the defect, in kebab-case.
    pub id: &'static str,
    /// Bug numbers and other names.
    pub aliases: &'static [&'static str],
    /// One line, without a full stop.
    pub title: &'static str,
    /// How bad the issue is when it happens.
    pub severity: Severity,
    /// What goes wrong and why it matters.
    pub explanation: &'static str,
    /// What to do about it.
    pub remedy: &'static str,
    /// Pairs of title and address.
    pub references: &'static [(&'static str, &'static str)],
    /// The platforms concerned; empty for all.
    pub platforms: &'static [&'static str],
    /// The oldest minor concerned, such as `4.12`.
    pub first_minor: Option<&'static str>,
    /// The newest minor concerned.
    pub last_minor: Option<&'static str>,
    /// How updates bear on the issue.
    pub updates: Updates,
    /// The objects that the check reads.
    pub objects: &'static [Need],
    /// The install-config fields that the check reads.
    pub install_config: &'static [&'static str],
    /// The Ansible variables that the check reads.
    pub inventory: &'static [&'static str],
    /// The logs that the check reads.
    pub logs: &'static [LogNeed],
    /// A JSON Schema for the policy's settings.
    pub settings_schema: Option<&'static str>,
}

/// How updates bear on an issue.
#[derive(Clone, Copy)]
pub enum Updates {
    /// The check does not read [`Cluster::update`](crate::Cluster::update).
    Ignored,
    /// The check reads it, and is called for each update in question.
    Considered,
    /// The check is called only for one of these updates.
    Edges(&'static [Edge]),
}

/// A set of updates, in the terms of the OpenShift update graph.
#[derive(Clone, Copy)]
pub struct Edge {
    /// A regular expression, searched in `<source version>+<architecture>`.
    pub sources: &'static str,
    /// Exact target versions.
    pub targets: &'static [&'static str],
}

impl Policy {
    /// Any platform, any version, no needs. Use as `..Policy::DEFAULT`.
    pub const DEFAULT: Self = Self {
        id: "",
        aliases: &[],
        title: "",
        severity: Severity::Medium,
        explanation: "",
        remedy: "",
        references: &[],
        platforms: &[],
        first_minor: None,
        last_minor: None,
        updates: Updates::Ignored,
        objects: &[],
        install_config: &[],
        inventory: &[],
        logs: &[],
        settings_schema: None,
    };

    pub(crate) fn describe(&self) -> wit::Description {
        let reference =
            |&(title, url): &(&str, &str)| wit::Reference { title: title.into(), url: url.into() };
        wit::Description {
            id: self.id.into(),
            aliases: owned(self.aliases),
            title: self.title.into(),
            severity: self.severity,
            explanation: self.explanation.into(),
            remedy: self.remedy.into(),
            references: self.references.iter().map(reference).collect(),
            scope: wit::Scope {
                platforms: owned(self.platforms),
                first_minor: self.first_minor.map(Into::into),
                last_minor: self.last_minor.map(Into::into),
                updates: self.updates.describe(),
            },
            needs: wit::Needs {
                objects: self.objects.iter().map(Need::describe).collect(),
                install_config: owned(self.install_config),
                inventory: owned(self.inventory),
                logs: self.logs.iter().map(LogNeed::describe).collect(),
            },
            settings_schema: self.settings_schema.map(Into::into),
        }
    }
}

impl Updates {
    fn describe(self) -> wit::Updates {
        let edge = |edge: &Edge| wit::Edge { sources: edge.sources.into(), targets: owned(edge.targets) };
        match self {
            Self::Ignored => wit::Updates::Ignored,
            Self::Considered => wit::Updates::Considered,
            Self::Edges(edges) => wit::Updates::Edges(edges.iter().map(edge).collect()),
        }
    }
}

pub(crate) fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.into()).collect()
}
