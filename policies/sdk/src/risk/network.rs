//! The pod network and secondary networks.

use super::Condition;
use crate::{Field, Input, Missing, Need, kinds};

/// For [`serves_ovn_api`].
pub const EGRESS_IP_DEFINITION: Need = kinds::CUSTOM_RESOURCE_DEFINITION.named("egressips.k8s.ovn.org");

/// For [`ipsec`].
pub const IPSEC_CONFIG: Need = kinds::NETWORK_OPERATOR
    .fields(&["spec.defaultNetwork.type", "spec.defaultNetwork.ovnKubernetesConfig.ipsecConfig"]);

/// For [`ovn_network_type`], [`pod_ranges`] and [`unless_on_sdn`].
pub const POD_NETWORK: Need =
    kinds::NETWORK_CONFIG.fields(&["spec.networkType", "spec.clusterNetwork.*.cidr"]);

/// The definitions of secondary networks.
pub const NETWORK_ATTACHMENTS: Need =
    Need::namespaced("k8s.cni.cncf.io/v1", "NetworkAttachmentDefinition", "network-attachment-definitions");

/// The EgressIP API is served, which is how Red Hat's rules recognise OVN-Kubernetes.
/// Needs [`EGRESS_IP_DEFINITION`].
pub fn serves_ovn_api(input: &Input) -> Condition {
    Condition::any_field(input, &EGRESS_IP_DEFINITION, "indicates OVN-Kubernetes", "metadata.name", |_| true)
        .otherwise("the cluster lacks the EgressIP API, so it does not run OVN-Kubernetes")
}

/// The configured network type is OVN-Kubernetes. Needs [`POD_NETWORK`].
pub fn ovn_network_type(input: &Input) -> Condition {
    let statements = ["the network type is OVNKubernetes", "the network type is not OVNKubernetes"];
    Condition::setting(input, &POD_NETWORK, statements, "spec.networkType", |name| name.is("OVNKubernetes"))
}

/// [`serves_ovn_api`], also for data without definitions, such as an Insights archive. Another network
/// type decides nothing, since the API may outlive a migration. Needs [`EGRESS_IP_DEFINITION`] and
/// [`POD_NETWORK`].
pub fn runs_ovn(input: &Input) -> Condition {
    let (api, configured) = (serves_ovn_api(input), ovn_network_type(input));
    if api.holds().is_none() && configured.holds() == Some(true) { configured } else { api }
}

/// `condition`, for a risk beyond 4.17. A cluster on OpenShift SDN must change its plugin before it
/// gets there, so its objects do not show whether `claim` will be true. Needs [`POD_NETWORK`].
pub fn unless_on_sdn(input: &Input, claim: &str, condition: Condition) -> Condition {
    if !input.object(&POD_NETWORK).is_some_and(|config| config.get("spec.networkType").is("OpenShiftSDN")) {
        return condition;
    }
    let missing = Missing::new(
        "data from the cluster after it has left OpenShift SDN",
        "run `oc adm must-gather` once the network has been migrated",
    );
    Condition::unknown(claim, missing)
}

/// OVN-Kubernetes encrypts pod traffic. Needs [`IPSEC_CONFIG`].
pub fn ipsec(input: &Input) -> Condition {
    let statements = ["IPsec is enabled for pod traffic", "IPsec is not enabled for pod traffic"];
    let path = "spec.defaultNetwork.ovnKubernetesConfig.ipsecConfig";
    Condition::setting(input, &IPSEC_CONFIG, statements, path, |config| {
        config.object().get("spec.defaultNetwork.type").is("OVNKubernetes")
            && config.exists()
            && matches!(config.get("mode").text(), "" | "Full")
    })
}

/// Tests how many IPv4 and how many IPv6 ranges the pod network has. Needs [`POD_NETWORK`].
pub fn pod_ranges(input: &Input, statements: [&str; 2], test: fn(usize, usize) -> bool) -> Condition {
    let is_ipv6 = |range: &Field<'_>| range.get("cidr").text().contains(':');
    Condition::setting(input, &POD_NETWORK, statements, "spec.clusterNetwork", |ranges| {
        let ipv6 = ranges.items().filter(is_ipv6).count();
        test(ranges.items().count() - ipv6, ipv6)
    })
}

/// The pod network has both address families. Needs [`POD_NETWORK`].
pub fn dual_stack(input: &Input) -> Condition {
    let statements = ["the pod network is dual-stack", "the pod network is not dual-stack"];
    pod_ranges(input, statements, |ipv4, ipv6| ipv4 > 0 && ipv6 > 0)
}

/// The plugins of a CNI configuration, which is either one plugin or a list of them.
pub fn cni_plugins<'a>(config: &Field<'a>) -> impl Iterator<Item = Field<'a>> + use<'a> {
    std::iter::once(config.clone()).chain(config.get("plugins").items())
}
