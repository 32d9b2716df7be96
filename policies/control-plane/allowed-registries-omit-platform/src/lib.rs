mod allow_list;

use allow_list::{AllowList, covers, repository};
use forewarn_sdk::prelude::*;

const ALLOWED: &str = "spec.registrySources.allowedRegistries";
const INSECURE: &str = "spec.registrySources.insecureRegistries";
const QUAY: &str = "quay.io";
const RED_HAT: &str = "registry.redhat.io";
const RELEASES: &str = "quay.io/openshift-release-dev";
const IMAGE: Need = Need::cluster("config.openshift.io/v1", "Image", "images")
    .named("cluster")
    .fields(&[ALLOWED, INSECURE])
    .gated();
const RELEASE: Need = kinds::CLUSTER_VERSION.fields(&["status.desired.image"]);
const CONTENT_SOURCES: Need =
    Need::cluster("operator.openshift.io/v1alpha1", "ImageContentSourcePolicy", "imagecontentsourcepolicies")
        .fields(&["spec.repositoryDigestMirrors.*.mirrors"]);
const DIGEST_MIRRORS: Need =
    Need::cluster("config.openshift.io/v1", "ImageDigestMirrorSet", "imagedigestmirrorsets")
        .fields(&["spec.imageDigestMirrors.*.mirrors"]);

const POLICY: Policy = Policy {
    id: "allowed-registries-omit-platform",
    title: "The registry allow list omits the platform's own registries",
    severity: Severity::Critical,
    explanation: "Once `allowedRegistries` has an entry, nodes refuse images from everywhere else. OpenShift's own \
        images are named after quay.io and registry.redhat.io, even where a mirror serves them. Running pods \
        carry on, so the mistake shows only when a node next has to pull such an image, as in an update.",
    remedy: "Add quay.io and registry.redhat.io to `spec.registrySources.allowedRegistries` with \
        `oc edit image.config.openshift.io cluster`, along with your mirrors and insecure registries.",
    references: &[(
        "Allowing specific registries",
        "https://github.com/openshift/openshift-docs/blob/03e2f4716e9b/modules/images-configuration-allowed.adoc",
    )],
    first_minor: Some("4.1"),
    objects: &[IMAGE, RELEASE, CONTENT_SOURCES, DIGEST_MIRRORS],
    ..Policy::DEFAULT
};

pub const LISTING: &str = r#"{
    "search": {
        "objects": [0],
        "clear": "there is no registry allow list",
        "unknown": "cannot be ruled out without Image cluster"
    }
}"#;

fn check(input: &Input) -> Outcome {
    let Some(image) = input.object(&IMAGE).filter(|image| !image.get(ALLOWED).is_empty()) else {
        return Outcome::clear("there is no registry allow list").requires(input.objects(&IMAGE));
    };
    let list = image.get(ALLOWED);
    let allowed = AllowList::new(&list);
    let release = input.object(&RELEASE).map(|it| repository(it.get("status.desired.image").text()));
    let release = release.filter(|place| !place.is_empty());
    let is_okd = input.cluster.version.as_ref().is_some_and(|version| version.as_str().contains("okd"));

    let needed = match is_okd {
        true => vec![(QUAY, allowed.has_some_of(QUAY))],
        false => vec![(RELEASES, has_releases(&allowed)), (RED_HAT, allowed.has_some_of(RED_HAT))],
    };
    let mut omitted: Vec<_> =
        needed.into_iter().filter(|(_, is_met)| !is_met).map(|(place, _)| place).collect();
    // A disconnected cluster often names its release after the mirror.
    omitted.extend(release.filter(|place| !covers(RELEASES, place) && !allowed.has_some_of(place)));
    if !omitted.is_empty() {
        return omissions(&list, &allowed, &omitted);
    }
    if is_okd && let Some(doubt) = okd_doubt(&list, &allowed, release) {
        return if release.is_some() { doubt } else { doubt.mentions(input.objects(&RELEASE)) };
    }

    // The list is matched against an image's name, so these matter only where a name points at them.
    let mut others = image.get(INSECURE).items().chain(mirrors(input));
    match others.find(|place| !allowed.has_some_of(place.text())) {
        Some(place) => {
            let message = format!("the allow list omits {place}, so any image named after it is refused");
            let users =
                Missing::new("whether any image is named after that registry", "oc get pods -A -o yaml");
            Outcome::from(Finding::possible(&list, message).evidence(&place, "not allowed")).missing(users)
        }
        None => Outcome::clear("the allow list has the platform's registries"),
    }
}

/// A release needs both its own image and those of its components, which lie in another repository.
fn has_releases(allowed: &AllowList) -> bool {
    let parts = || allowed.0.iter().filter_map(|entry| entry.strip_prefix(RELEASES));
    allowed.has_all_of(RELEASES)
        || parts().any(|part| part.ends_with("-art-dev"))
            && parts().any(|part| part.starts_with("/ocp-release"))
}

/// One finding for each place, so that a request which repairs some of them introduces nothing.
fn omissions(list: &Field, allowed: &AllowList, omitted: &[&str]) -> Outcome {
    let message = |places: &str| format!("the allow list omits {places}, so the next pull from there fails");
    let places = omitted.join(" and ");
    let fix = || {
        Fix::needs_review(
            format!("allow {places}"),
            "the new policy rolls out to every node, which may drain it",
        )
        .set(list, [allowed.0.as_slice(), omitted].concat())
    };
    let findings = omitted.iter().map(|place| {
        // In a key, a slash would start a stage.
        Finding::at_risk(list, message(place)).key(place.replace('/', " ")).fix(fix())
    });
    Outcome::from_findings(findings, "").because(message(&places))
}

/// OKD has no fixed place on quay.io. A release there has its components in the same organisation.
fn okd_doubt(list: &Field, allowed: &AllowList, release: Option<&str>) -> Option<Outcome> {
    let organisation = release.filter(|place| covers(QUAY, place)).and_then(|place| place.rsplit_once('/'));
    if allowed.has_all_of(organisation.map_or(QUAY, |(organisation, _)| organisation)) {
        return None;
    }
    let message = "the allow list has only a part of quay.io, which may not hold this OKD release's images";
    let images = Missing::new("the names of the release's images", "oc adm release info --pullspecs");
    Some(Outcome::from(Finding::possible(list, message)).missing(images))
}

fn mirrors(input: &Input) -> impl Iterator<Item = Field<'_>> {
    let old = input.objects(&CONTENT_SOURCES).iter().map(|it| it.get("spec.repositoryDigestMirrors"));
    let new = input.objects(&DIGEST_MIRRORS).iter().map(|it| it.get("spec.imageDigestMirrors"));
    old.chain(new).flat_map(|rules| rules.items()).flat_map(|rule| rule.get("mirrors").items())
}

export_policy!(POLICY, check, LISTING);
