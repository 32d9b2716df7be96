//! Lines of a container's log, of a journal, or of the installer's output.

use std::collections::BTreeMap;

use forewarn_contract::{ANY, LogNeed, LogSource};
use forewarn_rule::kinds::Kind;
use forewarn_rule::{Look, Source};
use forewarn_sdk::prelude::*;

use super::guard::guarded;
use crate::clock::HOUR;
use crate::matcher::Matcher;
use crate::sighting::{Sighting, Values};
use crate::words::Words;
use crate::world::{World, host_of, pod_of};

/// A host passes no more of a log's end, so where there are as many, the earlier ones are not known.
const LAST_HITS: usize = 200;

pub fn in_cluster<'a>(world: &World<'a>, matcher: &Matcher<'a>) -> Vec<Sighting<'a>> {
    let look = matcher.look;
    let namespace = look.namespace.as_deref().unwrap_or_default();
    let writer = |hit: &'a Hit| match look.source {
        Source::Journal => host_of(hit),
        _ => pod_of(hit).map(|(_, pod)| pod).or(hit.pod.as_deref()),
    };
    let mut by_writer = BTreeMap::<_, Vec<_>>::new();
    hits(world, look).for_each(|hit| by_writer.entry(writer(hit)).or_default().push(hit));
    let sighting = |(writer, mut hits): (Option<&'a str>, Vec<&'a Hit>)| {
        writer.or(look.takes_pasted().then_some(""))?;
        hits.retain(|hit| world.clock().may_be_within(hit.seconds(), look.within.map_or(HOUR, |age| age.0)));
        hits.sort_by_cached_key(|hit| hit.seconds());
        let (hit, mut values) = last_match(matcher, &hits)?;
        let subject = match look.source {
            Source::Journal => writer.and_then(|host| world.node_of_host(host)),
            _ => writer.and_then(|pod| world.find(Kind::Pod, namespace, pod)),
        };
        if let (None, Some(writer)) = (subject, writer) {
            let (key, kind) = if look.source == Source::Journal { ("node", "Node") } else { ("pod", "Pod") };
            [(key, writer), ("name", writer), ("object", &format!("{kind} {writer}"))]
                .into_iter()
                .for_each(|(key, value)| values.add(key, value));
        }
        if writer.is_none() {
            values.add("object", "the log's source");
        }
        values.add("namespace", namespace);
        values.add("container", look.container.as_deref().unwrap_or_default());
        guarded(world, look, Sighting::new(subject, Words::line(hit), values), hit.seconds())
    };
    // A pod or node that the data lacks, among others that it holds, is gone.
    let peers = || match look.source {
        Source::Journal => world.all(Kind::Node),
        _ => world.within(Kind::Pod, namespace),
    };
    by_writer
        .into_iter()
        .filter_map(sighting)
        .filter(|it| it.subject.is_some() || it.doubt.is_none() || peers().is_empty())
        .collect()
}

/// The host passes only the last attempt of an install that did not end well.
pub fn of_installer<'a>(world: &World<'a>, matcher: &Matcher<'a>) -> Vec<Sighting<'a>> {
    let Some(failure) = world.all(Kind::InstallError).first() else { return Vec::new() };
    let hits: Vec<_> = hits(world, matcher.look).collect();
    last_match(matcher, &hits)
        .map(|(hit, values)| Sighting::new(Some(failure), Words::line(hit), values))
        .into_iter()
        .collect()
}

fn hits<'a>(world: &World<'a>, look: &'static Look) -> impl Iterator<Item = &'a Hit> + use<'a> {
    let is_its = |need: &LogNeed| {
        need.phrases == look.log_phrases()
            && match &need.source {
                LogSource::Container(log) => {
                    look.source == Source::Log
                        && look.namespace.as_ref() == Some(&log.namespace)
                        && look.pod.as_deref().unwrap_or_default() == log.pod_prefix
                        && look.container.as_deref().unwrap_or(ANY) == log.container
                }
                LogSource::Journal(units) => look.source == Source::Journal && *units == look.units,
                LogSource::Program(_) => look.source == Source::Installer,
            }
    };
    world.logs(is_its).into_iter().flat_map(|logs| logs.iter())
}

/// The last line that matches, if enough do since the last recovery.
fn last_match<'a>(matcher: &Matcher<'a>, hits: &[&'a Hit]) -> Option<(&'a Hit, Values)> {
    let look = matcher.look;
    let since_recovery =
        hits.iter().rev().take_while(|hit| !look.unless_later.iter().any(|phrase| hit.text.contains(phrase)));
    let mut matches = since_recovery.filter_map(|hit| Some((*hit, matcher.matches(&Words::line(hit))?)));
    let last = matches.next()?;
    let is_far = |hit: &Hit| {
        let span = last.0.seconds().zip(hit.seconds()).map(|(last, first)| last - first);
        hits.len() >= LAST_HITS || look.over.is_none_or(|least| span >= Some(least.0))
    };
    let mut counted = [last.0].into_iter().chain(matches.map(|(hit, _)| hit)).zip(1..);
    counted.any(|(hit, count)| count >= look.at_least && is_far(hit)).then_some(last)
}
