//! A default certificate lies in a Secret, so only its IngressController's status can speak of it.

use forewarn_sdk::MinorUpdate;
use forewarn_sdk::prelude::*;

pub fn flagged(controller: &Object, update: &MinorUpdate) -> Option<Finding> {
    let why = controller.condition_with_status("Upgradeable", "False")?.get("message");
    let message = format!("{controller} has a SHA-1 default certificate, which blocks {update}");
    why.text().contains("weak SHA1 signature").then(|| update.finding(&why, message))
}

/// A certificate on which the operator's silence proves nothing.
pub fn unchecked(controller: &Object, still_flags: bool) -> Option<Finding> {
    let doubt = |place: &Field, why: &str| {
        Some(Finding::possible(place, format!("{controller} may have a SHA-1 default certificate: {why}")))
    };
    let complaint = controller.condition("Upgradeable").map(|condition| condition.get("message"));
    match complaint {
        Some(complaint) if complaint.text().contains("legacy Common Name") => {
            doubt(&complaint, "the operator stops at its missing Subject Alternative Name")
        }
        None => doubt(&own_certificate(controller)?, "the operator has not reported on it"),
        _ if !still_flags => doubt(&own_certificate(controller)?, "the operator of 4.16 does not look"),
        _ => doubt(&own_certificate(controller)?, "not every release of 4.15 checks its intermediates"),
    }
}

/// From 4.16 such a certificate shows only as new router pods that do not start.
pub fn may_stop_router(controller: &Object) -> Option<Finding> {
    let certificate = own_certificate(controller)?;
    let is_up = controller.condition_with_status("Available", "True").is_some()
        && controller.condition_with_status("DeploymentRollingOut", "True").is_none();
    let message =
        format!("the routers of {controller} are not all up, perhaps for a SHA-1 default certificate");
    (!is_up).then(|| Finding::possible(&certificate, message))
}

pub fn ask_if_unknown(outcome: Outcome) -> Outcome {
    match outcome.verdict() {
        Verdict::Unknown => outcome.missing(Missing::new(
            "the signature algorithms in the default certificate's chain",
            "oc extract secret/NAME -n openshift-ingress --keys=tls.crt --to=- | \
             openssl crl2pkcs7 -nocrl -certfile /dev/stdin | openssl pkcs7 -print_certs -text -noout",
        )),
        _ => outcome,
    }
}

/// The certificate that the operator generates in its place is sound.
fn own_certificate(controller: &Object) -> Option<Field<'_>> {
    Some(controller.get("spec.defaultCertificate.name")).filter(|name| !name.is_empty())
}
