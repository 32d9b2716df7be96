//! Needs for the kinds that policies often read. For any other, use [`Need::cluster`] or
//! [`Need::namespaced`].

use crate::Need;

/// The ClusterVersion of `config.openshift.io`.
pub const CLUSTER_VERSION: Need =
    Need::cluster("config.openshift.io/v1", "ClusterVersion", "clusterversions").named("version");

/// The Infrastructure of `config.openshift.io`.
pub const INFRASTRUCTURE: Need =
    Need::cluster("config.openshift.io/v1", "Infrastructure", "infrastructures").named("cluster");

/// ClusterOperators.
pub const CLUSTER_OPERATOR: Need =
    Need::cluster("config.openshift.io/v1", "ClusterOperator", "clusteroperators");

/// The Proxy of `config.openshift.io`.
pub const PROXY: Need = Need::cluster("config.openshift.io/v1", "Proxy", "proxies").named("cluster");

/// The Network of `config.openshift.io`.
pub const NETWORK_CONFIG: Need =
    Need::cluster("config.openshift.io/v1", "Network", "networks").named("cluster");

/// The Network of `operator.openshift.io`.
pub const NETWORK_OPERATOR: Need =
    Need::cluster("operator.openshift.io/v1", "Network", "networks").named("cluster");

/// Nodes.
pub const NODE: Need = Need::cluster("v1", "Node", "nodes");

/// ConfigMaps.
pub const CONFIG_MAP: Need = Need::namespaced("v1", "ConfigMap", "configmaps");

/// Secrets. Only their metadata and type are ever passed.
pub const SECRET: Need = Need::namespaced("v1", "Secret", "secrets");

/// Pods.
pub const POD: Need = Need::namespaced("v1", "Pod", "pods");

/// Events.
pub const EVENT: Need = Need::namespaced("v1", "Event", "events");

/// Deployments.
pub const DEPLOYMENT: Need = Need::namespaced("apps/v1", "Deployment", "deployments");

/// CustomResourceDefinitions.
pub const CUSTOM_RESOURCE_DEFINITION: Need =
    Need::cluster("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions");

/// Machines of the machine API.
pub const MACHINE: Need = Need::namespaced("machine.openshift.io/v1beta1", "Machine", "machines")
    .namespace("openshift-machine-api");

/// MachineSets of the machine API.
pub const MACHINE_SET: Need = Need::namespaced("machine.openshift.io/v1beta1", "MachineSet", "machinesets")
    .namespace("openshift-machine-api");

/// The ControlPlaneMachineSet of `machine.openshift.io`.
pub const CONTROL_PLANE_MACHINE_SET: Need =
    Need::namespaced("machine.openshift.io/v1", "ControlPlaneMachineSet", "controlplanemachinesets")
        .namespace("openshift-machine-api")
        .named("cluster");

/// MachineConfigs.
pub const MACHINE_CONFIG: Need =
    Need::cluster("machineconfiguration.openshift.io/v1", "MachineConfig", "machineconfigs");

/// MachineConfigPools.
pub const MACHINE_CONFIG_POOL: Need =
    Need::cluster("machineconfiguration.openshift.io/v1", "MachineConfigPool", "machineconfigpools");

/// ClusterServiceVersions.
pub const CLUSTER_SERVICE_VERSION: Need =
    Need::namespaced("operators.coreos.com/v1alpha1", "ClusterServiceVersion", "clusterserviceversions");
