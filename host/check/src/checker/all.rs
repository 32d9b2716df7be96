//! Judges every policy of a check, and does their common work once.

use std::cmp::Reverse;
use std::iter::zip;

use forewarn_cluster::Snapshot;
use forewarn_report::PolicyResult;
use rayon::prelude::*;

use super::judge::Judge;
use super::quiet::{self, Answer, Supplies};
use super::scope::{self, Plan};
use super::{Checker, Engine, Situation};
use crate::input::{self, Extent, Holders, Lists, Memo};
use crate::policy::Policy;

/// Parses the gather files that these policies need.
pub(super) fn load(snapshot: &mut Snapshot, policies: &[&Policy]) {
    snapshot.load(policies.iter().flat_map(|policy| input::borrowed_needs(&policy.description)));
}

/// As [`Checker::judge`] for each policy in order. It loads for them.
pub(super) fn judge(
    checker: &Checker,
    snapshot: &mut Snapshot,
    situation: &Situation,
    engine: &dyn Engine,
) -> Vec<PolicyResult> {
    let policies: Vec<_> = checker.policies.iter().map(|policy| &**policy).collect();
    let plans: Vec<_> = policies.iter().map(|it| scope::plan_by_promises(it, snapshot, situation)).collect();
    let in_scope: Vec<_> = zip(&policies, &plans).filter(|(_, it)| it.is_ok()).map(|(it, _)| *it).collect();
    load(snapshot, &in_scope);
    let snapshot = &*snapshot;
    let shortcuts = (!snapshot.needs().is_exhaustive).then(|| {
        let lists = Lists::marked_for(&in_scope, snapshot);
        let (holders, supplies) =
            rayon::join(|| Holders::find(&in_scope, &lists, snapshot), || Supplies::of(&in_scope, snapshot));
        (lists, holders, supplies)
    });
    let answer = |(policy, plan): (&&Policy, &Result<Plan, String>)| {
        let answer = match (plan, &shortcuts) {
            (Err(reason), _) => Answer::NotApplicable(reason.clone()),
            (Ok(_), None) => return None,
            (Ok(_), Some((lists, holders, supplies))) => {
                quiet::answer(policy, snapshot, situation, (lists, holders, supplies))?
            }
        };
        Some(answer.into_result(policy))
    };
    let mut results: Vec<_> = policies.par_iter().zip(&plans).map(answer).collect();

    let mut memo = shortcuts.map(|(lists, holders, _)| Memo::new(lists, holders));
    for withholds in [memo.is_some(), false] {
        let is_open = |(at, _): &(usize, _)| results[*at].is_none();
        let open = plans.iter().enumerate().filter_map(|(at, plan)| Some((at, plan.as_ref().ok()?)));
        let mut open: Vec<_> = open.filter(is_open).collect();
        open.sort_by_cached_key(|(at, _)| Reverse(weight(policies[*at], snapshot)));
        if let Some(memo) = &mut memo {
            memo.provide(&open.iter().map(|(at, _)| policies[*at]).collect::<Vec<_>>(), withholds);
        }
        let extent = memo.as_ref().map_or(Extent::Whole, Extent::Shared);
        let call = |(at, plan): (usize, &Plan)| {
            let mut judge = Judge::new(checker, policies[at], snapshot, situation, engine, extent);
            (at, if withholds { judge.follow_unless_short(plan) } else { Some(judge.follow(plan)) })
        };
        for (at, result) in open.into_iter().par_bridge().map(call).collect::<Vec<_>>() {
            results[at] = result;
        }
    }
    let mut results: Vec<_> = results.into_iter().map(|it| it.expect("the last round answers")).collect();
    results.iter_mut().for_each(|result| checker.waivers.apply(result));
    results
}

/// A guess at how long a call takes. A long one at the end would leave the other threads waiting.
fn weight(policy: &Policy, snapshot: &Snapshot) -> Option<usize> {
    let needs = policy.description.needs.objects.iter();
    let kinds = needs.filter(|need| need.name.is_none()).filter_map(|need| snapshot.needs().kind_of(need));
    policy.program.is_none().then(|| kinds.map(|kind| snapshot.kinds[kind].objects.len()).sum())
}
