//! Nodes and their configuration.

use super::Condition;
use crate::{Input, Need, kinds};

/// For [`rhel_nodes`].
pub const NODE_SYSTEMS: Need = kinds::NODE.fields(&["metadata.labels[node.openshift.io/os_id]"]);

/// The cluster's KubeletConfigs.
pub const KUBELET_CONFIGS: Need =
    Need::cluster("machineconfiguration.openshift.io/v1", "KubeletConfig", "kubeletconfigs");

/// The cluster's ContainerRuntimeConfigs.
pub const RUNTIME_CONFIGS: Need = Need::cluster(
    "machineconfiguration.openshift.io/v1",
    "ContainerRuntimeConfig",
    "containerruntimeconfigs",
);

/// Some node runs package-based RHEL rather than RHCOS. Needs [`NODE_SYSTEMS`].
pub fn rhel_nodes(input: &Input) -> Condition {
    let label = "metadata.labels[node.openshift.io/os_id]";
    Condition::any_field(input, &NODE_SYSTEMS, "runs package-based RHEL", label, |system| system.is("rhel"))
}
