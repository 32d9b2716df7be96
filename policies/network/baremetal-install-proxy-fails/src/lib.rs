use forewarn_sdk::prelude::*;

const PROXY: Need = kinds::PROXY.fields(&["spec.httpProxy", "spec.httpsProxy", "spec.noProxy"]);

const POLICY: Policy = Policy {
    id: "baremetal-install-proxy-fails",
    aliases: &["OCPBUGS-35818"],
    title: "An installer-provisioned bare-metal installation of 4.16 fails behind a proxy",
    severity: Severity::High,
    explanation: "A service on the bootstrap machine is called at the address 0.0.0.0. With a proxy configured, \
        that call goes to the proxy and the installation fails. Red Hat listed this when 4.16.0 came out and does \
        not name the release that fixes it, so a later 4.16 release is reported as a possible match.",
    remedy: "Add 0.0.0.0 to `proxy.noProxy` in install-config.yaml, and start the installation again.",
    references: &[(
        "Known issues of 4.16",
        "https://github.com/openshift/openshift-docs/blob/000dea30a975/release_notes/ocp-4-16-release-notes.adoc",
    )],
    platforms: &["BareMetal"],
    first_minor: Some("4.16"),
    last_minor: Some("4.16"),
    objects: &[PROXY],
    install_config: &["proxy", "platform.baremetal.hosts.*.bmc.address"],
    ..Policy::DEFAULT
};

const EXEMPT: &str = "no bootstrap machine sends 0.0.0.0 to a proxy";

fn check(input: &Input) -> Outcome {
    if input.cluster.phase == Phase::Running {
        return Outcome::clear("the installation has finished");
    }
    if input.install_configs.is_empty() {
        // The Proxy does not show whether the installer provisions the hosts.
        return match input.object(&PROXY).map(|proxy| proxy.get("spec")) {
            Some(proxy) if lacks_exemption(&proxy) => {
                let message = "noProxy lacks 0.0.0.0, so an installer-provisioned installation may fail";
                Outcome::from(Finding::possible(&proxy.get("noProxy"), message))
                    .missing(Missing::install_config())
            }
            Some(_) => Outcome::clear(EXEMPT),
            None => {
                Outcome::unknown("the installation's proxy settings are unknown", Missing::install_config())
            }
        };
    }
    let version = input.cluster.version.as_ref();
    let is_listed =
        version.is_some_and(|version| version.as_str() == "4.16.0") && input.cluster.phase != Phase::Unknown;
    let verdict = if is_listed { Verdict::AtRisk } else { Verdict::Unknown };
    let fails = if is_listed { "fails" } else { "may fail" };

    let findings = input.install_configs.iter().filter(|config| is_exposed(config)).map(|config| {
        let no_proxy = config.get("proxy.noProxy");
        let exempt =
            if no_proxy.is_empty() { "0.0.0.0".into() } else { format!("{},0.0.0.0", no_proxy.text()) };
        // Editing the cluster's stored copy would change nothing.
        let fix = (!config.stored).then(|| Fix::safe("add 0.0.0.0 to noProxy").set(&no_proxy, exempt));
        Finding::new(verdict, &no_proxy, format!("noProxy lacks 0.0.0.0, so the installation {fails}"))
            .fix(fix)
    });
    let outcome = Outcome::from_findings(findings, EXEMPT);
    match (outcome.verdict(), version) {
        (Verdict::Unknown, None) => outcome.missing(Missing::version()),
        (Verdict::Unknown, Some(_)) => outcome.missing(Missing::new(
            "whether this release still has the fault",
            "look up OCPBUGS-35818, or add 0.0.0.0 to noProxy to be safe",
        )),
        _ => outcome,
    }
}

fn is_exposed(config: &InstallConfig) -> bool {
    // The installer provisions hosts through their management controllers.
    let mut hosts = config.get("platform.baremetal.hosts").items();
    hosts.any(|host| is_set(&host.get("bmc.address"))) && lacks_exemption(&config.get("proxy"))
}

fn lacks_exemption(proxy: &Field) -> bool {
    let is_exemption = |entry: &str| matches!(entry.trim(), "0.0.0.0" | "0.0.0.0/0" | "0.0.0.0/32" | "*");
    (is_set(&proxy.get("httpProxy")) || is_set(&proxy.get("httpsProxy")))
        && !proxy.get("noProxy").text().split(',').any(is_exemption)
}

/// An address is redacted when it holds a password, and is set all the same.
fn is_set(address: &Field) -> bool {
    address.is_redacted() || !address.is_empty()
}

export_policy!(POLICY, check);
