use forewarn_sdk::prelude::*;

const ALLOWED: &str = "spec.registrySources.allowedRegistries";
const INSECURE: &str = "spec.registrySources.insecureRegistries";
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

fn check(input: &Input) -> Outcome {
    let Some(image) = input.object(&IMAGE).filter(|image| !image.get(ALLOWED).is_empty()) else {
        return Outcome::clear("there is no registry allow list").requires(input.objects(&IMAGE));
    };
    let list = image.get(ALLOWED);
    let allowed: Vec<&str> = list.items().map(|entry| entry.text()).collect();
    // An entry for only some repositories of a needed place is taken as a deliberate choice.
    let is_listed = |place: &str| allowed.iter().any(|entry| covers(entry, place) || covers(place, entry));

    // A release needs both its own image and those of its components, which lie in another repository.
    let suffices = |place: &str| match place {
        RELEASES => {
            let parts = || allowed.iter().filter_map(|entry| entry.strip_prefix(RELEASES));
            allowed.iter().any(|entry| covers(entry, RELEASES))
                || parts().any(|part| part.ends_with("-art-dev"))
                    && parts().any(|part| part.starts_with("/ocp-release"))
        }
        _ => is_listed(place),
    };

    let is_okd = input.cluster.version.as_ref().is_some_and(|version| version.as_str().contains("okd"));
    let needed: &[&str] = if is_okd { &["quay.io"] } else { &[RELEASES, "registry.redhat.io"] };
    let mut omitted: Vec<&str> = needed.iter().copied().filter(|place| !suffices(place)).collect();
    // A disconnected cluster often names its release after the mirror.
    let release = input.object(&RELEASE).and_then(|it| it.get("status.desired.image").text().split_once('@'));
    omitted.extend(
        release.map(|(place, _)| place).filter(|place| !covers(RELEASES, place) && !is_listed(place)),
    );

    let finding = (!omitted.is_empty()).then(|| {
        let places = omitted.join(" and ");
        let fix = Fix::needs_review(
            format!("allow {places}"),
            "the new policy rolls out to every node, which may drain it",
        );
        Finding::at_risk(&list, format!("the allow list omits {places}, so the next pull from there fails"))
            .key(&places)
            .fix(fix.set(&list, [allowed.as_slice(), &omitted].concat()))
    });
    if let Some(finding) = finding {
        return finding.into();
    }

    // The list is matched against an image's name, so these matter only where a name points at them.
    let mut others = image.get(INSECURE).items().chain(mirrors(input));
    match others.find(|place| !is_listed(place.text())) {
        Some(place) => {
            let message = format!("the allow list omits {place}, so any image named after it is refused");
            let users =
                Missing::new("whether any image is named after that registry", "oc get pods -A -o yaml");
            Outcome::from(Finding::possible(&list, message).evidence(&place, "not allowed")).missing(users)
        }
        None => Outcome::clear("the allow list has the platform's registries"),
    }
}

fn mirrors(input: &Input) -> impl Iterator<Item = Field<'_>> {
    let old = input.objects(&CONTENT_SOURCES).iter().map(|it| it.get("spec.repositoryDigestMirrors"));
    let new = input.objects(&DIGEST_MIRRORS).iter().map(|it| it.get("spec.imageDigestMirrors"));
    old.chain(new).flat_map(|rules| rules.items()).flat_map(|rule| rule.get("mirrors").items())
}

/// Whether `scope`, which is a registry, a repository or `*.DOMAIN`, includes `place`.
fn covers(scope: &str, place: &str) -> bool {
    match scope.strip_prefix('*') {
        Some(domain) => place.split('/').next().is_some_and(|host| host.ends_with(domain)),
        None => place.strip_prefix(scope).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
    }
}

export_policy!(POLICY, check);
