use forewarn_sdk::prelude::*;

const NETWORK: Need = kinds::NETWORK_CONFIG.fields(&["spec.networkType", "spec.clusterNetwork"]);
const NODES: Need = kinds::NODE.fields(&["metadata.labels[kubernetes.io/os]"]);

const POLICY: Policy = Policy {
    id: "node-subnets-running-out",
    aliases: &["V4SubnetAllocationThresholdExceeded"],
    title: "The pod network is running out of node subnets",
    severity: Severity::Medium,
    explanation: "OVN-Kubernetes and OpenShift SDN give each node one subnet, of the size `hostPrefix`, out of \
        the cluster network. That limits the number of nodes: a /14 with the host prefix 23 has room for 512. \
        A node beyond the limit gets no pod network. Like Red Hat's alert, this check warns when more than 80% of \
        the IPv4 subnets are taken.",
    remedy: "Remove nodes that you do not need, and keep autoscaling below the limit. More nodes need a larger \
        cluster network: see whether your release can widen the range in place, or else build a new cluster.",
    references: &[
        (
            "Red Hat's runbook",
            "https://github.com/openshift/runbooks/blob/82bd2d9d3789/alerts/cluster-network-operator/V4SubnetAllocationThresholdExceeded.md",
        ),
        (
            "OpenShift SDN's subnet allocator",
            "https://github.com/openshift/sdn/blob/f78571dbe4a0/pkg/network/master/subnet_allocator.go",
        ),
    ],
    first_minor: Some("4.1"),
    objects: &[NETWORK, NODES],
    ..Policy::DEFAULT
};

pub const LISTING: &str =
    r#"{"search": {"objects": [0], "unknown": "the pod network's configuration is unknown"}}"#;

fn check(input: &Input) -> Outcome {
    let (networks, nodes) = (input.objects(&NETWORK), input.objects(&NODES));
    let Some(network) = networks.first().filter(|network| network.get("spec.networkType").exists()) else {
        return Outcome::unknown("the pod network's configuration is unknown", networks.missing());
    };
    if !matches!(network.get("spec.networkType").text(), "OVNKubernetes" | "OpenShiftSDN") {
        return Outcome::clear("the cluster uses neither OVN-Kubernetes nor OpenShift SDN");
    }
    let ranges = network.get("spec.clusterNetwork");
    let ipv4 = ranges.items().filter(|range| !range.get("cidr").text().contains(':'));
    let capacity = match ipv4.map(|range| subnets(&range)).sum::<Option<u64>>() {
        Some(0) if !ranges.is_empty() => return Outcome::clear("the pod network has no IPv4 range"),
        Some(0) | None => {
            return Outcome::unknown("the pod network's ranges cannot be read", networks.missing());
        }
        Some(capacity) => capacity,
    };

    // Windows nodes take their subnets from the hybrid overlay's own range.
    let count = nodes.iter().filter(|node| !node.label("kubernetes.io/os").is("windows")).count() as u64;
    let usage = format!("the pod network has {capacity} node subnets for {count} nodes");
    let finding = match capacity.checked_sub(count) {
        None => Some(Finding::affected(&ranges, format!("{usage}, so some nodes have none"))),
        // A single-node cluster may be given a single subnet on purpose.
        Some(_) if count * 5 <= capacity * 4 || count == 1 => None,
        Some(0) => Some(Finding::at_risk(&ranges, format!("{usage}, so the next new node gets none"))),
        Some(left) => {
            Some(Finding::at_risk(&ranges, format!("{usage}, so new nodes get none after {left} more")))
        }
    };
    Outcome::from_findings(finding, usage).requires(nodes)
}

fn subnets(range: &Field) -> Option<u64> {
    let prefix: u8 = range.get("cidr").text().split_once('/')?.1.parse().ok()?;
    let host_prefix = u8::try_from(range.get("hostPrefix").integer()?).ok().filter(|bits| *bits <= 32)?;
    Some(1 << host_prefix.checked_sub(prefix)?)
}

export_policy!(POLICY, check, LISTING);
