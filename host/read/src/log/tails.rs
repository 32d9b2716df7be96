//! Searches the tails of the logs of pods that are not ready, and of operators that are in trouble.

use forewarn_cluster::Snapshot;
use forewarn_cluster::intake::{Intake, Lost};
use forewarn_cluster::log::{
    Log, LogOrigin, OPERATOR_STATES, POD_READINESS, is_ready, is_unsettled, may_run,
};
use rayon::prelude::*;

use super::hits::Tally;
use crate::batch::Batch;
use crate::context::Context;
use crate::layout::{self, Role};
use crate::member::{Lister, Member, Opener};
use crate::tail::{Content, Tail};

impl Tail {
    pub fn stands_for_files(&self) -> bool {
        matches!(&self.content, Content::Unlisted(list) if !list().is_empty())
    }

    /// Whether its pod is known to be ready. Also parts `POD-CONTAINER`, where the path does not.
    fn is_of_ready_pod(&mut self, snapshot: &Snapshot) -> bool {
        let LogOrigin::Container { namespace, pod, container, .. } = &mut self.origin else { return false };
        let copies = |name: &str| snapshot.objects_called(&POD_READINESS, (Some(namespace), name));
        if container.is_none()
            && let Some((end, _)) = pod.rmatch_indices('-').find(|(end, _)| !copies(&pod[..*end]).is_empty())
        {
            let name = &pod[end + 1..];
            *container = Some(name.strip_suffix("-previous").unwrap_or(name).into());
            pod.truncate(end);
        }
        let copies = copies(pod);
        !copies.is_empty() && copies.iter().all(|pod| is_ready(pod.body()))
    }

    fn is_of_operator(&self, name: &str) -> bool {
        matches!(&self.origin, LogOrigin::Container { namespace, pod, .. } if may_run(name, namespace, pod))
    }
}

impl Context {
    /// Leaves a log unopened if nothing but its tail may be wanted, and says whether it did.
    pub fn postpone_log(&self, member: &Member, open: &Opener, batch: &mut Batch) -> bool {
        let Some(origin) = self.only_tail_of(member).cloned() else { return false };
        batch.tails.push(Tail { member: member.clone(), origin, content: Content::Unopened(open.clone()) });
        true
    }

    /// The same for the folder of a container's logs, which is then not even listed.
    pub fn postpone_logs(&self, folder: &str, list: impl FnOnce() -> Lister) -> Option<Tail> {
        let member = Member::new(&layout::log_in(folder).filter(|_| !self.needs.is_exhaustive)?, false);
        let origin = self.only_tail_of(&member)?.clone();
        Some(Tail { member, origin, content: Content::Unlisted(list()) })
    }

    fn only_tail_of<'a>(&self, member: &'a Member) -> Option<&'a LogOrigin> {
        let (Role::Log(origin), logs) = (&member.role, &self.needs.logs) else { return None };
        (logs.wants_tail_of(origin) && logs.search(origin).needs.is_empty()).then_some(origin)
    }

    fn listed(&self, list: &Lister, batch: &mut Batch) -> Vec<Tail> {
        let mut found = Batch::default();
        for entry in list() {
            let taken = entry.and_then(|(name, open)| match self.member(&name, false)? {
                member if matches!(member.role, Role::Log(_) | Role::Ignored) => {
                    self.postpone_log(&member, &open, &mut found);
                    Ok(())
                }
                member => Err(member.error("it lies among a container's logs, and is not judged; name it")),
            });
            taken.unwrap_or_else(|error| batch.lose([Lost::Anything], error));
        }
        found.tails
    }

    pub fn search_tails(&self, tails: Vec<Tail>, snapshot: &mut Snapshot) {
        if tails.is_empty() {
            return;
        }
        snapshot.load([&*POD_READINESS, &*OPERATOR_STATES]);
        let unsettled: Vec<_> =
            snapshot.objects(&OPERATOR_STATES).filter(|it| is_unsettled(it.body())).collect();
        let (mut others, wanted): (Vec<_>, Vec<_>) =
            tails.into_par_iter().partition_map(|mut tail| {
                match tail.is_of_ready_pod(snapshot)
                    && !unsettled.iter().any(|it| tail.is_of_operator(&it.name))
                {
                    true => rayon::iter::Either::Left(tail),
                    false => rayon::iter::Either::Right(tail),
                }
            });
        let search = |tail: Tail| {
            let mut batch = Batch::default();
            self.search_tail(tail, &mut batch);
            batch.intake
        };
        let mut intake = wanted.into_par_iter().map(search).reduce(Intake::default, Intake::join);
        // One of the others is enough to show that containers' logs were collected.
        others.sort_unstable_by(|a: &Tail, b| a.member.file.name.cmp(&b.member.file.name));
        let sample = others.into_iter().find_map(|tail| match &tail.content {
            Content::Unlisted(list) => self.listed(list, &mut Batch::default()).pop(),
            _ => Some(tail),
        });
        intake.logs.extend(sample.map(|tail| Log {
            file: tail.member.file,
            origin: tail.origin,
            searched: self.needs.logs.tail_search().needs.clone(),
            hits: Vec::new(),
        }));
        snapshot.absorb(intake);
    }

    fn search_tail(&self, Tail { member, origin, content }: Tail, batch: &mut Batch) {
        let (needs, search) = (&self.needs.logs, self.needs.logs.tail_search());
        let is_wanted = |need: usize| origin.is(&needs[need].source);
        let failure = match content {
            Content::Unlisted(list) => {
                return self.listed(&list, batch).into_iter().for_each(|tail| self.search_tail(tail, batch));
            }
            Content::Unopened(open) => {
                let content = open().map_err(|error| member.error(error));
                let result = content.and_then(|mut content| self.unpack(&member, &mut content, batch));
                match batch.tails.pop() {
                    Some(kept) => return self.search_tail(Tail { origin: origin.clone(), ..kept }, batch),
                    None => result.err(),
                }
            }
            Content::Kept { first_line, text, failure } => {
                let mut tally = Tally::new(search, &origin);
                tally.finish(first_line, &text.bytes());
                let (hits, searched) = (tally.into_hits(needs, is_wanted), search.needs.clone());
                batch.intake.logs.push(Log {
                    file: member.file.clone(),
                    origin: origin.clone(),
                    searched,
                    hits,
                });
                failure
            }
        };
        if let Some(error) = failure {
            batch.lose(search.needs.iter().copied().filter(|&need| is_wanted(need)).map(Lost::Log), error);
        }
    }
}
