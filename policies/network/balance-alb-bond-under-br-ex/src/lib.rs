use forewarn_sdk::prelude::*;

const STATES: Need = Need::cluster("nmstate.io/v1beta1", "NodeNetworkState", "nodenetworkstates").fields(&[
    "status.currentState.interfaces.*.name",
    "status.currentState.interfaces.*.controller",
    "status.currentState.interfaces.*.vlan.base-iface",
    "status.currentState.interfaces.*.link-aggregation.mode",
    "status.currentState.interfaces.*.bridge.port.*.name",
]);
const PLANS: Need =
    Need::cluster("nmstate.io/v1", "NodeNetworkConfigurationPolicy", "nodenetworkconfigurationpolicies")
        .fields(&["spec.desiredState.interfaces"]);

const POLICY: Policy = Policy {
    id: "balance-alb-bond-under-br-ex",
    aliases: &["OCPBUGS-34430"],
    title: "A balance-alb bond under br-ex can cut a node off the network",
    severity: Severity::High,
    explanation: "The Open vSwitch bridge br-ex carries a node's own traffic. A bond in the mode balance-alb \
        (mode 6) is not supported as its uplink, and can make the bridge lose its connection. Red Hat lists this \
        for 4.16; on another release the same setup is reported as a possible match.",
    remedy: "Give the bond another mode, such as active-backup, or 802.3ad if the switches are set up for it. \
        Change one node at a time and keep console access, because its uplink goes down meanwhile.",
    references: &[(
        "Known issues of 4.16",
        "https://github.com/openshift/openshift-docs/blob/000dea30a975/release_notes/ocp-4-16-release-notes.adoc",
    )],
    first_minor: Some("4.1"),
    objects: &[STATES, PLANS],
    ..Policy::DEFAULT
};

pub const LISTING: &str =
    r#"{"search": {"objects": [0, 1], "unknown": "cannot be ruled out without every NodeNetworkState"}}"#;

fn check(input: &Input) -> Outcome {
    let (states, plans) = (input.objects(&STATES), input.objects(&PLANS));
    let is_listed = input.cluster.version.as_ref().map(|version| version.minor() == (4, 16));
    let finding = |object: &Object, path, verdict, when| {
        let bond = alb_uplink(&object.get(path))?;
        let verdict = if is_listed == Some(true) { verdict } else { Verdict::Unknown };
        let message = format!(
            "{object} has br-ex on the balance-alb bond {}, which can disconnect the node {when}",
            bond.get("name").text()
        );
        Some(Finding::new(verdict, &bond.get("link-aggregation.mode"), message))
    };
    let current = states.iter().filter_map(|state| {
        finding(state, "status.currentState.interfaces", Verdict::Affected, "at any time")
    });
    let planned = plans.iter().filter_map(|plan| {
        finding(plan, "spec.desiredState.interfaces", Verdict::AtRisk, "once it is applied")
    });

    let outcome =
        Outcome::from_findings(current.chain(planned), "NMState shows no balance-alb bond under br-ex");
    let is_in_cloud = ["AWS", "Azure", "GCP"].iter().any(|cloud| input.cluster.is_on(cloud) == Some(true));
    match (outcome.verdict(), is_listed) {
        // A bond can be set up without NMState, and no other object shows it.
        (Verdict::Clear, Some(true) | None) if states.is_complete() && states.is_empty() && !is_in_cloud => {
            Outcome::unknown(
                "without NMState, nothing shows the nodes' bonds",
                Missing::new(
                    "the mode of each node's bonds",
                    "oc debug node/NAME -- grep -r Mode /proc/net/bonding",
                ),
            )
        }
        (Verdict::Clear, Some(false)) if states.is_complete() && states.is_empty() => outcome
            .because("the fault is listed only for 4.16; without NMState, the nodes' bonds were not checked"),
        (Verdict::Unknown, None) => outcome.missing(Missing::version()),
        (Verdict::Unknown, _) => outcome.missing(Missing::new(
            "whether this release supports balance-alb under br-ex",
            "look for OCPBUGS-34430 in the release notes of your version",
        )),
        _ => outcome.requires(states),
    }
}

fn alb_uplink<'a>(interfaces: &Field<'a>) -> Option<Field<'a>> {
    let is_port = |link: &Field| {
        let bridges = interfaces.items().filter(|bridge| bridge.get("name").is("br-ex"));
        let mut ports = bridges.flat_map(|bridge| bridge.get("bridge.port").items());
        link.get("controller").is("br-ex") || ports.any(|port| port.get("name").is(link.get("name").text()))
    };
    let is_uplink = |bond: &Field| {
        let mut vlans =
            interfaces.items().filter(|vlan| vlan.get("vlan.base-iface").is(bond.get("name").text()));
        is_port(bond) || vlans.any(|vlan| !vlan.get("state").is("absent") && is_port(&vlan))
    };
    let is_alb = |mode: Field| mode.is("balance-alb") || mode.integer() == Some(6);
    interfaces.items().find(|bond| {
        is_alb(bond.get("link-aggregation.mode")) && !bond.get("state").is("absent") && is_uplink(bond)
    })
}

export_policy!(POLICY, check, LISTING);
