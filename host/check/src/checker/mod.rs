//! Runs the selected policies over a snapshot.

mod advice;
mod all;
mod basis;
mod examined;
mod foresight;
mod judge;
mod outcome;
mod quiet;
mod scope;
mod twins;

use std::sync::Arc;

use forewarn_cluster::Snapshot;
use forewarn_cluster::facts::{Fact, Facts, Overrides};
use forewarn_cluster::graph::UpdateData;
use forewarn_cluster::needs::Needs;
use forewarn_cluster::object::Object;
use forewarn_contract::{Input, Outcome};
use forewarn_report::{self as report, PolicyResult, ReadError, Report, WaiverUse};

use crate::input::Extent;
use crate::policy::Policy;
use crate::selection::Policies;
use crate::settings::Settings;
use crate::updates::Route;
use crate::waivers::Waivers;
use crate::{sieve, triage};
use judge::Judge;
pub use scope::concerns_minor;

/// Calls a policy's `evaluate`, in a fresh instance with bounded time and memory.
pub trait Engine: Sync {
    /// The error says how the policy failed, and becomes the reason of an `error` result.
    fn evaluate(&self, policy: &Policy, input: &Input) -> Result<Outcome, String>;

    /// The same outcome, if it can be had within about a millisecond, for a thread that must not be held up.
    fn evaluate_briefly(&self, _: &Policy, _: &Input) -> Option<Outcome> {
        None
    }
}

#[derive(Clone)]
pub struct Checker {
    pub policies: Policies,
    /// Read the snapshot with these.
    pub needs: Arc<Needs>,
    pub settings: Settings,
    pub overrides: Overrides,
    pub waivers: Waivers,
    pub updates: UpdateData,
}

/// What is derived once from a snapshot, for all policies.
#[derive(Clone)]
pub struct Situation {
    pub facts: Facts,
    pub route: Route,
}

impl Checker {
    pub fn new(policies: Policies) -> Self {
        let takes_text =
            |policy: &&Arc<Policy>| policy.description.needs.objects.iter().any(|it| it.kind == "Message");
        let phrases = policies
            .iter()
            .filter(takes_text)
            .flat_map(|policy| &policy.listing.search)
            .map(|search| search.phrases.clone())
            .collect();
        let mut needs = Needs::of(policies.iter().map(|policy| &policy.description));
        needs.phrases = phrases;
        let [seekers, readers] = [(); 2].map(|()| policies.clone());
        needs.make_sieve = Box::new(move |kind| sieve::of(&seekers, kind));
        needs.make_telling = Box::new(move |kind| sieve::telling(&readers, kind));
        Self {
            policies,
            needs: Arc::new(needs),
            settings: Settings::default(),
            overrides: Overrides::default(),
            waivers: Waivers::default(),
            updates: UpdateData::default(),
        }
    }

    /// It is an error if the snapshot mixes several clusters.
    pub fn check(&self, snapshot: &mut Snapshot, engine: &dyn Engine) -> Result<Report, ReadError> {
        let situation = self.situation(snapshot)?;
        let mut results = all::judge(self, snapshot, &situation, engine);
        let diagnose = || {
            let listings = self.policies.iter().map(|policy| &policy.listing);
            let diagnoses = triage::diagnose(results.iter().zip(listings));
            results.sort_by_cached_key(|result| std::cmp::Reverse((result.verdict, result.severity)));
            diagnoses
        };
        let (diagnoses, examined) = rayon::join(diagnose, || examined::examined(&self.policies, snapshot));
        let update_advice = advice::advise(self, snapshot, &situation, engine);
        let warnings = situation.warnings(snapshot);
        let waivers = self.waivers.account(&results);
        Ok(Report {
            schema_version: report::SCHEMA_VERSION,
            tool: report::Tool { name: "forewarn".into(), version: env!("CARGO_PKG_VERSION").into() },
            basis: basis::of(self, snapshot, &situation, &results),
            origin: report::Origin::default(),
            baseline: None,
            cluster: situation.summary(snapshot),
            diagnoses,
            examined,
            results,
            warnings: waivers.iter().filter_map(WaiverUse::warning).chain(warnings.cloned()).collect(),
            update_advice,
            waivers,
        })
    }

    pub fn situation(&self, snapshot: &mut Snapshot) -> Result<Situation, ReadError> {
        let facts = Facts::derive(snapshot, &self.overrides)?;
        Ok(Situation { route: Route::of(&facts, &self.updates), facts })
    }

    /// Parses the gather files for those of `policies` that will be called.
    pub fn load(&self, snapshot: &mut Snapshot, situation: &Situation, policies: &[Arc<Policy>]) {
        let called = policies.iter().filter(|policy| self.will_call(policy, snapshot, situation));
        let called: Vec<_> = called.map(|policy| &**policy).collect();
        all::load(snapshot, &called);
    }

    /// Whether the policy's scope leaves anything for it to decide.
    pub fn will_call(&self, policy: &Policy, snapshot: &Snapshot, situation: &Situation) -> bool {
        scope::plan(&policy.description, snapshot, situation).is_ok()
    }

    /// One policy's result, on a snapshot that is [loaded](Self::load) for it. With a `focus`,
    /// only the findings on that object are sure to be there, and none has evidence. Waivers are applied.
    pub fn judge(
        &self,
        policy: &Policy,
        snapshot: &Snapshot,
        situation: &Situation,
        engine: &dyn Engine,
        focus: Option<&Object>,
    ) -> PolicyResult {
        let extent = focus.map_or(Extent::Whole, Extent::Focus);
        let mut result = match scope::plan(&policy.description, snapshot, situation) {
            Ok(plan) => Judge::new(self, policy, snapshot, situation, engine, extent).follow(&plan),
            Err(reason) => outcome::bare(policy, report::Verdict::NotApplicable, reason),
        };
        self.waivers.apply(&mut result);
        result
    }
}

impl Situation {
    pub fn new(facts: Facts, route: Route) -> Self {
        Self { facts, route }
    }

    /// Its own, and those of the snapshot that it was derived from.
    pub fn warnings<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = &'a report::Warning> {
        snapshot.warnings().chain(&self.facts.warnings).chain(&self.route.warnings)
    }

    fn summary(&self, snapshot: &Snapshot) -> report::Cluster {
        let (facts, target) = (&self.facts, self.route.target.as_ref());
        let sources = [
            ("version", facts.version.as_ref().map(Fact::source)),
            ("targetVersion", target.map(|(target, _)| target.source())),
            ("platform", facts.platform.as_ref().map(Fact::source)),
            ("cloud", facts.cloud.as_ref().map(Fact::source)),
        ];
        report::Cluster {
            id: facts.id.clone(),
            name: facts.name.clone(),
            version: facts.version.as_ref().map(|fact| fact.value.to_string()),
            target_version: target.map(|(target, _)| target.value.to_string()),
            platform: facts.platform.as_ref().map(|fact| fact.value.clone()),
            cloud: facts.cloud.as_ref().map(|fact| fact.value.clone()),
            initial_version: facts.initial_version.as_ref().map(|fact| fact.value.to_string()),
            architecture: facts.architecture.clone(),
            phase: facts.phase,
            update_state: target.map(|(_, state)| *state),
            assumed_stops: self.route.stops.iter().map(|hop| hop.target.to_string()).collect(),
            observed_at: snapshot.rest.observed_at.clone(),
            sources: sources.into_iter().filter_map(|(name, source)| Some((name.into(), source?))).collect(),
        }
    }
}
