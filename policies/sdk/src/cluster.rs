use crate::bindings::input as wit;
use crate::{Missing, Phase, UpdateState, Version};

/// The facts that the host derives for every policy. `None` means that nothing shows it.
pub struct Cluster {
    /// Such as `Azure`, `OpenStack` or `None`.
    pub platform: Option<String>,
    /// The Azure cloud, such as `AzureStackCloud`.
    pub cloud: Option<String>,
    /// The last version that was fully applied, or the one being installed.
    pub version: Option<Version>,
    /// The version that was installed. Up to 4.9, it means "this or earlier".
    pub initial_version: Option<Version>,
    /// The release payload's architecture, such as `amd64` or `multi`.
    pub architecture: Option<String>,
    /// Whether the cluster is planned, being installed or running.
    pub phase: Phase,
    /// The update in question. Declare [`Updates::Considered`](crate::Updates) to read it.
    pub update: Option<Update>,
    /// When the data was collected, in RFC 3339.
    pub observed_at: Option<String>,
}

/// One hop of an update.
pub struct Update {
    /// Where it starts, if known.
    pub source: Option<Version>,
    /// Where it ends.
    pub target: Version,
    /// The release payload's architecture.
    pub architecture: Option<String>,
    /// How far it has come.
    pub state: UpdateState,
}

impl Cluster {
    pub(crate) fn new(cluster: wit::Cluster) -> Self {
        let parse = |text: Option<String>| Version::parse(&text?);
        Self {
            platform: cluster.platform,
            cloud: cluster.cloud,
            version: parse(cluster.version),
            initial_version: parse(cluster.initial_version),
            architecture: cluster.architecture,
            phase: cluster.phase,
            update: cluster.update.and_then(|update| {
                Some(Update {
                    source: parse(update.source),
                    target: Version::parse(&update.target)?,
                    architecture: update.architecture,
                    state: update.state,
                })
            }),
            observed_at: cluster.observed_at,
        }
    }

    /// Whether the cluster runs on `platform`.
    pub fn is_on(&self, platform: &str) -> Option<bool> {
        self.platform.as_deref().map(|known| known == platform)
    }

    /// The target of the update in question.
    pub fn target(&self) -> Option<&Version> {
        self.update.as_ref().map(|update| &update.target)
    }

    /// The target of an update that has begun, or else the current version. Use it for
    /// components that an update replaces early.
    pub fn newest_running(&self) -> Option<&Version> {
        match &self.update {
            Some(update) if update.state == UpdateState::InProgress => Some(&update.target),
            _ => self.version.as_ref(),
        }
    }
}

impl Missing {
    /// Data that would decide, and the command or instruction that gets it.
    pub fn new(what: impl Into<String>, collect: impl Into<String>) -> Self {
        Self { what: what.into(), collect: collect.into() }
    }

    /// For when [`Cluster::version`] is unknown or too vague.
    pub fn version() -> Self {
        Self::new(
            "the cluster's exact version (or pass --cluster-version)",
            "oc get clusterversion version -o yaml",
        )
    }

    /// For when [`Cluster::initial_version`] is unknown.
    pub fn version_history() -> Self {
        Self::new("the cluster's version history", "oc get clusterversion version -o yaml")
    }

    /// For when [`Cluster::platform`] or [`Cluster::cloud`] is unknown.
    pub fn platform() -> Self {
        Self::new(
            "the cluster's platform and cloud (or pass --platform and --cloud)",
            "oc get infrastructure cluster -o yaml",
        )
    }
}
