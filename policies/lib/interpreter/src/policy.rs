//! A description as the constant that the SDK expects. An instance lives for one call, so nothing is freed.

use forewarn_contract::{self as contract, Description, LogSource, ObjectNeed};
use forewarn_rule::Program;
use forewarn_rule::kinds::{READINGS, Reading};
use forewarn_sdk::prelude::*;

pub fn of(Program { description, judged, .. }: &'static Program) -> &'static Policy {
    let Description { scope, needs, .. } = description;
    let mut own = needs.objects.iter().map(object_need);
    let objects =
        judged.iter().filter_map(|it| it.map(|at| judged_need(&READINGS[at])).or_else(|| own.next()));
    Box::leak(Box::new(Policy {
        id: &description.id,
        aliases: texts(&description.aliases),
        title: &description.title,
        severity: match description.severity {
            contract::Severity::Info => Severity::Info,
            contract::Severity::Low => Severity::Low,
            contract::Severity::Medium => Severity::Medium,
            contract::Severity::High => Severity::High,
            contract::Severity::Critical => Severity::Critical,
        },
        explanation: &description.explanation,
        remedy: &description.remedy,
        references: each(&description.references, |reference| (&*reference.title, &*reference.url)),
        platforms: texts(&scope.platforms),
        first_minor: scope.first_minor.as_deref(),
        last_minor: scope.last_minor.as_deref(),
        updates: match &scope.updates {
            contract::Updates::Ignored => Updates::Ignored,
            contract::Updates::Considered => Updates::Considered,
            contract::Updates::Edges(edges) => Updates::Edges(each(edges, |edge| Edge {
                sources: &edge.sources,
                targets: texts(&edge.targets),
            })),
        },
        objects: objects.collect::<Vec<_>>().leak(),
        logs: each(&needs.logs, log_need),
        ..Policy::DEFAULT
    }))
}

fn judged_need(reading: &Reading) -> Need {
    let new = if reading.namespaced { Need::namespaced } else { Need::cluster };
    new(reading.api_version, reading.name, reading.plural).fields(reading.fields)
}

fn object_need(need: &'static ObjectNeed) -> Need {
    let new = if need.namespaced { Need::namespaced } else { Need::cluster };
    let made = new(&need.api_version, &need.kind, &need.plural).fields(texts(&need.fields));
    let made = need.namespace.as_deref().map_or(made, |namespace| made.namespace(namespace));
    let made = need.name.as_deref().map_or(made, |name| made.named(name));
    let made = if need.gated { made.gated() } else { made };
    if need.judged_alone { made.judged_alone() } else { made }
}

fn log_need(need: &'static contract::LogNeed) -> LogNeed {
    let source = match &need.source {
        LogSource::Container(log) => LogNeed::container(&log.namespace, &log.pod_prefix, &log.container),
        LogSource::Journal(units) => LogNeed::journal(texts(units)),
        LogSource::Program(name) => LogNeed::program(name),
    };
    source.phrases(texts(&need.phrases)).lines_after(need.lines_after)
}

pub fn texts(texts: &'static [String]) -> &'static [&'static str] {
    each(texts, String::as_str)
}

fn each<T, U>(items: &'static [T], convert: impl Fn(&'static T) -> U) -> &'static [U] {
    items.iter().map(convert).collect::<Vec<_>>().leak()
}
