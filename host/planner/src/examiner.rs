//! Asks the policies about single hops.

use std::collections::HashMap;
use std::sync::Arc;

use forewarn_check::updates::{self, Route, name_to_match};
use forewarn_check::{Checker, Engine, Policy, Situation};
use forewarn_cluster::Snapshot;
use forewarn_cluster::evidence::Witness;
use forewarn_cluster::facts::{Fact, Facts, OfferedRisk};
use forewarn_cluster::graph::SharedGraph;
use forewarn_cluster::version::Version;
use forewarn_contract::{Missing, UpdateState, Updates};
use forewarn_report::{PolicyResult, Verdict};
use rayon::prelude::*;
use regex_lite::Regex;

use crate::model::Risk;

pub(crate) struct Examiner<'a> {
    checker: &'a Checker,
    snapshot: &'a mut Snapshot,
    engine: &'a dyn Engine,
    situation: Situation,
    /// For each release: the policies that declare edges into it, with the pattern of their sources.
    declared: HashMap<usize, Vec<(usize, &'a str)>>,
    patterns: HashMap<&'a str, Option<Regex>>,
    /// The policy of each of the graph's own risks.
    named: Vec<Option<usize>>,
    /// Each policy's answer, which is the same on all of its edges.
    conditions: HashMap<usize, Risk>,
    /// By id. It is the same for every hop.
    unknown_anyway: HashMap<String, bool>,
}

impl<'a> Examiner<'a> {
    pub fn new(
        checker: &'a Checker,
        snapshot: &'a mut Snapshot,
        engine: &'a dyn Engine,
        facts: &Facts,
        graph: &SharedGraph,
    ) -> Self {
        let situation = Situation::new(facts.clone(), Route { graph: graph.clone(), ..Route::default() });
        let mut declared = HashMap::<_, Vec<_>>::new();
        for (index, policy) in
            checker.policies.iter().enumerate().filter(|(_, it)| situation.fits_platform(it))
        {
            let Updates::Edges(edges) = &policy.description.scope.updates else { continue };
            for edge in edges {
                for target in edge.targets.iter().filter_map(|target| graph.find(&target.parse().ok()?)) {
                    declared.entry(target).or_default().push((index, edge.sources.as_str()));
                }
            }
        }
        let policy_of = |name: &String| {
            checker.policies.iter().position(|it| is_risk(it) && it.description.aliases.contains(name))
        };
        let named = graph.risks.iter().map(|risk| policy_of(&risk.name)).collect();
        let (patterns, conditions, unknown_anyway) = Default::default();
        Self { checker, snapshot, engine, situation, declared, patterns, named, conditions, unknown_anyway }
    }

    /// The answers are in the order of the policies.
    fn ask(&mut self, policies: &[Arc<Policy>], hop: Option<(&Version, &Version)>) -> Vec<PolicyResult> {
        let hop = hop.map(|(source, target)| updates::Hop {
            source: Some(source.clone()),
            source_is_assumed: false,
            target: target.clone(),
            state: UpdateState::Proposed,
        });
        let target = |hop: &updates::Hop| {
            (Fact { value: hop.target.clone(), witness: Witness::Flag("--to") }, hop.state)
        };
        self.situation.route.target = hop.as_ref().map(target);
        self.situation.route.endings = Vec::from_iter(hop);
        self.checker.load(self.snapshot, &self.situation, policies);
        let judge = |policy: &Arc<Policy>| {
            self.checker.judge(policy, self.snapshot, &self.situation, self.engine, None)
        };
        policies.par_iter().with_max_len(1).map(judge).collect()
    }

    /// The answers of the policies that read the update, and declare no edges.
    pub fn considered(&mut self, source: &Version, target: &Version) -> Vec<PolicyResult> {
        let policies =
            self.checker.policies.iter().filter(|it| it.description.scope.updates == Updates::Considered);
        let policies: Vec<_> = policies.cloned().collect();
        let results = self.ask(&policies, Some((source, target)));
        let is_of_update = |(policy, result): &(&Arc<Policy>, PolicyResult)| {
            result.verdict != Verdict::Unknown || !self.is_unknown_anyway(policy)
        };
        policies.iter().zip(results).filter(is_of_update).map(|(_, result)| result).collect()
    }

    /// What is as undecided when the cluster stays where it is, is no question about the update.
    fn is_unknown_anyway(&mut self, policy: &Arc<Policy>) -> bool {
        let Some(own) = self.situation.facts.version.as_ref().map(|fact| fact.value.clone()) else {
            return false;
        };
        if let Some(known) = self.unknown_anyway.get(policy.id()) {
            return *known;
        }
        let mut is_unknown = |hop| self.ask(std::slice::from_ref(policy), hop)[0].verdict == Verdict::Unknown;
        let answer = is_unknown(None) && is_unknown(Some((&own, &own)));
        self.unknown_anyway.insert(policy.id().into(), answer);
        answer
    }

    /// The risks of any hop, worst first.
    pub fn risks(&mut self, source: &Version, target: &Version) -> Vec<Risk> {
        // A remembered answer names the hop that it was first asked about.
        self.conditions.clear();
        let graph = self.situation.route.graph.clone();
        let mut risks = match graph.find(source).zip(graph.find(target)) {
            Some((source, target)) => self.risks_on_edge(source, target),
            None => {
                let policies = self.checker.policies.iter().filter(|policy| is_risk(policy));
                let policies: Vec<_> = policies.cloned().collect();
                self.ask(&policies, Some((source, target))).into_iter().map(Risk::of).collect()
            }
        };
        risks.retain(|risk| risk.verdict != Verdict::NotApplicable);
        risks.sort_by_key(|risk| std::cmp::Reverse(risk.verdict));
        risks
    }

    pub fn risks_on_edge(&mut self, source: usize, target: usize) -> Vec<Risk> {
        let (checker, graph) = (self.checker, self.situation.route.graph.clone());
        let (from, to) = (&graph.releases[source].version, &graph.releases[target].version);
        let name = name_to_match(from, self.situation.facts.architecture.as_deref());
        let mut policies = Vec::new();
        for &(policy, sources) in self.declared.get(&target).into_iter().flatten() {
            let pattern = self.patterns.entry(sources).or_insert_with(|| Regex::new(sources).ok());
            policies
                .extend(pattern.as_ref().is_some_and(|pattern| pattern.is_match(&name)).then_some(policy));
        }
        let named = graph.risks.iter().zip(&self.named).filter(|(risk, _)| risk.lies_on(from, to));
        policies.extend(named.filter_map(|(_, policy)| *policy));
        policies.sort_unstable();
        policies.dedup();
        let new: Vec<_> = policies.iter().copied().filter(|it| !self.conditions.contains_key(it)).collect();
        let asked: Vec<_> = new.iter().map(|&policy| checker.policies[policy].clone()).collect();
        let answers = self.ask(&asked, Some((from, to)));
        self.conditions.extend(new.into_iter().zip(answers.into_iter().map(Risk::of)));
        let mut risks: Vec<_> = policies.iter().map(|policy| self.conditions[policy].clone()).collect();
        for offered in self.situation.facts.offers.risks(Some(from), to) {
            match risks.iter_mut().find(|risk| risk.name.as_ref() == Some(&offered.name)) {
                Some(risk) => risk.defer_to(offered),
                None => risks.push(Risk::offered(offered)),
            }
        }
        risks
    }
}

fn is_risk(policy: &Policy) -> bool {
    matches!(policy.description.scope.updates, Updates::Edges(_))
}

impl Risk {
    fn of(result: PolicyResult) -> Self {
        Self {
            name: result.aliases.into_iter().next(),
            url: result.references.into_iter().next().map(|reference| reference.url.into()),
            id: result.id,
            title: result.title.into(),
            verdict: result.verdict,
            reason: result.reason,
            waived: result.waived,
            bundle: result.bundle,
            missing: result.missing,
        }
    }

    /// One that only the cluster's own status knows.
    fn offered(offered: &OfferedRisk) -> Self {
        let mut risk = Self {
            id: offered.name.clone(),
            name: Some(offered.name.clone()),
            title: offered.message.clone(),
            verdict: Verdict::Unknown,
            reason: "the cluster lists it, and has not decided it".into(),
            url: Some(offered.url.clone()).filter(|url| url.starts_with("https://")),
            waived: false,
            bundle: None,
            missing: vec![Missing {
                what: format!("the cluster's verdict on {}", offered.name),
                collect: "oc adm upgrade --include-not-recommended".into(),
            }],
        };
        risk.defer_to(offered);
        risk
    }

    /// The cluster has the metrics that objects only stand in for.
    fn defer_to(&mut self, offered: &OfferedRisk) {
        let (verdict, reason) = match offered.applies {
            Some(true) => (Verdict::AtRisk, "the cluster itself found that it applies"),
            Some(false) => (Verdict::Clear, "the cluster itself found that it does not apply"),
            None => return,
        };
        if self.verdict != verdict {
            (self.verdict, self.reason, self.missing) = (verdict, reason.into(), Vec::new());
        }
    }
}
