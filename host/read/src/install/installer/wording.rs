//! The installer's sentences that show what it is doing.

use std::sync::LazyLock;

use forewarn_document::Phrases;

use crate::account::Stage::{self, Bootstrap, Configuration, ControlPlane, Infrastructure, Operators};
use crate::account::text::has_any;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sign {
    /// The first line of every command, at level debug.
    Version,
    Reached(Stage),
    /// Machines, or what they boot from, are made anew.
    Creates,
    /// A command ended well, short of a whole install.
    Paused(Stage),
    Completed,
    /// How the installer introduces an error.
    Failed(Stage),
    /// Terraform's words for a cloud's refusal, which people paste without the installer's last line.
    CloudError,
    /// It is still at a stage, which may not have been announced in what was saved.
    Waits(Stage),
    Destroys,
    Gathers,
    /// Only the installer says this.
    Mention,
    Condition,
}

use Sign::{
    CloudError, Completed, Condition, Creates, Destroys, Failed, Gathers, Mention, Paused, Reached, Version,
    Waits,
};

/// `^` ties a phrase to the start of the message.
const SIGNS: &[(&str, Sign)] = &[
    ("^OpenShift Installer ", Version),
    ("^Consuming Install Config", Reached(Configuration)),
    ("^Consuming \"Install Config\"", Reached(Configuration)),
    ("^Creating infrastructure resources", Reached(Infrastructure)),
    ("^Creating infrastructure resources", Creates),
    ("for network infrastructure to become ready", Reached(Infrastructure)),
    ("^Network infrastructure is ready", Reached(Infrastructure)),
    ("^Control-plane machines are ready", Reached(Infrastructure)),
    (" for the Kubernetes API at ", Reached(Bootstrap)),
    ("^Cluster is ready for install", Reached(Bootstrap)),
    ("^Cluster installation in progress", Reached(Bootstrap)),
    (" for bootstrapping to complete...", Reached(ControlPlane)),
    (" for the bootstrap-complete event", Reached(ControlPlane)),
    ("^Bootstrap Kube API Initialized", Reached(ControlPlane)),
    ("^Cluster Kube API Initialized", Reached(ControlPlane)),
    ("^Destroying the bootstrap resources", Reached(Operators)),
    (" for the cluster at https://", Reached(Operators)),
    (" for the openshift-console route to be created", Reached(Operators)),
    (" to ensure each cluster operator has finished progressing", Reached(Operators)),
    ("^Install-Config created in", Paused(Configuration)),
    ("^Manifests created in", Paused(Configuration)),
    ("^Cluster-Manifests created in", Paused(Configuration)),
    ("^Ignition-Configs created in", Paused(Configuration)),
    ("^Ignition-Configs created in", Creates),
    ("^Single-Node-Ignition-Config created in", Paused(Configuration)),
    ("^Single-Node-Ignition-Config created in", Creates),
    ("^Generated ISO at", Paused(Configuration)),
    ("^Generated ISO at", Creates),
    ("^PXE boot artifacts created in", Paused(Configuration)),
    ("^It is now safe to remove the bootstrap resources", Paused(Operators)),
    ("^cluster bootstrap is complete", Paused(Operators)),
    ("^Install complete!", Completed),
    ("failed to fetch dependency of \"", Failed(Configuration)),
    ("failed to generate asset \"", Failed(Configuration)),
    ("failed to load asset \"", Failed(Configuration)),
    ("^failed to write asset (", Failed(Configuration)),
    ("^failed to create asset store", Failed(Configuration)),
    ("^failed to open log file: ", Failed(Configuration)),
    ("^No cluster installation directory found", Failed(Configuration)),
    ("^loading kubeconfig: ", Failed(Configuration)),
    ("failed to generate asset \"Cluster\": fail", Failed(Infrastructure)),
    ("failed to generate asset \"Cluster\": error", Failed(Infrastructure)),
    ("failed to apply Terraform", Failed(Infrastructure)),
    ("failed to apply using Terraform", Failed(Infrastructure)),
    ("^Terraform does not automatically rollback", Failed(Infrastructure)),
    ("infrastructure was not ready within ", Failed(Infrastructure)),
    ("control-plane machines were not provisioned within ", Failed(Infrastructure)),
    ("failed to provision control-plane machines", Failed(Infrastructure)),
    ("^Error: Error ", CloudError),
    ("^Error: error creating ", CloudError),
    ("^Error: error updating ", CloudError),
    ("^Error: error waiting ", CloudError),
    ("^Error: creating/updating ", CloudError),
    ("^Error: compute.", CloudError),
    ("^Error: network.", CloudError),
    ("^Error: waiting for ", CloudError),
    ("^Bootstrap failed to complete", Failed(Bootstrap)),
    ("^Failed waiting for Kubernetes API", Failed(Bootstrap)),
    ("^waiting for Kubernetes API: ", Failed(Bootstrap)),
    ("^Attempted to gather ClusterOperator status after", Failed(Bootstrap)),
    ("^Failed to wait for bootstrapping to complete", Failed(ControlPlane)),
    ("^failed to wait for bootstrapping to complete", Failed(ControlPlane)),
    ("^waiting for bootstrap-complete", Failed(ControlPlane)),
    ("^failed to initialize the cluster", Failed(Operators)),
    ("^Cluster initialization failed", Failed(Operators)),
    ("^Error checking cluster operator Progressing status", Failed(Operators)),
    ("^These cluster operators were not stable", Failed(Operators)),
    ("^error destroying bootstrap resources", Failed(Operators)),
    ("^waiting for openshift-console URL", Failed(Operators)),
    ("^Still waiting for the Kubernetes API", Waits(Bootstrap)),
    ("^Waiting for cluster install to initialize", Waits(Bootstrap)),
    ("^Agent Rest API never initialized", Waits(Bootstrap)),
    ("^Cannot access Rendezvous Host", Waits(Bootstrap)),
    ("^Cluster is not ready for install", Waits(Bootstrap)),
    ("^Cluster validation: ", Waits(Bootstrap)),
    ("^Still waiting for the cluster to initialize", Waits(Operators)),
    ("^Uninstallation complete", Destroys),
    ("^Failed to destroy cluster", Destroys),
    ("^Failed while preparing to destroy cluster", Destroys),
    ("^search for matching resources by tag", Destroys),
    ("^search for and delete matching resources by tag", Destroys),
    ("^Purging asset \"Metadata\"", Destroys),
    ("^Pulling debug logs from the bootstrap machine", Gathers),
    ("^Pulling VM console logs", Gathers),
    ("^Pulling Cluster API artifacts", Gathers),
    ("^must provide bootstrap host address", Gathers),
    ("^bootstrap host address and at least one", Gathers),
    ("^The bootstrap machine ", Gathers),
    ("^The bootkube service failed", Gathers),
    ("^Bootstrap gather logs captured here", Gathers),
    ("^Use the following commands to gather logs", Gathers),
    ("^Attempted to gather debug logs after", Gathers),
    ("Reusing previously-fetched ", Mention),
    (" from target directory", Mention),
    ("/openshift-install-", Mention),
    (".tf line ", Mention),
    ("^Time elapsed per stage", Mention),
    ("^Cluster operator ", Condition),
];

/// Other programs start their errors as Terraform does, and lack these.
const OF_A_CLOUD: [&str; 12] = [
    "(ami-",
    "arn:aws",
    "Client#",
    "googleapi: ",
    "NAT Gateway",
    "request id: ",
    "Resource Group",
    "S3 bucket",
    "source instance",
    "status code: ",
    "StatusCode=",
    "(Subscription: ",
];

static PHRASES: LazyLock<Phrases> = LazyLock::new(|| {
    // Quotes may be escaped in a file, so a phrase is sought only up to its first.
    let phrases = SIGNS.iter().filter_map(|(phrase, _)| phrase.trim_start_matches('^').split('"').next());
    Phrases::new(phrases)
});

pub(super) fn may_be_in(text: &[u8]) -> bool {
    PHRASES.find(text).is_some()
}

pub(super) fn signs_in(message: &str) -> Vec<Sign> {
    let holds = |phrase: &str| match phrase.strip_prefix('^') {
        Some(start) => message.starts_with(start),
        None => message.contains(phrase),
    };
    let mut found = Vec::new();
    PHRASES.each(message.as_bytes(), |index, _| found.push(index));
    found.sort_unstable();
    found.dedup();
    let signs = found.into_iter().map(|index| SIGNS[index]).filter(|(phrase, _)| holds(phrase));
    let is_condition = || has_any(message, &[" is True with ", " is False with ", " is Unknown with "]);
    let is_meant = |sign: &Sign| match sign {
        Condition => is_condition(),
        CloudError => has_any(message, &OF_A_CLOUD),
        _ => true,
    };
    signs.map(|(_, sign)| sign).filter(is_meant).collect()
}

pub(super) fn is_of_agent(message: &str) -> bool {
    const WORDS: [&str; 7] = [
        "Rendezvous Host",
        "Agent Installer",
        "Agent Rest API",
        "Agent Config",
        "Waiting for cluster install to initialize",
        "Cluster is not ready for install",
        "Cluster installation in progress",
    ];
    has_any(message, &WORDS)
}
