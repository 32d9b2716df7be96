//! The places where an unhealthy object says what is wrong.

use std::collections::BTreeSet;

use forewarn_contract::{LogSource, Role};
use forewarn_rule::kinds::{CONFIG_DAEMON, Kind, READINGS, is_of_config_daemon};
use forewarn_rule::{CLOSING_LINES, Look, Source};
use forewarn_sdk::prelude::*;

use crate::clock::{HOUR, Lasting, MINUTE};
use crate::health::{Trouble, troubles};
use crate::matcher::Matcher;
use crate::sighting::Sighting;
use crate::words::{Place, Voice, Words, gravity, is_appendix, is_chatter, is_klog};
use crate::world::{World, concerned, host_of, is_of_troubled_pods, pod_of};

/// The files from which a controller logs its own start, end and connection to the API.
const OWN_SOURCES: [&str; 6] = [
    " run.go:",
    " cmd.go:",
    " server.go:",
    " controllermanager.go:",
    " leaderelection.go:",
    " reflector.go:",
];

pub fn of_unhealthy_objects<'a>(world: &World<'a>, matcher: &Matcher<'a>) -> Vec<Sighting<'a>> {
    let look = matcher.look;
    let kinds = READINGS.iter().filter(|reading| match look.source {
        Source::Containers => reading.kind == Kind::Pod,
        _ if look.kinds.is_empty() => reading.kind.reports_errors() && reading.kind != Kind::Message,
        _ => look.reads(reading.name) || reading.kind == Kind::Event,
    });
    kinds.flat_map(|reading| of_kind(world, matcher, reading.kind)).collect()
}

pub fn of_kind<'a>(world: &World<'a>, matcher: &Matcher<'a>, kind: Kind) -> Vec<Sighting<'a>> {
    if world.all(kind).is_empty() {
        return Vec::new();
    }
    let spoken_for = spoken_for(world, matcher, kind);
    let is_candidate = |object: &&Object| {
        let has_logged = matches!(kind, Kind::Job | Kind::ClusterOperator) && !spoken_for.is_empty();
        (has_logged
            || kind == Kind::Job && object.json().contains("Failed")
            || spoken_for.contains(&(object.namespace(), object.name()))
            || matcher.may_match(object))
            && is_in_place(matcher, object)
    };
    let sighting = |object: &'a Object| {
        let troubles = troubles(world, object);
        let mut said = troubles.iter().flat_map(|trouble| {
            let words =
                trouble.words.iter().cloned().chain(journal(world, trouble)).chain(retries(world, trouble));
            words.filter(|words| counts(world, matcher, trouble, words))
        });
        said.find_map(|words| Some(Sighting::new(Some(object), words.clone(), matcher.matches(&words)?)))
    };
    let objects = world.all(kind).iter().take_while(|_| !world.has_missed_objects.get());
    objects.filter(is_candidate).filter_map(sighting).collect()
}

/// The objects whose events or logs may match.
fn spoken_for<'a>(world: &World<'a>, matcher: &Matcher<'a>, kind: Kind) -> BTreeSet<(&'a str, &'a str)> {
    let subjects = if kind.has_events() { matcher.subjects(world) } else { &[] };
    let mut objects: BTreeSet<_> = subjects
        .iter()
        .filter(|(of, ..)| *of == kind.reading().name)
        .map(|&(_, namespace, name)| (namespace, name))
        .collect();
    match kind {
        Kind::Pod | Kind::Job | Kind::ClusterOperator => objects.extend(
            world.logs(is_of_troubled_pods).into_iter().flat_map(|logs| logs.iter()).filter_map(pod_of),
        ),
        Kind::Node => {
            let hosts = journal_hits(world).filter_map(|hit| Some(world.node_of_host(host_of(hit)?)?.name()));
            objects.extend(hosts.chain(retried(world).map(|(node, _)| node)).map(|node| ("", node)));
        }
        _ => {}
    }
    objects
}

fn is_in_place(matcher: &Matcher<'_>, object: &Object) -> bool {
    let look = matcher.look;
    let (kind, namespace, name) = match object.kind() {
        "Message" => return true,
        "MachineError" => return look.takes_machines_word_for(object.get("speaksFor").text()),
        "Event" => concerned(object),
        kind => (kind, object.namespace(), object.name()),
    };
    (look.reads(kind) || look.reads(object.kind()))
        && look.namespace.as_ref().is_none_or(|wanted| wanted == namespace)
        && look.name.as_ref().is_none_or(|wanted| wanted == name)
        && look.pod.as_ref().is_none_or(|prefix| kind == "Pod" && name.starts_with(prefix))
}

fn journal_hits<'a>(world: &World<'a>) -> impl DoubleEndedIterator<Item = &'a Hit> + use<'a> {
    world.logs(|need| matches!(need.source, LogSource::Journal(_))).into_iter().flat_map(|logs| logs.iter())
}

/// What a node that is not ready has logged in its last minutes, latest first.
fn journal<'a>(world: &World<'a>, trouble: &Trouble<'a>) -> Vec<Words<'a>> {
    let node = trouble.shown.object();
    if node.kind() != "Node" || trouble.state != "not-ready" {
        return Vec::new();
    }
    let is_its = |hit: &&Hit| {
        host_of(hit).and_then(|host| world.node_of_host(host)).is_some_and(|it| it.name() == node.name())
    };
    let recent = journal_hits(world)
        .rev()
        .filter(|hit| hit.seconds().is_some() && world.clock().may_be_within(hit.seconds(), 15 * MINUTE));
    recent.filter(is_its).map(Words::line).collect()
}

/// The recent failures that a configuration daemon has tried again, each with its node.
fn retried<'a, 'w>(
    world: &'w World<'a>,
) -> impl DoubleEndedIterator<Item = (&'a str, &'a Hit)> + use<'a, 'w> {
    let hits = world.logs(is_of_config_daemon).into_iter().flat_map(|logs| logs.iter());
    hits.filter(|hit| hit.text.contains("(will retry)") && world.clock().may_be_within(hit.seconds(), HOUR))
        .filter_map(|hit| {
            let pod = world.find(Kind::Pod, CONFIG_DAEMON[0], hit.pod.as_deref()?)?;
            Some((pod.get("spec.nodeName").text(), hit))
        })
}

/// Once its daemon gives up, a node says only that the retries have run out. The reason stays in the log.
fn retries<'a>(world: &World<'a>, trouble: &Trouble<'a>) -> Option<Words<'a>> {
    let has_given_up = |words: &Words<'_>| words.text.contains("after retries");
    (trouble.state == "config-degraded" && trouble.words.iter().any(has_given_up)).then_some(())?;
    retried(world).rfind(|(node, _)| *node == trouble.shown.object().name()).map(|(_, hit)| Words::line(hit))
}

/// These pods log the failures of every object that they look after, and those do not make them unhealthy.
fn is_hearsay(look: &Look, trouble: &Trouble<'_>, words: &Words<'_>) -> bool {
    const RELAYS: [&str; 2] = ["openshift-kube-controller-manager", "openshift-kube-scheduler"];
    RELAYS.contains(&trouble.shown.object().namespace())
        && [&look.namespace, &look.pod, &look.container].iter().all(|place| place.is_none())
        && ['I', 'W', 'E'].into_iter().any(|level| is_klog(words.text, level))
        && !OWN_SOURCES.iter().any(|file| words.text.contains(file))
}

/// A class's words are common ones, so it asks more of them than a cause does.
fn counts<'a>(world: &World<'a>, matcher: &Matcher<'a>, trouble: &Trouble<'a>, words: &Words<'a>) -> bool {
    let look = matcher.look;
    let is_text = matches!(trouble.state, "reported" | "noted");
    let is_placed = look.container.as_ref().is_none_or(|wanted| wanted == words.container || is_text)
        && (look.source != Source::Containers || words.voice == Voice::Container || is_text);
    let is_closing = || match &words.place {
        Place::Line(hit) if hit.pod.is_some() => {
            let are_last_words = hit.after.is_empty() && trouble.state == "crash-looping";
            // A stack or a usage text may be of any length.
            let appended = hit.after.iter().filter(|line| is_appendix(line)).count();
            (hit.after.len() < CLOSING_LINES as usize || 3 * appended >= 2 * hit.after.len())
                && gravity(words.text) > 0
                || are_last_words && !is_chatter(words.text)
        }
        _ => true,
    };
    is_placed
        && match world.program.role {
            Role::Cause => trouble.lasting >= Lasting::Fresh && !is_hearsay(look, trouble, words),
            _ => trouble.lasting == Lasting::Overdue && words.voice != Voice::Probe && is_closing(),
        }
}
