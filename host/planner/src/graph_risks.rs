//! Makes a policy of each risk that saved graphs have and the catalog lacks.

use std::cell::RefCell;
use std::sync::Arc;

use forewarn_check::Policy;
use forewarn_check::selection::{Policies, SelectionError};
use forewarn_cluster::graph::{Risk, Rule, UpdateData};
use forewarn_contract::{
    Description, Evidence, Fact, Finding, Input, Missing, ObjectNeed, Outcome, Place, Reference, Updates,
    Verdict,
};
use forewarn_report::digest;

use crate::promql::{Query, Sample, Selector};
use crate::{metrics, need};

/// The cluster decides a risk by the first of its rules that it can evaluate.
enum Test {
    Always,
    Query(Query),
    /// With what is not understood.
    Unreadable(String),
}

/// `known` is all policies, before any are selected. The new ones lie on the edges that the graphs give their names.
pub fn with_graph_risks(known: &Policies, updates: &UpdateData) -> Result<Policies, SelectionError> {
    let mut policies: Vec<Policy> = Vec::new();
    for (graph, risk) in
        updates.saved.iter().flat_map(|graph| graph.risks.iter().map(move |risk| (graph, risk)))
    {
        let all = || {
            known.iter().map(|policy| &policy.description).chain(policies.iter().map(|it| &it.description))
        };
        if all().any(|it| it.aliases.contains(&risk.name) && matches!(it.scope.updates, Updates::Edges(_))) {
            continue;
        }
        let name = id_of(&risk.name);
        let mut ids = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}-{number}")));
        let id = ids.find(|id| all().all(|it| it.id != *id)).expect("there are more numbers than policies");
        let mut policy = policy(risk, id);
        policy.bundle.clone_from(&graph.origins[0].bundle);
        policies.push(policy);
    }
    Policies::new(known.iter().cloned().chain(policies.into_iter().map(Arc::new)))
}

/// `OVNSlowStart` becomes `ovn-slow-start`.
fn id_of(name: &str) -> String {
    let letters: Vec<_> = name.chars().take(48).collect();
    let mut words = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let follows_lower = index > 0 && !letters[index - 1].is_ascii_uppercase();
        if letter.is_ascii_uppercase()
            && (follows_lower || letters.get(index + 1).is_some_and(char::is_ascii_lowercase))
        {
            words.push(' ');
        }
        words.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
    }
    Some(words.split_whitespace().collect::<Vec<_>>().join("-"))
        .filter(|id| !id.is_empty())
        .unwrap_or("risk".into())
}

fn policy(risk: &Risk, id: String) -> Policy {
    let test = |rule: &Rule| match rule {
        Rule::Always => Some(Test::Always),
        Rule::PromQl(text) => Some(Query::parse(text).map_or_else(Test::Unreadable, Test::Query)),
        Rule::Other(_) => None,
    };
    let (tests, mut needs): (Vec<_>, Vec<_>) = (risk.rules.iter().filter_map(test).collect(), Vec::new());
    for test in &tests {
        let Test::Query(query) = test else { continue };
        for need in query.selectors().into_iter().flat_map(metrics::needs) {
            needs.extend((!needs.contains(&need)).then_some(need));
        }
    }
    let is_web =
        risk.url.starts_with("https://") && !risk.url.contains(|c: char| c.is_whitespace() || c.is_control());
    let description = Description {
        id,
        aliases: vec![risk.name.clone()],
        title: format!("The update graph warns of {}", risk.name).into(),
        explanation: risk.message.clone().into(),
        remedy:
            "Take another release, which `forewarn plan` looks for, or read the risk's page and accept it."
                .into(),
        references: Vec::from_iter(
            is_web.then(|| Reference { title: risk.name.clone().into(), url: risk.url.clone().into() }),
        ),
        ..need::description(needs.clone())
    };
    let mut policy = Policy::new(
        description,
        &digest(format!("{} {:?}", risk.name, risk.rules).as_bytes()),
        b"".as_slice(),
    );
    let message = risk.message.trim().trim_end_matches('.').to_owned();
    policy.native = Some(Box::new(move |input| judge(&tests, &needs, &message, input)));
    policy
}

fn judge(tests: &[Test], needs: &[ObjectNeed], message: &str, input: &Input) -> Outcome {
    let missing = RefCell::new(Vec::<Missing>::new());
    let series = |selector: &Selector| {
        let (vector, mut lacking) = metrics::series(selector, needs, input);
        lacking.retain(|it| !missing.borrow().contains(it));
        missing.borrow_mut().append(&mut lacking);
        vector
    };
    for test in tests {
        let answer = match test {
            Test::Always => return at_risk("it applies to every cluster", message),
            Test::Unreadable(what) => {
                return unknown(format!("its query has {what}, which forewarn cannot evaluate"), Vec::new());
            }
            Test::Query(query) => query.evaluate(&series),
        };
        let Ok(answer) = answer else { continue };
        match answer.samples[..] {
            [Sample { value: 1.0, .. }] => return at_risk("its query matches this cluster", message),
            [Sample { value: 0.0, .. }] if !answer.is_open => {
                return outcome(Verdict::Clear, "its query does not match this cluster".into());
            }
            _ if answer.is_open || answer.samples.iter().any(|sample| sample.value.is_nan()) => {
                return unknown("its query needs data that is not in the input".into(), missing.take());
            }
            _ => {}
        }
    }
    unknown("none of its rules gives an answer for this cluster".into(), Vec::new())
}

fn outcome(verdict: Verdict, reason: String) -> Outcome {
    Outcome { verdict, reason, findings: Vec::new(), missing: Vec::new(), notes: Vec::new() }
}

fn at_risk(why: &str, message: &str) -> Outcome {
    let message = if message.is_empty() { why.into() } else { format!("{why}: {message}") };
    let finding = Finding {
        verdict: Verdict::AtRisk,
        key: String::new(),
        message: message.clone(),
        subject: None,
        evidence: vec![Evidence { place: Place::Fact(Fact::Update), label: "the update".into() }],
        for_update: true,
        fix: None,
    };
    Outcome { findings: vec![finding], ..outcome(Verdict::AtRisk, message) }
}

fn unknown(reason: String, mut missing: Vec<Missing>) -> Outcome {
    if missing.is_empty() {
        let what = "the running cluster's own verdict".into();
        missing.push(Missing { what, collect: "oc adm upgrade --include-not-recommended".into() });
    }
    Outcome { missing, ..outcome(Verdict::Unknown, reason) }
}
