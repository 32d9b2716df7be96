//! Reviews one request against the current context, for the webhook and the provider alike.

use forewarn_core::admission::{Request, Review};
use forewarn_core::read::ReadError;
use tokio::time::Instant;

use crate::state::State;

pub(crate) struct Judgement {
    pub review: Review,
    /// Why the context may be out of date. Nothing is denied on such a context.
    pub staleness: Option<String>,
}

impl Judgement {
    /// What the requester should hear besides the findings.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        self.review.failures.iter().map(ToString::to_string).chain(self.review.caveats.iter().cloned())
    }
}

/// Call it on a worker: it runs policies, and may wait for the API server.
pub(crate) fn judge(state: &State, request: &Request<'_>, deadline: Instant) -> Result<Judgement, ReadError> {
    let view = state.view();
    let fetched = state.cluster.as_ref().filter(|_| view.staleness.is_none()).and_then(|cluster| {
        let target = view.context.requested_update(request)?;
        Some(tokio::runtime::Handle::current().block_on(cluster.context_for_update(state, target, deadline)))
    });
    let context = fetched.as_ref().and_then(|fetched| fetched.as_ref().ok()).unwrap_or(&view.context);
    let mut review = context.review(&state.checker, request, &*state.engine)?;
    if let Some(Err(error)) = fetched {
        review.caveats.insert(0, format!("the update was judged on the watched objects alone: {error:#}"));
    }
    let staleness = view.staleness.clone().filter(|_| review.is_judged);
    state.metrics.count_review(&review, staleness.is_some());
    Ok(Judgement { review, staleness })
}
