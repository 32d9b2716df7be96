use forewarn_sdk::prelude::*;

// The policy is given the objects and fields that it declares, and nothing else.
const POOLS: Need = kinds::MACHINE_CONFIG_POOL.fields(&["spec.paused"]);

const POLICY: Policy = Policy {
    id: "POLICY-ID",
    title: "A machine config pool is paused",
    severity: Severity::Low,
    explanation: "The nodes of a paused pool take no configuration changes, so an update leaves them behind.",
    remedy: "Set `spec.paused` to false.",
    objects: &[POOLS],
    ..Policy::DEFAULT
};

fn check(input: &Input) -> Outcome {
    let pools = input.objects(&POOLS);
    let findings = pools.iter().filter_map(judge);
    // Without every pool, "none is paused" becomes `unknown`.
    Outcome::from_findings(findings, "no pool is paused").requires(pools)
}

fn judge(pool: &Object) -> Option<Finding> {
    let paused = pool.get("spec.paused");
    paused.is_true().then(|| {
        let fix = Fix::needs_review("Resume the pool", "Its nodes may reboot.").set(&paused, false);
        Finding::at_risk(&paused, format!("the next update will leave {pool} behind")).fix(fix)
    })
}

export_policy!(POLICY, check);
