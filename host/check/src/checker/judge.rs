//! Calls one policy as its plan says, and makes one result of the answers.

use std::collections::HashMap;

use forewarn_cluster::Snapshot;
use forewarn_contract::{Missing, Outcome, WITHHELD};
use forewarn_report::{PolicyResult, Verdict};

use super::scope::{NO_UPDATE, Plan};
use super::{Checker, Engine, Situation, outcome, twins};
use crate::input::{self, Extent, Prepared};
use crate::policy::Policy;
use crate::updates::{Doubt, Exposure, Hop};

pub(super) struct Judge<'a> {
    policy: &'a Policy,
    situation: &'a Situation,
    engine: &'a dyn Engine,
    prepared: Vec<Prepared>,
    /// The last answer to each input. Most releases of a minor get the same one, and finding its
    /// lines again would cost more than the call.
    previous: Vec<Option<(Outcome, PolicyResult)>>,
    is_repeated: bool,
    /// The policy has asked for objects that were withheld.
    wants_more: bool,
}

impl<'a> Judge<'a> {
    pub fn new(
        checker: &Checker,
        policy: &'a Policy,
        snapshot: &Snapshot,
        situation: &'a Situation,
        engine: &'a dyn Engine,
        extent: Extent<'_>,
    ) -> Self {
        let settings = checker.settings.json(policy.id());
        let prepared = input::prepare(policy, snapshot, &situation.facts, &settings, extent);
        let (previous, is_repeated) = (vec![None; prepared.len()], situation.route.endings.len() > 1);
        Self { policy, situation, engine, prepared, previous, is_repeated, wants_more: false }
    }

    /// For a caller that wants only verdicts. Finding the lines costs more than the call.
    pub fn without_evidence(mut self) -> Self {
        self.prepared.iter_mut().for_each(|prepared| prepared.wants_evidence = false);
        self
    }

    pub fn ask(&mut self, hop: Option<&Hop>) -> PolicyResult {
        let update = hop.map(|hop| hop.to_contract(self.situation.facts.architecture.as_deref()));
        let answers = self.prepared.iter_mut().zip(&mut self.previous).map(|(prepared, previous)| {
            prepared.input.cluster.update.clone_from(&update);
            let outcome = match &self.policy.native {
                Some(evaluate) => evaluate(&prepared.input),
                None => self.engine.evaluate(self.policy, &prepared.input)?,
            };
            self.wants_more |= outcome.reason == WITHHELD;
            if let Some((_, result)) = previous.as_ref().filter(|(answer, _)| *answer == outcome) {
                return Ok(result.clone());
            }
            let answer = self.is_repeated.then(|| outcome.clone());
            let result = outcome::convert(self.policy, outcome, prepared, self.situation)
                .map_err(|rule| format!("the policy's answer is invalid: {rule}"))?;
            *previous = answer.map(|answer| (answer, result.clone()));
            Ok(result)
        });
        let result = answers.reduce(|earlier, later| Ok(merge(earlier?, later?))).expect("there is an input");
        result.unwrap_or_else(|reason| outcome::bare(self.policy, Verdict::Error, outcome::tidy(reason)))
    }

    /// For each hop, the first that gets the same answer.
    pub fn twins(&self, hops: &[Hop]) -> Vec<usize> {
        twins::of(self.policy, &self.prepared, self.engine, hops)
    }

    /// None if the policy asks for what its extent withholds, or fails without it.
    pub fn follow_unless_short(mut self, plan: &Plan) -> Option<PolicyResult> {
        Some(self.follow(plan)).filter(|result| {
            self.policy.listing.on_demand.is_empty() || !self.wants_more && result.verdict != Verdict::Error
        })
    }

    pub fn follow(&mut self, plan: &Plan) -> PolicyResult {
        let mut result = match plan {
            Plan::Hops(hops) => self.each_hop(hops),
            Plan::Edges(hops) => self.on_edges(hops),
            Plan::LastUpdate(hop) => self.last_update(hop),
        };
        if !result.verdict.is_pass() || !result.notes.is_empty() {
            result.explanation.clone_from(&self.policy.description.explanation);
            result.remedy.clone_from(&self.policy.description.remedy);
        }
        result
    }

    fn each_hop(&mut self, hops: &[Hop]) -> PolicyResult {
        let mut exposed = Vec::new();
        let mut merged: Option<PolicyResult> = None;
        for (index, (hop, twin)) in hops.iter().zip(self.twins(hops)).enumerate() {
            if twin != index {
                exposed.extend(exposed.contains(&&hops[twin]).then_some(hop));
                continue;
            }
            let result = self.ask(Some(hop));
            if result.verdict == Verdict::Error {
                return result;
            }
            if result.findings.iter().any(|finding| finding.for_update && finding.verdict.is_raised()) {
                exposed.push(hop);
            }
            merged = Some(match merged {
                Some(merged) => merge(merged, result),
                None => result,
            });
        }
        let result = merged.unwrap_or_else(|| self.ask(None));
        self.name_exposed(result, exposed)
    }

    fn on_edges(&mut self, hops: &[(Hop, Exposure)]) -> PolicyResult {
        let certain: Vec<_> =
            hops.iter().filter(|(_, exposure)| *exposure == Exposure::On).map(|(hop, _)| hop).collect();
        let mut result = self.ask(certain.first().copied().or(hops.first().map(|(hop, _)| hop)));
        if let Some((hop, Exposure::Possible(doubt))) = hops.iter().max_by_key(|(_, exposure)| *exposure)
            && result.verdict.is_raised()
        {
            let (reason, missing) = doubt_about(hop, *doubt);
            (result.verdict, result.reason) = (Verdict::Unknown, reason);
            result.findings.clear();
            result.missing.push(missing);
        }
        if let Some(stop) = certain
            .iter()
            .find(|hop| self.situation.route.stops.contains(hop))
            .filter(|_| !result.verdict.is_pass())
        {
            result.notes.push(format!(
                "this concerns the assumed stop at {}; another release of that minor may avoid it",
                stop.target
            ));
        }
        self.name_exposed(result, certain)
    }

    fn name_exposed(&self, mut result: PolicyResult, hops: Vec<&Hop>) -> PolicyResult {
        let route = &self.situation.route;
        if result.verdict.is_raised() && route.ends_in_bare_minor() {
            let endings =
                hops.into_iter().filter(|hop| route.endings.contains(hop) && !hop.target.is_bare_minor());
            result.exposed_releases = endings.map(|hop| hop.target.to_string()).collect();
        }
        result
    }

    fn last_update(&mut self, hop: &Hop) -> PolicyResult {
        let answer = self.ask(Some(hop));
        let how = match answer.verdict {
            Verdict::Error => return answer,
            Verdict::Affected | Verdict::AtRisk => Some("was"),
            Verdict::Unknown => Some("may have been"),
            Verdict::Clear | Verdict::NotApplicable => None,
        };
        let source = hop.source.as_ref().map(ToString::to_string).unwrap_or_default();
        let note = how.map(|how| {
            format!("the last update, from {source} to {}, {how} exposed to this risk", hop.target)
        });
        PolicyResult {
            notes: note.into_iter().collect(),
            ..outcome::bare(self.policy, Verdict::NotApplicable, NO_UPDATE.into())
        }
    }
}

/// Why a risk whose condition holds is still undecided, and what would decide it.
fn doubt_about(hop: &Hop, doubt: Doubt) -> (String, Missing) {
    let stop = hop.source.as_ref().map(|source| source.minor.to_string()).unwrap_or_default();
    let (reason, what, collect) = match doubt {
        Doubt::Source => (
            "whether this update is exposed depends on the exact version that it starts from".into(),
            "the cluster's exact version (or pass --cluster-version)".into(),
            "oc get clusterversion version -o yaml".into(),
        ),
        Doubt::Stop => (
            format!(
                "the update to {} is exposed from some releases of {stop}, though not from the assumed stop",
                hop.target
            ),
            format!("the release of {stop} at which the cluster will stop"),
            format!("check again once the cluster runs {stop}"),
        ),
        Doubt::Catalog => (
            format!(
                "{} is newer than the catalog, whose newest {} release has this risk",
                hop.target, hop.target.minor
            ),
            format!("the risks of {}", hop.target),
            "install a newer forewarn, or ask a connected cluster with `oc adm upgrade`".into(),
        ),
    };
    (reason, Missing { what, collect })
}

/// The worse result, with each finding at its worst. Of equals the earlier one stays.
fn merge(earlier: PolicyResult, later: PolicyResult) -> PolicyResult {
    let (mut worse, other) =
        if later.verdict > earlier.verdict { (later, earlier) } else { (earlier, later) };
    let identity = |finding: &forewarn_report::Finding| (finding.object.clone(), finding.key.clone());
    let known: HashMap<_, _> =
        worse.findings.iter().enumerate().map(|(index, finding)| (identity(finding), index)).collect();
    for finding in other.findings {
        match known.get(&identity(&finding)) {
            Some(&index) if finding.verdict > worse.findings[index].verdict => {
                worse.findings[index] = finding
            }
            Some(&index) => {
                worse.findings[index].for_update |= finding.for_update && finding.verdict.is_raised()
            }
            None => worse.findings.push(finding),
        }
    }
    outcome::sort(&mut worse.findings);
    for missing in other.missing {
        if !worse.missing.contains(&missing) {
            worse.missing.push(missing);
        }
    }
    worse
}
