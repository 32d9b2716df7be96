//! Makes a finding of each object in an unhealthy state, with its own words and the trail from it.

use forewarn_contract::LogSource;
use forewarn_rule::kinds::{CONFIG_DAEMON, Kind};
use forewarn_rule::{Look, template};
use forewarn_sdk::prelude::*;

use crate::clock::{HOUR, Lasting};
use crate::health::{Trouble, troubles};
use crate::sighting::Values;
use crate::trail;
use crate::words::{Voice, Words, gist, gravity, speaks_of_failure};
use crate::world::{World, concerned, host_of};

/// Of one finding, in all and from logs.
const MOST_QUOTES: usize = 4;
const MOST_LINES: usize = 3;

pub fn findings<'a>(world: &World<'a>, look: &Look) -> Vec<Finding> {
    let Some(kind) = look.kind.as_deref().and_then(Kind::named) else { return Vec::new() };
    let objects = world.all(kind).iter().take_while(|_| !world.has_missed_objects.get());
    let found = objects.flat_map(|object| troubles(world, object));
    let found = found.filter(|trouble| Some(trouble.state) == look.state.as_deref());
    found.map(|trouble| finding(world, trouble)).collect()
}

fn finding<'a>(world: &World<'a>, trouble: Trouble<'a>) -> Finding {
    let object = trouble.shown.object();
    let leads = trail::leads(world, &trouble);
    let quotes = quotes(world, &trouble);
    let age =
        world.clock_for(object).age(trouble.since.as_ref().and_then(Field::seconds)).filter(|age| age.0 > 0);
    let duration = match (age, trouble.lasting) {
        (Some(age), Lasting::Fresh) => format!(", for only {age} so far"),
        (Some(age), _) if world.clock().is_sure => format!(", for {age}"),
        (Some(age), Lasting::Overdue) => format!(", for at least {age}"),
        _ => String::new(),
    };
    let said = quotes.first().map(|words| format!(": {}", gist(words.text))).unwrap_or_default();
    let values = Values::of(object);
    let message = format!("{} {}{duration}{said}", title(object, &values), trouble.claim);
    // What waits for a lasting failure will last too.
    let is_lasting = |trouble: &Trouble<'_>| trouble.lasting == Lasting::Overdue;
    let verdict =
        if is_lasting(&trouble) || leads.iter().any(|lead| troubles(world, lead).iter().any(is_lasting)) {
            Verdict::Affected
        } else {
            Verdict::Unknown
        };
    let key = if trouble.state == "pressure" || trouble.state == "alarm" {
        trouble.claim.rsplit(' ').next()
    } else {
        None
    };
    let mut finding = Finding::new(verdict, &trouble.shown, message).key(key.unwrap_or_default());
    for words in &quotes {
        finding = finding.evidence(&*words.at(None), words.label());
    }
    if let Some(since) = &trouble.since {
        finding = finding.evidence(since, "since");
    }
    let finding = leads.into_iter().fold(finding, |finding, lead| finding.evidence(lead, "leads to"));
    finding.remedy(template::fill(&world.program.remedy, |name| values.get(name)))
}

fn title(object: &Object, values: &Values) -> String {
    match object.kind() {
        "Alert" => format!("The alert {}", object.get("labels.alertname")),
        "Event" if concerned(object).1.is_empty() => "An event".into(),
        "Event" => format!("An event in {}", concerned(object).1),
        "Message" => "The text".into(),
        "EtcdMember" => format!("The etcd member {}", object.name().split('/').next().unwrap_or_default()),
        _ => values.get("object").unwrap_or_default().into(),
    }
}

fn quotes<'a>(world: &World<'a>, trouble: &Trouble<'a>) -> Vec<Words<'a>> {
    let mut quotes: Vec<Words<'a>> = Vec::new();
    for words in
        trouble.words.iter().cloned().chain(evictions(world, trouble)).chain(node_lines(world, trouble))
    {
        let lines = quotes.iter().filter(|quote| quote.voice == Voice::Log).count();
        // Some programs log their errors at level info. Beside a real error, such a line is noise.
        let has_error = quotes.iter().any(|quote| quote.voice == Voice::Log && gravity(quote.text) > 0);
        let tells = || gravity(words.text) > 0 || !has_error && speaks_of_failure(words.text);
        let is_spare = words.voice == Voice::Log && (lines >= MOST_LINES || lines > 0 && !tells());
        if quotes.len() < MOST_QUOTES && !is_spare && !quotes.iter().any(|quote| say_the_same(quote, &words))
        {
            quotes.push(words);
        }
    }
    quotes
}

/// A program that fails again and again logs one line with other times in it.
fn say_the_same(a: &Words<'_>, b: &Words<'_>) -> bool {
    let essence = |words: &Words<'_>| match words.voice {
        Voice::Log if words.text.contains("time=\"") || words.text.contains("\"ts\":") => {
            gist(words.text).replace(|c: char| c.is_ascii_digit(), "")
        }
        _ => gist(words.text),
    };
    essence(a) == essence(b)
}

/// The pods that a node under pressure has evicted say what it ran out of, and who used it.
fn evictions<'a>(world: &World<'a>, trouble: &Trouble<'a>) -> Vec<Words<'a>> {
    let pods = if trouble.state == "pressure" { world.pods_on(trouble.shown.object().name()) } else { &[] };
    let said = pods.iter().map(|pod| Words::of(pod.get("status.message"), Voice::Status));
    said.filter(|words| words.text.contains("low on resource")).take(1).collect()
}

/// The last errors in the journal of a node that is not ready, or from the daemon that fails to configure it.
fn node_lines<'a>(world: &World<'a>, trouble: &Trouble<'a>) -> Vec<Words<'a>> {
    let (node, is_journal) = (trouble.shown.object(), trouble.state == "not-ready");
    let logs = world
        .logs(|need| node.kind() == "Node" && matches!(need.source, LogSource::Journal(_)) == is_journal);
    let is_its = |hit: &&Hit| match is_journal {
        true => {
            host_of(hit).and_then(|host| world.node_of_host(host)).is_some_and(|it| it.name() == node.name())
        }
        false => {
            let pod = hit.pod.as_deref().and_then(|pod| world.find(Kind::Pod, CONFIG_DAEMON[0], pod));
            pod.is_some_and(|pod| pod.get("spec.nodeName").is(node.name())) && gravity(&hit.text) > 0
        }
    };
    let since = trouble.since.as_ref().and_then(Field::seconds).map(|since| since - HOUR);
    let mut hits: Vec<_> = logs.into_iter().flat_map(|logs| logs.iter()).filter(is_its).collect();
    hits.retain(|hit| hit.seconds().is_none() || hit.seconds() >= since);
    hits.sort_by_cached_key(|hit| hit.seconds());
    hits.into_iter().rev().take(10 * MOST_LINES).map(Words::line).collect()
}
