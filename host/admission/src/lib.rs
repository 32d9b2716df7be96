//! What an admission request introduces: the one rule of the webhook and of every other engine.

mod gate;
mod request;
mod trial;
mod update;

use std::borrow::Cow;
use std::sync::Arc;

use forewarn_check::{Checker, Engine, Policy, Situation};
use forewarn_cluster::Snapshot;
use forewarn_cluster::version::Version;
use forewarn_contract::{ObjectNeed, Updates};
use forewarn_report::{Finding, ObjectRef, PolicyResult, ReadError, Verdict};
use serde::Serialize;

pub use gate::{gated_needs, gates, judges_requests, served_needs};
use request::Subject;
pub use request::{Request, UserInfo};
use trial::Trial;

/// With more objects than these for one need, building a policy's input is no longer brief.
const FEW_OBJECTS: usize = 64;

/// The cluster's other objects. Make it once, and review any number of requests against it.
#[derive(Clone)]
pub struct Context {
    snapshot: Snapshot,
    situation: Situation,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    /// Worst first. Waived findings are left out.
    pub introduced: Vec<Introduced>,
    /// The requester is part of the cluster itself, and must not be denied.
    pub is_exempt: bool,
    /// Policies that ended in `error`. They never count as a finding.
    pub failures: Vec<Failure>,
    /// False where the context had no say, as for a deletion or a kind that no policy gates.
    pub is_judged: bool,
    /// What could not be judged about a requested update.
    pub caveats: Vec<String>,
}

/// Displays as one line that starts with the policy's id, since engines cut long messages.
#[derive(Clone, Debug, Serialize)]
pub struct Introduced {
    pub policy: String,
    /// `affected` or `at-risk`.
    pub verdict: Verdict,
    pub message: String,
    pub key: String,
    pub object: Option<ObjectRef>,
    /// The policy's first reference.
    pub link: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub policy: String,
    pub reason: String,
}

impl Context {
    /// It is an error if the snapshot mixes several clusters.
    pub fn new(checker: &Checker, mut snapshot: Snapshot) -> Result<Self, ReadError> {
        snapshot.load_all();
        Ok(Self { situation: checker.situation(&mut snapshot)?, snapshot })
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// The version to which the request would update the cluster. Judging that takes the objects
    /// of every policy that reads updates, so a host may want to make a fuller context for it.
    pub fn requested_update(&self, request: &Request<'_>) -> Option<Version> {
        let target = update::requested(request, &request.subject().ok()??, &mut Vec::new()).ok()??;
        update::is_ahead(&target, &self.situation.facts).then_some(target)
    }

    /// As [`review`](Self::review), for a thread that must not be held up. None, before any input
    /// is built, if the request asks for an update or its policies read many other objects.
    pub fn review_if_brief(
        &self,
        checker: &Checker,
        request: &Request<'_>,
        engine: &dyn Engine,
    ) -> Option<Review> {
        let Some(subject) = request.subject().ok()? else { return Some(Review::of(request)) };
        let is_bulky =
            |need: &ObjectNeed| !need.judged_alone && self.snapshot.objects(need).nth(FEW_OBJECTS).is_some();
        let gating = checker.policies.iter().filter(|policy| subject.is_gated_by(policy));
        if update::is_cluster_version(&subject)
            || gating.flat_map(|policy| &*policy.description.needs.objects).any(is_bulky)
        {
            return None;
        }
        self.review_subject(checker, request, &subject, engine).ok()
    }

    /// It is an error if the request holds no readable object.
    pub fn review(
        &self,
        checker: &Checker,
        request: &Request<'_>,
        engine: &dyn Engine,
    ) -> Result<Review, ReadError> {
        match request.subject()? {
            Some(subject) => self.review_subject(checker, request, &subject, engine),
            None => Ok(Review::of(request)),
        }
    }

    fn review_subject(
        &self,
        checker: &Checker,
        request: &Request<'_>,
        subject: &Subject<'_>,
        engine: &dyn Engine,
    ) -> Result<Review, ReadError> {
        let mut review = Review::of(request);
        let update = update::requested(request, subject, &mut review.caveats)?;
        let is_concerned = |policy: &&Arc<Policy>| {
            update.is_some() && judges_requests(policy) || subject.is_gated_by(policy)
        };
        let policies: Vec<_> = checker.policies.iter().filter(is_concerned).collect();
        if policies.is_empty() {
            return Ok(review);
        }
        let Some(mut after) = self.with(checker, "request.object", &subject.json)? else { return Ok(review) };
        review.is_judged = true;
        let is_update = update.is_some_and(|target| update::aim(&mut after, target, &checker.updates));
        let (mut before, mut undecided) = (None, Vec::new());
        for policy in policies {
            let is_gate = subject.is_gated_by(policy);
            let is_update = is_update && policy.description.scope.updates != Updates::Ignored;
            if !(is_gate || is_update) || !checker.will_call(policy, &after.snapshot, &after.situation) {
                continue;
            }
            let focus = (!is_update).then_some(&*after.object);
            let result = checker.judge(policy, &after.snapshot, &after.situation, engine, focus);
            if review.note_failure(&result) {
                continue;
            }
            if is_update && !result.waived {
                let is_risk = matches!(policy.description.scope.updates, Updates::Edges(_));
                match result.verdict {
                    Verdict::Unknown => undecided.push(policy.id()),
                    verdict if is_risk && verdict.is_raised() && result.findings.is_empty() => {
                        review.introduced.push(Introduced::whole(&result))
                    }
                    _ => {}
                }
            }
            let raised = result.findings.iter().filter(|it| it.verdict.is_raised() && it.waiver.is_none());
            let (for_update, mut own): (Vec<_>, Vec<_>) = raised.partition(|it| is_update && it.for_update);
            own.retain(|finding| is_gate && after.is_subject_of(finding));
            if let Some(old) = request.old_json().filter(|_| !own.is_empty()) {
                if before.is_none() {
                    before = self.with(checker, "request.oldObject", old)?;
                }
                if let Some(before) = &before {
                    let focus = Some(&*before.object);
                    let earlier = checker.judge(policy, &before.snapshot, &before.situation, engine, focus);
                    let has_failed = review.note_failure(&earlier);
                    own.retain(|finding| !has_failed && !before.had(finding, &earlier));
                }
            }
            review.introduced.extend(for_update.into_iter().chain(own).map(|it| Introduced::of(&result, it)));
        }
        if !undecided.is_empty() {
            review
                .caveats
                .push(format!("the data cannot rule out for this update: {}", undecided.join(", ")));
        }
        review.introduced.sort_by_key(|introduced| std::cmp::Reverse(introduced.verdict));
        Ok(review)
    }

    /// None if no policy needs the object.
    fn with(&self, checker: &Checker, name: &str, json: &str) -> Result<Option<Trial<'_>>, ReadError> {
        let Some((kind, object)) = forewarn_read::read_applied(&self.snapshot, name, json.as_bytes())? else {
            return Ok(None);
        };
        let mut snapshot = self.snapshot.trying(kind, object.clone());
        let situation = if self.situation.facts.may_change_with(&object) {
            Cow::Owned(checker.situation(&mut snapshot)?)
        } else {
            Cow::Borrowed(&self.situation)
        };
        Ok(Some(Trial { snapshot, situation, object }))
    }
}

impl Review {
    fn of(request: &Request<'_>) -> Self {
        Self { is_exempt: request.is_exempt(), ..Self::default() }
    }

    fn note_failure(&mut self, result: &PolicyResult) -> bool {
        let has_failed = result.verdict == Verdict::Error;
        if has_failed {
            self.failures.push(Failure { policy: result.id.clone(), reason: result.reason.clone() });
        }
        has_failed
    }
}

impl Introduced {
    fn whole(result: &PolicyResult) -> Self {
        Self {
            policy: result.id.clone(),
            verdict: result.verdict,
            message: result.reason.clone(),
            key: String::new(),
            object: None,
            link: result.references.first().map(|reference| reference.url.to_string()),
        }
    }

    fn of(result: &PolicyResult, finding: &Finding) -> Self {
        Self {
            verdict: finding.verdict,
            message: finding.message.clone(),
            key: finding.key.clone(),
            object: finding.object.clone(),
            ..Self::whole(result)
        }
    }
}

impl std::fmt::Display for Introduced {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} ({}): {}", self.policy, self.verdict, one_line(&self.message))?;
        self.link.iter().try_for_each(|link| write!(formatter, "; see {link}"))
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} (error): {}", self.policy, one_line(&self.reason))
    }
}

/// An API server silently drops a warning that holds a control character.
pub fn one_line(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) { text.replace(char::is_control, " ").into() } else { text.into() }
}
