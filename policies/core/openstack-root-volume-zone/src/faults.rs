//! Where a root volume falls back to a compute zone: in provider specs and in install-configs.

use forewarn_sdk::prelude::*;

use crate::{CONTROL_PLANE, MACHINES, SETS};

pub const INSTALL_REFUSED: &str =
    "the installer refuses it with `root volume availability zones must be specified`";

/// An object or a machine pool whose root volumes would be requested in a compute zone.
pub struct Fault<'a> {
    /// The pool, for an install-config.
    pub pool: Option<String>,
    /// Each compute zone, and the field where its volume zone belongs.
    pub gaps: Vec<(Field<'a>, Field<'a>)>,
    /// When it does harm.
    pub event: &'static str,
    /// It is a record of the install, which nobody edits.
    pub stored: bool,
}

impl<'a> Fault<'a> {
    pub fn object(&self) -> &'a Object {
        self.gaps[0].0.object()
    }
}

/// What the machine objects and install-configs show.
pub struct Survey<'a> {
    pub faults: Vec<Fault<'a>>,
    /// There was nothing to look at, and no complete list to say that nothing exists.
    pub is_blind: bool,
    /// An object whose provider spec cannot be told, and the way to collect it.
    pub opaque: Option<(&'a Object, Missing)>,
}

pub fn survey(input: &Input) -> Survey<'_> {
    let [machines, sets, control_plane] = [MACHINES, SETS, CONTROL_PLANE].map(|need| input.objects(&need));
    let are_listed = machines.is_complete() && sets.is_complete();
    let mut survey = Survey { faults: Vec::new(), is_blind: !are_listed, opaque: None };
    for objects in [machines, sets, control_plane] {
        for object in objects.iter() {
            let spec = machines::provider_spec(object);
            match machines::is_of_kind(&spec, "OpenstackProviderSpec", input.cluster.is_on("OpenStack")) {
                Some(true) => survey.faults.extend(in_provider_spec(&spec)),
                Some(false) => {}
                None => survey.opaque = Some((object, objects.missing())),
            }
            survey.is_blind = false;
        }
    }
    let machines_supplied = !machines.is_empty() || machines.is_complete();
    for config in input.install_configs.iter().filter(|config| !(config.stored && machines_supplied)) {
        survey.faults.extend(in_install_config(config, &input.cluster));
        survey.is_blind = false;
    }
    survey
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
        ("ControlPlaneMachineSet", _) if !object.get("spec.state").is("Active") => {
            "once it is active, the next machine's creation fails"
        }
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
