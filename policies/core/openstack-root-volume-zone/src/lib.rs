use forewarn_sdk::prelude::*;

macro_rules! zone_fields {
    ($kind:ident $(, $other:expr)*) => {
        provider_fields!(
            $kind["availabilityZone", "rootVolume.diskSize", "rootVolume.availabilityZone"] $(, $other)*
        )
    };
}

const MACHINES: Need = kinds::MACHINE
    .fields(zone_fields!(
        Machine,
        machines::ROLE,
        "status.phase",
        "status.errorMessage",
        "status.conditions.*.message"
    ))
    .gated()
    .judged_alone();
const SETS: Need = kinds::MACHINE_SET.fields(zone_fields!(MachineSet)).gated().judged_alone();
const CONTROL_PLANE: Need = kinds::CONTROL_PLANE_MACHINE_SET
    .fields(zone_fields!(ControlPlaneMachineSet, machines::FAILURE_DOMAINS, "spec.state"))
    .gated()
    .judged_alone();
const EVENTS: Need = kinds::EVENT.namespace("openshift-machine-api").fields(&["message"]);
const REFUSALS: LogNeed =
    LogNeed::container("openshift-machine-api", "machine-api-controllers-", "machine-controller")
        .phrases(&[REFUSAL]);
const REFUSAL: &str = "Availability zone ";

const POLICY: Policy = Policy {
    id: "openstack-root-volume-zone",
    aliases: &["OCPBUGS-15997"],
    title: "An OpenStack machine has a compute zone, but its root volume has no zone",
    severity: Severity::High,
    explanation: "From 4.11, a root volume without a zone is requested in the machine's compute zone. If \
        Cinder has no zone of that name, the volume is refused and the machine is never created. Masters \
        recorded this way also keep a control plane machine set from being generated. No update corrects it: \
        from 4.14, the installer only rejects the most direct way of writing it.",
    remedy: "Look up the volumes' real zone with `openstack volume show`. Set it as \
        `rootVolume.availabilityZone` in each Machine, MachineSet and control plane machine set, or as \
        `rootVolume.zones` in the install-config. If Cinder has zones named like the compute zones, say so \
        with the setting `cinderZones`.",
    references: &[("OCPBUGS-15997", "https://issues.redhat.com/browse/OCPBUGS-15997")],
    platforms: &["OpenStack"],
    first_minor: Some("4.1"),
    updates: Updates::Considered,
    objects: &[MACHINES, SETS, CONTROL_PLANE, EVENTS],
    install_config: &[
        "controlPlane.platform.openstack",
        "compute.*.name",
        "compute.*.platform.openstack",
        "platform.openstack.defaultMachinePlatform",
    ],
    logs: &[REFUSALS],
    settings_schema: Some(
        r#"{"type": "object", "additionalProperties": false, "properties": {
            "cinderZones": {"type": "array", "items": {"type": "string", "minLength": 1},
                "description": "Cinder's zones, from `openstack availability zone list --volume`."},
            "volumeZone": {"type": "string", "minLength": 1,
                "description": "The Cinder zone that holds the root volumes. The fix writes it."}
        }}"#,
    ),
    ..Policy::DEFAULT
};

/// An object or a machine pool whose root volumes would be requested in a compute zone.
struct Fault<'a> {
    /// The pool, for an install-config.
    pool: Option<String>,
    /// Each compute zone, and the field where its volume zone belongs.
    gaps: Vec<(Field<'a>, Field<'a>)>,
    /// When it does harm.
    event: &'static str,
    /// It is a record of the install, which nobody edits.
    stored: bool,
}

fn check(input: &Input) -> Outcome {
    let on_openstack = input.cluster.is_on("OpenStack");
    let [machines, sets, control_plane] = [MACHINES, SETS, CONTROL_PLANE].map(|need| input.objects(&need));
    let machines_supplied = !machines.is_empty() || machines.is_complete();
    let (mut faults, mut judged, mut opaque) =
        (Vec::new(), machines.is_complete() && sets.is_complete(), None);
    for (object, objects) in
        [machines, sets, control_plane].into_iter().flat_map(|all| all.iter().map(move |it| (it, all)))
    {
        let spec = machines::provider_spec(object);
        match machines::is_of_kind(&spec, "OpenstackProviderSpec", on_openstack) {
            Some(true) => faults.extend(in_provider_spec(&spec)),
            Some(false) => {}
            None => opaque = Some((object, objects)),
        }
        judged = true;
    }
    for config in input.install_configs.iter().filter(|config| !(config.stored && machines_supplied)) {
        faults.extend(in_install_config(config, &input.cluster));
        judged = true;
    }

    let mut refusals = Vec::new();
    let events: Vec<_> = input.objects(&EVENTS).iter().map(|event| event.get("message")).collect();
    let logged = input.logs(&REFUSALS).iter().rev().map(|hit| (hit.text.as_str(), hit as &dyn Located));
    for (text, place) in logged.chain(events.iter().map(|message| (message.text(), message as &dyn Located)))
    {
        let is_new = |zone: &&str| refusals.iter().all(|(known, _)| known != zone);
        refusals.extend(refused_zone(text).filter(is_new).map(|zone| (zone, place)));
    }

    let findings: Vec<_> = faults.iter().map(|fault| judge(input, fault, &refusals)).collect();
    let is_master = |fault: &Fault| machines::is_control_plane(fault.gaps[0].0.object());
    let spared_master =
        faults.iter().zip(&findings).any(|(fault, finding)| finding.is_none() && is_master(fault));
    let pass = match faults.is_empty() {
        true => "no machine has a compute zone and a root volume without a zone",
        false => "Cinder has a zone for each compute zone that a root volume falls back to",
    };
    let mut outcome = Outcome::from_findings(findings.into_iter().flatten(), pass);
    if !judged {
        outcome = match refusals.first() {
            Some((zone, place)) => {
                Finding::possible(*place, format!("Cinder refuses the zone {zone}")).into()
            }
            None => {
                Outcome::unknown("no machine objects or install-config were supplied", machines.missing())
            }
        };
    } else if let Some((object, objects)) = opaque.filter(|_| outcome.verdict() == Verdict::Clear) {
        outcome = Outcome::unknown(format!("{object} shows no OpenStack provider spec"), objects.missing());
    }
    if spared_master {
        outcome =
            outcome.note("masters still need rootVolume.availabilityZone for a control plane machine set");
    }
    match (on_openstack, outcome.verdict()) {
        (None, Verdict::Unknown) => outcome.mentions(machines).missing(Missing::platform()),
        _ if input.cluster.phase == Phase::Planned && judged => outcome,
        _ => outcome.mentions(machines).mentions(sets).mentions(control_plane),
    }
}

fn in_provider_spec<'a>(spec: &Field<'a>) -> Option<Fault<'a>> {
    let zone = |parent: &Field<'a>| parent.key_in_any_case("availabilityZone");
    let (object, volume) = (spec.object(), spec.key_in_any_case("rootVolume"));
    let size = volume.key_in_any_case("diskSize");
    if size.is_empty() || size.integer().is_some_and(|size| size <= 0) || !zone(&volume).is_empty() {
        return None;
    }
    // What a failure domain sets wins over the template.
    let mut domains: Vec<_> = object.get(machines::FAILURE_DOMAINS).key("openstack").items().collect();
    if domains.is_empty() {
        domains.push(spec.clone());
    }
    let gaps = domains.iter().filter_map(|domain| {
        let compute = [zone(domain), zone(spec)].into_iter().find(|zone| !zone.is_empty())?;
        let own = Some(domain.key("rootVolume")).filter(Field::exists);
        Some((compute, zone(own.as_ref().unwrap_or(&volume)))).filter(|(_, gap)| gap.is_empty())
    });
    let event = match (object.kind(), object.get("status.phase").text()) {
        ("Machine", "Running") => "its record needs correcting, and a machine made from it fails",
        ("Machine", _) => "its creation fails",
        _ => "the next machine's creation fails",
    };
    Some(Fault { pool: None, gaps: gaps.collect(), event, stored: false })
        .filter(|fault| !fault.gaps.is_empty())
}

fn in_install_config<'a>(config: &'a InstallConfig, cluster: &Cluster) -> Vec<Fault<'a>> {
    let default = config.get("platform.openstack.defaultMachinePlatform");
    let mut pools = vec![("controlPlane".into(), config.get("controlPlane"))];
    pools
        .extend(config.get("compute").items().enumerate().map(|(at, pool)| (format!("compute[{at}]"), pool)));
    if pools.len() == 1 {
        pools.push(("compute".into(), config.get("compute")));
    }
    let validated =
        cluster.target().or(cluster.version.as_ref()).is_some_and(|release| release.minor() >= (4, 14));
    let faults = pools.into_iter().filter_map(|(name, pool)| {
        let own = pool.get("platform.openstack");
        let inherited = |path| Some(own.get(path)).filter(|it| !it.is_empty()).unwrap_or(default.get(path));
        let volume = inherited("rootVolume");
        volume.key("size").integer().filter(|size| *size > 0)?;
        let volume_zones: Vec<_> = inherited("rootVolume.zones").items().collect();
        let lacks_zone =
            |at: usize| volume_zones.is_empty() || volume_zones[at % volume_zones.len()].is_empty();
        let zones =
            inherited("zones").items().enumerate().filter(|(at, zone)| !zone.is_empty() && lacks_zone(*at));
        let gaps: Vec<_> = zones.map(|(_, zone)| (zone, volume.key("zones"))).collect();
        let event = if config.stored {
            "if its machines are still as installed, the next one's creation fails"
        } else if validated && own.key("zones").is_empty() == own.key("rootVolume").is_empty() {
            INSTALL_REFUSED
        } else {
            "the machine API fails to create its machines"
        };
        (!gaps.is_empty()).then_some(Fault { pool: Some(name), gaps, event, stored: config.stored })
    });
    faults.collect()
}

const INSTALL_REFUSED: &str =
    "the installer refuses it with `root volume availability zones must be specified`";

/// The zone in Cinder's `Availability zone 'NAME' is invalid`, however its quotes were escaped.
fn refused_zone(text: &str) -> Option<&str> {
    let (quoted, _) = text.split_once(REFUSAL)?.1.split_once(" is invalid")?;
    let is_quote = ['\'', '"', '\\'];
    Some(
        quoted
            .trim_matches(is_quote)
            .trim_start_matches("u0027")
            .trim_end_matches("u0027")
            .trim_matches(is_quote),
    )
}

fn judge(input: &Input, fault: &Fault, refusals: &[(&str, &dyn Located)]) -> Option<Finding> {
    let object = fault.gaps[0].0.object();
    let conditions = object.get("status.conditions").items().map(|condition| condition.key("message"));
    let messages: Vec<_> = conditions.chain([object.get("status.errorMessage")]).collect();
    let refused = fault.gaps.iter().find_map(|gap| {
        let own = messages.iter().find(|message| refused_zone(message.text()) == Some(gap.0.text()));
        let elsewhere = refusals.iter().find(|(zone, _)| gap.0.is(zone)).map(|(_, place)| *place);
        Some((gap, own.map(|message| message as &dyn Located).or(elsewhere)?))
    });
    let cinder = input.setting("cinderZones").as_array();
    let in_cinder = |zone: &Field| cinder.is_some_and(|zones| zones.contains(zone.value()));
    let open = fault.gaps.iter().find(|(zone, _)| fault.event == INSTALL_REFUSED || !in_cinder(zone));
    let (zone, gap) = refused.map(|(gap, _)| gap).or(open)?;

    let legacy = |version: &Version| version.minor() < (4, 11);
    let dormant = input.cluster.version.as_ref().is_some_and(legacy) && refused.is_none();
    let unless =
        if cinder.is_some() { "because Cinder has no such zone" } else { "unless Cinder has such a zone" };
    let effect = match fault.event {
        _ if refused.is_some() => "Cinder refuses the volume in that zone".into(),
        INSTALL_REFUSED => INSTALL_REFUSED.into(),
        _ if dormant => format!("after the update to 4.11, creating such a machine fails {unless}"),
        event => format!("{event} {unless}"),
    };
    let name =
        fault.pool.as_ref().map_or(object.to_string(), |pool| format!("pool {pool} of the install-config"));
    let verdict = if refused.is_some() { Verdict::Affected } else { Verdict::AtRisk };
    let mut finding = Finding::new(
        verdict,
        gap,
        format!("{name} is in zone {zone}, but its root volume has no zone: {effect}"),
    )
    .label("the root volume has no zone")
    .evidence(zone, "so this one is sent to Cinder")
    .key(fault.pool.clone().unwrap_or_default())
    .fix((!fault.stored).then(|| name_zone(input, fault)));
    if let Some((_, place)) = refused {
        finding = finding.evidence(place, "Cinder's answer");
    }
    let wakes = dormant && input.cluster.target().is_some_and(|target| !legacy(target));
    Some(if wakes { finding.for_update() } else { finding })
}

fn name_zone(input: &Input, fault: &Fault) -> Fix {
    let fix = machines::provider_spec_fix(fault.gaps[0].0.object(), "name the root volume's zone");
    let mut gaps: Vec<&Field> = Vec::new();
    for (_, gap) in &fault.gaps {
        if !gaps.contains(&gap) {
            gaps.push(gap);
        }
    }
    let (zone, cinder) = (input.setting("volumeZone"), input.setting("cinderZones").as_array());
    gaps.into_iter().fold(fix, |fix, gap| match zone.as_str() {
        Some(_) if cinder.is_some_and(|zones| !zones.contains(zone)) => {
            fix.ask(gap, "volumeZone", "a zone for the root volumes that is one of cinderZones")
        }
        Some(zone) if fault.pool.is_some() => {
            let kept = gap.items().map(|written| if written.is_empty() { zone } else { written.text() });
            fix.set(gap, kept.chain(gap.items().next().is_none().then_some(zone)).collect::<Vec<_>>())
        }
        Some(zone) => fix.set(gap, zone),
        None => fix.ask(gap, "volumeZone", "the Cinder zone that holds the root volumes"),
    })
}

export_policy!(POLICY, check);
