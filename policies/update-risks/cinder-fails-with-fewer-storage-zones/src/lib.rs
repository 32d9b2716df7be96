mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk;

const POLICY: Policy = Policy {
    id: "cinder-fails-with-fewer-storage-zones",
    aliases: &["OpenStackAvailabilityZoneOutOfRange", "OSASINFRA-3500"],
    title: "Cinder volumes fail when compute zones outnumber storage zones",
    severity: Severity::High,
    explanation: "On an OpenStack cloud with more compute availability zones than storage zones, the \
        target's Cinder CSI driver may neither create nor delete volumes. Every OpenStack cluster is \
        flagged, because the zones are known only to the cloud.",
    remedy: "Count the cloud's compute and volume zones. If there are more of the first, update to a release \
        with the fix.",
    references: &[("OSASINFRA-3500", "https://issues.redhat.com/browse/OSASINFRA-3500")],
    platforms: &["OpenStack"],
    updates: Updates::Edges(edges::EDGES),
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms).judge(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
