mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::Condition;

const DIGEST_MIRRORS: Need =
    Need::cluster("config.openshift.io/v1", "ImageDigestMirrorSet", "imagedigestmirrorsets");
const SOURCE_POLICIES: Need =
    Need::cluster("operator.openshift.io/v1alpha1", "ImageContentSourcePolicy", "imagecontentsourcepolicies");

const POLICY: Policy = Policy {
    id: "mirror-lacks-sigstore-signatures",
    aliases: &["SigstoreSignatureMirroring", "OCPNODE-4065"],
    title: "Release mirrors must also hold Sigstore signatures",
    severity: Severity::High,
    explanation: "The target requires the Sigstore signatures of `quay.io/openshift-release-dev/ocp-release` \
        on every mirror of that repository. A mirror that holds only the images no longer satisfies the \
        cluster. Any cluster with image mirrors is flagged, since objects do not show what a mirror holds.",
    remedy: "Before updating to any 4.21 release, make sure that each mirror of the release repository also \
        has its Sigstore signatures.",
    references: &[("OCPNODE-4065", "https://issues.redhat.com/browse/OCPNODE-4065")],
    updates: Updates::Edges(edges::EDGES),
    objects: &[DIGEST_MIRRORS, SOURCE_POLICIES],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    Condition::exists(input, &DIGEST_MIRRORS)
        .or(Condition::exists(input, &SOURCE_POLICIES))
        .judge_lasting(input, edges::FIXED_IN)
}

export_policy!(POLICY, check);
