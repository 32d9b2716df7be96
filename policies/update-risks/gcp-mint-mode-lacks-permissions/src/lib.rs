mod edges;

use forewarn_sdk::prelude::*;
use forewarn_sdk::risk::{self, Condition};

const CREDENTIALS: Need = Need::cluster("operator.openshift.io/v1", "CloudCredential", "cloudcredentials")
    .named("cluster")
    .fields(&["spec.credentialsMode"]);
const LEGACY_CONFIG: Need = kinds::CONFIG_MAP
    .namespace("openshift-cloud-credential-operator")
    .named("cloud-credential-operator-config")
    .fields(&["data.disabled"]);
const MODE: &str = "metadata.annotations[cloudcredential.openshift.io/mode]";
const ROOT_SECRET: Need = kinds::SECRET.namespace("kube-system").named("gcp-credentials").fields(&[MODE]);

const POLICY: Policy = Policy {
    id: "gcp-mint-mode-lacks-permissions",
    aliases: &["GCPMintModeRoleAdmin", "CCO-522"],
    title: "The GCP root credential may lack the rights to mint 4.15 credentials",
    severity: Severity::High,
    explanation: "In mint mode, the cloud credential operator creates each component's credentials with the \
        root credential. Those of 4.15 can need permissions that it was never given.",
    remedy: "Before updating, make sure that the root credential has the permissions that 4.15 needs, \
        whichever target you choose. Releases of 4.14 guard against this from 4.14.14 on.",
    references: &[("CCO-522", "https://issues.redhat.com/browse/CCO-522")],
    platforms: &["GCP"],
    updates: Updates::Edges(edges::EDGES),
    objects: &[CREDENTIALS, LEGACY_CONFIG, ROOT_SECRET],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    risk::platform(input, POLICY.platforms)
        .and(mints(input))
        .and(is_manual(input).negated())
        .judge_lasting(input, edges::FIXED_IN)
}

fn mints(input: &Input) -> Condition {
    Condition::any_field(input, &ROOT_SECRET, "is used in mint mode", MODE, |mode| mode.is("mint"))
}

fn is_manual(input: &Input) -> Condition {
    let statements = ["credentials are managed manually", "the credentials mode is not Manual"];
    let manual =
        Condition::setting(input, &CREDENTIALS, statements, "spec.credentialsMode", |mode| mode.is("Manual"));
    // The legacy switch counts only while no mode is set.
    if input.object(&CREDENTIALS).is_some_and(|config| !config.get("spec.credentialsMode").is_empty()) {
        return manual;
    }
    manual.or(Condition::any_field(input, &LEGACY_CONFIG, "disables the operator", "data.disabled", |flag| {
        flag.is("true")
    }))
}

export_policy!(POLICY, check);
