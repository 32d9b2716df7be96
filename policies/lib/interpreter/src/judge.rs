//! From what the looks found to the outcome.

use std::collections::BTreeMap;

use forewarn_contract as contract;
use forewarn_rule::kinds::Kind;
use forewarn_rule::{Raise, Source, template};
use forewarn_sdk::prelude::*;

use crate::health::is_unhealthy;
use crate::matcher::Matcher;
use crate::sighting::Sighting;
use crate::when::{Applies, applies};
use crate::words::Place;
use crate::world::World;
use crate::{sources, symptom, update};

/// A finding cites no more objects than these.
const MOST_HARMED: usize = 200;

/// Goes before a remedy that was written for a running cluster.
const WITHOUT_CLUSTER: &str = "This machine is still being installed. Reach it with `ssh core@ADDRESS`, read its \
    containers with `sudo crictl ps -a` and `sudo crictl logs ID`, and correct a setting in the install-config or \
    the manifests before you install again.\nIn a running cluster: ";

pub fn judge(world: &World<'_>) -> Outcome {
    let outcome = match &world.program.update {
        Some(risk) => update::judge(world, risk),
        None => by_looks(world),
    };
    if !world.has_missed_objects.get() {
        return outcome;
    }
    world.input.overlook_redactions();
    Outcome::unknown(contract::WITHHELD, Missing::new("the objects that were withheld", "oc adm must-gather"))
}

fn by_looks(world: &World<'_>) -> Outcome {
    let looks = &world.program.looks;
    let matchers: Vec<_> = looks.iter().map(Matcher::new).collect();
    let mut seen: Vec<_> = matchers
        .iter()
        .flat_map(|matcher| sources::sightings(world, matcher).into_iter().map(move |it| (matcher, it)))
        .collect();
    seen.retain(|(matcher, sighting)| {
        let about = matcher.look.about.as_ref().filter(|about| about.unless_unhealthy);
        let name = about.map(|about| template::fill(&about.name, |name| sighting.values.get(name)));
        !name
            .and_then(|name| blamed(world, matcher, sighting, &name))
            .is_some_and(|it| is_unhealthy(world, it))
    });
    let symptoms: Vec<_> = looks
        .iter()
        .filter(|look| look.source == Source::Health)
        .flat_map(|look| symptom::findings(world, look))
        .collect();
    let is_search = !world.program.search.phrases.is_empty();
    let found_nothing = seen.is_empty() && symptoms.is_empty();
    let has_words = seen.iter().any(|(matcher, _)| !matcher.look.clues().is_empty());
    let applies = (!(is_search && found_nothing)).then(|| applies(world, has_words));
    // Only a comparison of an object's fields concludes anything from a value that was redacted.
    if is_search || looks.iter().all(|look| look.source != Source::Object) {
        world.input.overlook_redactions();
    }
    let mut doubts = match applies {
        Some(Applies::No(outcome)) => return outcome,
        Some(Applies::Yes(doubts)) if !found_nothing => doubts,
        _ => return quiet(world),
    };
    let is_sure = doubts.is_empty();
    if symptoms.iter().any(|finding| finding.verdict() == Verdict::Unknown) {
        doubts.push(Missing::new("whether it lasts", "oc adm must-gather"));
    }
    seen.sort_by_key(|(_, sighting)| sighting.doubt.is_some());
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (matcher, sighting) in &seen {
        let about = matcher
            .look
            .about
            .as_ref()
            .map(|about| template::fill(&about.name, |name| sighting.values.get(name)));
        let blamed = about.as_ref().and_then(|name| blamed(world, matcher, sighting, name));
        let subject = blamed.or(sighting.subject.filter(|_| about.is_none()));
        let key = about.or(sighting.values.get("object").map(String::from)).filter(|_| subject.is_none());
        let identity = subject.map(|object| (object.kind(), object.namespace(), object.name()));
        groups.entry((identity, key)).or_default().push((*matcher, sighting, blamed));
    }
    let mut findings = symptoms;
    for ((_, key), group) in groups {
        let (matcher, sighting, blamed) = group[0];
        let subject = blamed.or(sighting.subject);
        let mut harmed: Vec<_> =
            group.iter().flat_map(|(_, it, _)| [it.subject, it.harms]).flatten().collect();
        harmed.retain(|object| !subject.is_some_and(|subject| std::ptr::eq(subject, *object)));
        harmed.dedup_by(|a, b| std::ptr::eq(*a, *b));
        doubts.extend(sighting.doubt.clone());
        let finding = finding(world, matcher, sighting, subject, is_sure).key(key.unwrap_or_default());
        findings.push(
            harmed.into_iter().take(MOST_HARMED).fold(finding, |finding, it| finding.evidence(it, "harms")),
        );
    }
    if is_search {
        world.input.overlook_redactions();
    }
    doubts.into_iter().fold(Outcome::from_findings(findings, ""), Outcome::missing)
}

/// The answer when nothing is found. For a search it is the one that `wit/world.wit` lets a host give.
fn quiet(world: &World<'_>) -> Outcome {
    let (search, phase) = (&world.program.search, world.input.cluster.phase);
    let sets: Vec<_> = search.objects.iter().map(|&index| world.need(index)).collect();
    let logs = world.logs(|_| !search.phrases.is_empty());
    let phase = match phase {
        Phase::Unknown => None,
        Phase::Planned => Some(contract::Phase::Planned),
        Phase::Installing => Some(contract::Phase::Installing),
        Phase::Running => Some(contract::Phase::Running),
    };
    let is_symptom = world.program.looks.iter().all(|look| look.source == Source::Health);
    let has_data = |set: &&Objects| match set.coverage() {
        Coverage::NotCollected => false,
        _ if is_symptom && !set.is_empty() => {
            set.iter().any(|object| object.is_applied() || object.json().contains("\"status\""))
        }
        _ => true,
    };
    if !sets.iter().any(has_data) && !logs.iter().any(|logs| logs.were_collected()) {
        let first = logs
            .first()
            .filter(|_| search.logs_first)
            .map(|logs| logs.missing())
            .or(sets.first().map(|set| set.missing()));
        return match first {
            _ if phase.is_some_and(|phase| !search.phases.is_empty() && !search.phases.contains(&phase)) => {
                Outcome::not_applicable(&*search.unknown)
            }
            first => Outcome::unknown(&*search.unknown, first.unwrap_or_else(Missing::version)),
        };
    }
    let partial = sets.iter().filter(|set| search.phrases.is_empty() && !set.is_empty());
    partial.fold(Outcome::clear(&*search.clear), |outcome, set| outcome.mentions(set))
}

/// The object of this name that the look is `about`.
fn blamed<'a>(
    world: &World<'a>,
    matcher: &Matcher<'a>,
    sighting: &Sighting<'a>,
    name: &str,
) -> Option<&'a Object> {
    let about = matcher.look.about.as_ref()?;
    let namespace = sighting.values.get("namespace").unwrap_or_default();
    let is_it = |object: &&Object| object.name() == name && [namespace, ""].contains(&object.namespace());
    match Kind::named(&about.kind) {
        Some(kind) => world.find(kind, namespace, name),
        None => world.objects(&about.kind, [&None, &None], &None).iter().find(is_it),
    }
}

fn finding<'a>(
    world: &World<'a>,
    matcher: &Matcher<'a>,
    sighting: &Sighting<'a>,
    subject: Option<&'a Object>,
    is_sure: bool,
) -> Finding {
    let (look, words) = (matcher.look, &sighting.words);
    let fill = |text: &str| template::fill(text, |name| sighting.values.get(name));
    let verdict = match look.verdict {
        _ if !is_sure || sighting.doubt.is_some() => Verdict::Unknown,
        Raise::Affected => Verdict::Affected,
        Raise::AtRisk => Verdict::AtRisk,
    };
    let message = fill(look.message.as_deref().unwrap_or_default());
    let mut finding =
        Finding::new(verdict, &*words.at(matcher.phrase(words.text)), message).label(words.label());
    if let Some(subject) = subject {
        finding = finding.about(subject);
    }
    let (Some(edit), Some(object), Place::Field(shown)) = (&look.fix, sighting.subject, &words.place) else {
        let is_installing = sighting.subject.is_some_and(|it| it.kind() == "MachineError");
        return finding.remedy(
            if is_installing { WITHOUT_CLUSTER } else { "" }.to_owned() + &fill(&world.program.remedy),
        );
    };
    let field = edit.field.as_deref().map_or(shown.clone(), |path| object.get(path));
    let fix = match &edit.consequence {
        Some(consequence) => Fix::needs_review(fill(&edit.summary), consequence),
        None => Fix::safe(fill(&edit.summary)),
    };
    finding.fix(match &edit.set {
        Some(value) => fix.set(&field, value.clone()),
        None => fix.remove(&field),
    })
}
