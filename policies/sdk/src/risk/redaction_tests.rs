//! A redacted value withdraws a condition that rests on it, but never one that it only narrows.

use crate::bindings::{input as wit, outcome};
use crate::prelude::*;
use crate::risk::Condition;

const PROXY: Need = kinds::PROXY.fields(&["spec.httpProxy"]);
const POLICY: Policy = Policy { objects: &[PROXY], ..Policy::DEFAULT };

fn has_address(input: &Input) -> Condition {
    Condition::any_field(input, &PROXY, "has an address", "spec.httpProxy", |address| !address.is_empty())
}

fn with_redacted_proxy(check: fn(&Input) -> Outcome) -> outcome::Outcome {
    let proxy = wit::Document {
        handle: 0,
        namespace: None,
        name: "cluster".into(),
        body: r#"{"spec": {"httpProxy": "xxxx"}}"#.into(),
        applied: true,
        redacted: vec![vec!["spec".into(), "httpProxy".into()]],
    };
    let update = wit::Update {
        source: None,
        target: "4.7.4".into(),
        architecture: None,
        state: UpdateState::Proposed,
    };
    let input = wit::Input {
        cluster: wit::Cluster {
            platform: None,
            cloud: None,
            version: None,
            initial_version: None,
            architecture: None,
            phase: Phase::Running,
            update: Some(update),
            observed_at: None,
        },
        objects: vec![wit::ObjectSet {
            coverage: Coverage::Redacted,
            missing: Missing::new("the whole Proxy", "oc get proxy cluster -o yaml"),
            objects: vec![proxy],
        }],
        install_configs: Vec::new(),
        inventories: Vec::new(),
        logs: Vec::new(),
        settings: "{}".into(),
    };
    let outcome = crate::export::evaluate(&POLICY, check, input);
    // The SDK's panic hook would hide a failed assertion.
    drop(std::panic::take_hook());
    outcome
}

#[test]
fn a_redacted_condition_is_unknown() {
    let outcome = with_redacted_proxy(|input| has_address(input).judge(input, &[]));
    assert_eq!(outcome.verdict, Verdict::Unknown);
}

#[test]
fn a_redacted_narrowing_leaves_the_risk_raised() {
    let outcome = with_redacted_proxy(|input| {
        Condition::exists(input, &PROXY).narrowed_by(input, has_address).judge(input, &["4.6.9", "4.7.5"])
    });
    assert_eq!(outcome.verdict, Verdict::AtRisk);
    assert_eq!(outcome.reason, "the update to 4.7.4 carries this risk: Proxy cluster exists");
    assert_eq!(outcome.missing[0].what, "the whole Proxy");
    assert_eq!(outcome.notes, ["Red Hat declares this risk fixed in 4.7.5"]);
    assert!(outcome.findings[0].for_update);
}
