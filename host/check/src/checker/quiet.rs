//! Answers for a policy that has nothing to look at, as its catalog section allows.

use foldhash::HashMap;
use forewarn_cluster::Snapshot;
use forewarn_cluster::coverage::{missing_log, missing_objects};
use forewarn_cluster::needs::Scope;
use forewarn_contract::{Coverage, Missing, ObjectNeed, Phase};
use forewarn_report::{PolicyResult, Verdict};
use rayon::prelude::*;

use super::{Situation, outcome};
use crate::input::{Holders, Lists};
use crate::policy::Policy;

/// What the snapshot has for an object need.
#[derive(Clone, Copy)]
struct Supply {
    has_objects: bool,
    is_collected: bool,
    is_damaged: bool,
}

/// By the address of a list of needs, which hundreds of policies share.
pub(super) struct Supplies(HashMap<usize, Vec<Supply>>);

impl Supplies {
    pub fn of(policies: &[&Policy], snapshot: &Snapshot) -> Self {
        let supply = |need: &ObjectNeed| {
            let found = snapshot.objects(need).take(1).count();
            let (coverage, why) = snapshot.object_coverage(need, found);
            let is_damaged = why.is_some() || snapshot.lacks_fields(need);
            Supply { has_objects: found > 0, is_collected: coverage != Coverage::NotCollected, is_damaged }
        };
        let lists: HashMap<_, _> =
            policies.iter().map(|it| (address(it), &it.description.needs.objects)).collect();
        Self(
            lists
                .into_par_iter()
                .map(|(address, needs)| (address, needs.iter().map(supply).collect()))
                .collect(),
        )
    }
}

fn address(policy: &Policy) -> usize {
    policy.description.needs.objects.as_ptr().addr()
}

/// None if the policy must be called: a phrase stands somewhere, or something could not be read.
pub(super) fn answer(
    policy: &Policy,
    snapshot: &Snapshot,
    situation: &Situation,
    (lists, holders, supplies): (&Lists<'_>, &Holders<'_>, &Supplies),
) -> Option<Answer> {
    let (search, needs) = (policy.listing.search.as_ref()?, &policy.description.needs);
    let (supplies, has_holders) = (supplies.0.get(&address(policy))?, holders.have_any(&search.phrases));
    (!supplies.iter().any(|supply| supply.is_damaged)).then_some(())?;
    let mut has_data = false;
    for at in search.objects.iter().chain(&search.narrowed) {
        let Some((need, supply)) = needs.objects.get(*at).zip(supplies.get(*at)) else { continue };
        let is_held = || {
            let (scope, mut holders) = (Scope::of(need), holders.of(need, &search.phrases));
            holders.any(|object| {
                scope.admits(object.namespace.as_deref(), Some(&object.name))
                    && lists.is_of_interest(policy, *at, object)
            })
        };
        (!(supply.has_objects && (search.phrases.is_empty() || has_holders && is_held()))).then_some(())?;
        has_data |= supply.is_collected && search.objects.contains(at);
    }
    for need in &needs.logs {
        let (coverage, why) = snapshot.log_coverage(need);
        let is_searched = !search.phrases.is_empty();
        (why.is_none() && !(is_searched && snapshot.has_log_hit(need))).then_some(())?;
        has_data |= is_searched && coverage != Coverage::NotCollected;
    }
    let phase = situation.facts.phase;
    if has_data {
        return (!search.clear.is_empty()).then(|| Answer::Clear(search.clear.to_string()));
    }
    if phase != Phase::Unknown && !search.phases.is_empty() && !search.phases.contains(&phase) {
        return Some(Answer::NotApplicable(search.unknown.to_string()));
    }
    // The SDK then asks for the platform too.
    (situation.facts.platform.is_some() || policy.description.scope.platforms.is_empty()).then_some(())?;
    let log = needs.logs.first().filter(|_| search.logs_first).map(|need| missing_log(&need.source));
    let missing = log.or_else(|| needs.objects.get(*search.objects.first()?).map(missing_objects))?;
    Some(Answer::Unknown(search.unknown.to_string(), missing))
}

/// With its reason.
pub(super) enum Answer {
    NotApplicable(String),
    Clear(String),
    Unknown(String, Missing),
}

impl Answer {
    pub fn into_result(self, policy: &Policy) -> PolicyResult {
        match self {
            Self::NotApplicable(reason) => outcome::bare(policy, Verdict::NotApplicable, reason),
            Self::Clear(reason) => outcome::bare(policy, Verdict::Clear, reason),
            Self::Unknown(reason, missing) => PolicyResult {
                missing: vec![missing],
                explanation: policy.description.explanation.clone(),
                remedy: policy.description.remedy.clone(),
                ..outcome::bare(policy, Verdict::Unknown, reason)
            },
        }
    }
}
