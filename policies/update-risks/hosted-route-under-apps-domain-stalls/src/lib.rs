mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "hosted-route-under-apps-domain-stalls",
    aliases: &["HyperShiftRedundantRouter", "CNTRLPLANE-2254"],
    title: "Hosted clusters with Routes under the management cluster's domain cannot finish updating",
    severity: Severity::High,
    explanation: "This concerns hosted clusters on bare metal or KubeVirt that publish a service, such as \
        OAuth or Ignition, as a Route whose host name lies under the management cluster's `.apps` domain. \
        Their update may never complete. Every hosted cluster is flagged, because that setting is kept on \
        the management cluster.",
    remedy: "Look at `servicePublishingStrategy` in the HostedCluster. If a Route has such a host name, \
        update to a release with the fix.",
    references: &[("CNTRLPLANE-2254", "https://issues.redhat.com/browse/CNTRLPLANE-2254")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[risk::INSTALL, risk::INSTALL_MANIFESTS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::hosted(input).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
