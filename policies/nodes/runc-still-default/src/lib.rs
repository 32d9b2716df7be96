use forewarn_sdk::Selector;
use forewarn_sdk::prelude::*;

const MASTER: Need =
    kinds::MACHINE_CONFIG.named("00-override-master-generated-crio-default-container-runtime");
const WORKER: Need =
    kinds::MACHINE_CONFIG.named("00-override-worker-generated-crio-default-container-runtime");
const POOLS: Need = kinds::MACHINE_CONFIG_POOL.fields(&["metadata.labels"]);
const RUNTIMES: Need = Need::cluster(
    "machineconfiguration.openshift.io/v1",
    "ContainerRuntimeConfig",
    "containerruntimeconfigs",
)
.fields(&["spec.machineConfigPoolSelector", "spec.containerRuntimeConfig.defaultRuntime"]);

const POLICY: Policy = Policy {
    id: "runc-still-default",
    aliases: &["RuncDeprecated"],
    title: "A cluster that was updated from 4.17 still uses the deprecated runc",
    severity: Severity::Info,
    explanation: "New clusters use the container runtime crun from 4.18. The update from 4.17 keeps runc, through \
        one MachineConfig for each of the master and worker pools. runc still works, but it is deprecated and a \
        later release will drop it. Nothing breaks yet, so this check adds a note and never fails a run.",
    remedy: "Delete the two MachineConfigs whose names end in `generated-crio-default-container-runtime`, or set \
        `defaultRuntime: crun` in a ContainerRuntimeConfig for each pool. The nodes reboot either way.",
    references: &[(
        "Red Hat's runbook",
        "https://github.com/openshift/runbooks/blob/82bd2d9d3789/alerts/machine-config-operator/RuncDeprecated.md",
    )],
    first_minor: Some("4.18"),
    objects: &[MASTER, WORKER, POOLS, RUNTIMES],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    let (pools, runtimes) = (input.objects(&POOLS), input.objects(&RUNTIMES));
    let notes = [("master", MASTER), ("worker", WORKER)].into_iter().filter_map(|(pool, need)| {
        let config = input.object(&need)?;
        let has_moved =
            pools.named(pool).is_some_and(|pool| runtimes.iter().any(|runtime| selects_crun(runtime, pool)));
        (!has_moved).then(|| format!("{config} makes the deprecated runc the default of the {pool} pool"))
    });
    let notes: Vec<_> = notes.collect();
    if notes.is_empty() {
        return Outcome::clear("no pool is kept on runc by the update from 4.17")
            .requires(input.objects(&MASTER))
            .requires(input.objects(&WORKER));
    }
    // A ContainerRuntimeConfig that was not supplied may have moved the pool to crun.
    let state = if pools.is_complete() && runtimes.is_complete() { "is still" } else { "may still be" };
    let outcome = Outcome::clear(format!(
        "only a failure is ruled out: runc {state} a pool's default, and works although deprecated"
    ));
    notes.into_iter().fold(outcome, Outcome::note).mentions(pools).mentions(runtimes)
}

fn selects_crun(runtime: &Object, pool: &Object) -> bool {
    runtime.get("spec.containerRuntimeConfig.defaultRuntime").is("crun")
        && Selector::new(&runtime.get("spec.machineConfigPoolSelector")).selects(&pool.get("metadata.labels"))
}

export_policy!(POLICY, check);
