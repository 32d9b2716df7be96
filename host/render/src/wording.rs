//! The phrases that the formats share. None is escaped yet.

use std::collections::{BTreeMap, BTreeSet};

use forewarn_contract::{Missing, Phase, Role, Safety, UpdateState};
use forewarn_report::{Cluster, Excerpt, Finding, PolicyResult, Raised, Report, Subject, Verdict, Warning};

/// A finding's message, after whatever sets it apart from its result.
pub fn message(result: &PolicyResult, finding: &Finding) -> String {
    let (verdict, message) = (finding.verdict, &finding.message);
    match (finding.waiver.is_some(), verdict == result.verdict) {
        (false, true) => message.clone(),
        (false, false) => format!("({verdict}) {message}"),
        (true, true) => format!("(waived) {message}"),
        (true, false) => format!("(waived {verdict}) {message}"),
    }
}

/// So that a list that is cut short never shows only what is waived.
pub fn open_first(result: &PolicyResult) -> Vec<&Finding> {
    let mut findings: Vec<_> = result.findings.iter().collect();
    findings.sort_by_key(|finding| finding.waiver.is_some());
    findings
}

/// The terms of each waiver that applies, once.
pub fn waiver_terms(result: &PolicyResult) -> Vec<String> {
    let mut waivers: Vec<_> = result.waivers().collect();
    waivers.sort_by_key(|waiver| (waiver.line, &waiver.object));
    waivers.dedup();
    let terms = waivers.into_iter().map(|waiver| match &waiver.object {
        Some(object) => format!("for {object} {}", waiver.terms()),
        None => waiver.terms(),
    });
    terms.collect()
}

/// The results, without those that the input's subject has no bearing on.
fn in_question(report: &Report) -> impl Iterator<Item = &PolicyResult> {
    report.results.iter().filter(|result| !report.basis.beyond_input.contains(&result.id))
}

pub fn unknown(report: &Report) -> impl Iterator<Item = &PolicyResult> {
    in_question(report).filter(|result| result.verdict == Verdict::Unknown)
}

/// Such as `2 at-risk (1 waived)`, for each verdict that occurs.
pub fn totals(report: &Report) -> impl Iterator<Item = (Verdict, String)> {
    let counts = Verdict::WORST_FIRST.into_iter().filter_map(|verdict| {
        let results = || in_question(report).filter(|result| result.verdict == verdict);
        match (results().count(), results().filter(|result| result.waived).count()) {
            (0, _) => None,
            (count, 0) => Some((verdict, format!("{count} {verdict}"))),
            (count, waived) => Some((verdict, format!("{count} {verdict} ({waived} waived)"))),
        }
    });
    let subject = if report.basis.subject == Subject::Install { "an install" } else { "manifests" };
    let beyond = Some(report.basis.beyond_input.len()).filter(|count| *count > 0);
    counts.chain(
        beyond.map(|count| (Verdict::NotApplicable, format!("{count} beyond what {subject} can show"))),
    )
}

/// The warnings of input that could not be read.
pub fn losses(report: &Report) -> impl Iterator<Item = &Warning> {
    report.warnings.iter().filter(|warning| warning.lost)
}

pub fn warning_count(report: &Report) -> Option<String> {
    (!report.warnings.is_empty()).then(|| counted(report.warnings.len(), "warning"))
}

/// A kind of one word reads as a plain noun.
pub fn noun(kind: &str, count: usize) -> String {
    let noun = if kind.chars().skip(1).any(char::is_uppercase) { kind.into() } else { kind.to_lowercase() };
    match noun.strip_suffix('y') {
        _ if count == 1 => noun,
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
        _ if noun.ends_with('s') => noun + "es",
        _ => noun + "s",
    }
}

pub fn counted(count: usize, kind: &str) -> String {
    format!("{count} {}", noun(kind, count))
}

/// Such as `a, b and 7 more`.
pub fn some_of(items: &[impl AsRef<str>], most: usize) -> String {
    let named = |count: usize| items.iter().take(count).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(most) {
        more @ 2.. => format!("{} and {more} more", named(most)),
        _ => named(items.len()),
    }
}

/// What follows a result's name, such as ` (bundle acme 1.2.0)`.
pub fn source(result: &PolicyResult) -> String {
    result.bundle.as_ref().map(|bundle| format!(" (bundle {bundle})")).unwrap_or_default()
}

/// Which cluster, which input and when, as label and text.
pub fn about(report: &Report) -> Vec<(&'static str, String)> {
    const INPUTS_NAMED: usize = 3;
    let Report { cluster: facts, origin, .. } = report;
    let name = match (&facts.name, &facts.id) {
        (Some(name), Some(id)) => ("Name", Some(format!("{name}, id {id}"))),
        (None, id) => ("Id", id.clone()),
        (name, None) => ("Name", name.clone()),
    };
    let input = [
        (!origin.inputs.is_empty()).then(|| some_of(&origin.inputs, INPUTS_NAMED)),
        facts.observed_at.as_ref().map(|time| format!("collected {time}")),
        origin.date.as_ref().map(|date| format!("checked {date}")),
    ];
    let input = input.into_iter().flatten().reduce(|all, part| format!("{all}; {part}"));
    let about = [("Cluster", Some(cluster(facts))), name, ("Input", input)];
    about.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
}

/// Such as `33 ClusterOperators, 5 of 6 nodes`.
pub fn found_well(report: &Report) -> Option<String> {
    let mut doubted = BTreeMap::<&str, BTreeSet<_>>::new();
    let findings =
        report.results.iter().flat_map(|result| result.findings.iter().map(move |finding| (result, finding)));
    let findings = findings
        .filter(|(result, finding)| result.role == Role::Symptom || finding.verdict == Verdict::Affected);
    for object in findings.filter_map(|(_, finding)| finding.object.as_ref()) {
        doubted.entry(&object.kind).or_default().insert((&object.namespace, &object.name));
    }
    let counts = report.examined.iter().filter_map(|examined| {
        let all = counted(examined.count, &examined.kind);
        match examined.count.saturating_sub(doubted.get(&*examined.kind).map_or(0, BTreeSet::len)) {
            0 => None,
            well if well == examined.count => Some(all),
            well => Some(format!("{well} of {all}")),
        }
    });
    counts.reduce(|all, count| format!("{all}, {count}"))
}

/// What changed since the baseline, as label and text, with at most `most` entries of each sort.
pub fn changes(report: &Report, most: usize) -> Vec<(&'static str, String)> {
    let Some(comparison) = &report.baseline else { return Vec::new() };
    let sorts = [
        ("new", &comparison.new),
        ("gone", &comparison.gone),
        ("remaining", &comparison.remaining),
        ("undecided", &comparison.undecided),
    ];
    let counts: Vec<_> = sorts.iter().map(|(sort, entries)| format!("{} {sort}", entries.len())).collect();
    let other = if comparison.other_cluster { "; it is a report of another cluster" } else { "" };
    let mut changes = vec![("baseline", counts.join(", ") + other)];
    for (sort, entries) in sorts {
        let line = |Raised { verdict, policy, message, .. }: &Raised| {
            (sort, format!("{verdict}[{policy}]: {message}"))
        };
        changes.extend(entries.iter().take(most).map(line));
        if let more @ 1.. = entries.len().saturating_sub(most) {
            changes.extend((most > 0).then(|| (sort, format!("and {more} more"))));
        }
    }
    changes
}

pub fn remedy<'a>(result: &'a PolicyResult, finding: &'a Finding) -> &'a str {
    finding.remedy.as_deref().unwrap_or(&result.remedy)
}

/// What the fixes of these findings do and what to beware of, each once, as label and text.
pub fn fixes<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<(&'static str, String)> {
    const MOST: usize = 6;
    let mut remarks = Vec::new();
    for fix in findings.into_iter().filter_map(|finding| finding.fix.as_ref()) {
        let safety = if fix.safety == Safety::Safe { "safe" } else { "needs review" };
        let summary = ("Fix", format!("{} ({safety})", fix.summary));
        if remarks.len() < MOST && !remarks.contains(&summary) {
            remarks.push(summary);
            remarks.extend(fix.consequence.clone().map(|consequence| ("Caution", consequence)));
        }
    }
    remarks
}

pub fn tool(report: &Report) -> String {
    format!("{} {}", report.tool.name, report.tool.version)
}

pub fn cluster(cluster: &Cluster) -> String {
    let platform = match (&cluster.platform, &cluster.cloud) {
        (Some(platform), Some(cloud)) => format!("{platform} ({cloud})"),
        (Some(platform), None) if platform == "None" => "platform None".into(),
        (Some(platform), None) => platform.clone(),
        (None, _) => "platform unknown".into(),
    };
    let version =
        cluster.version.as_ref().map_or("version unknown".into(), |version| format!("OpenShift {version}"));
    let phase = match cluster.phase {
        Phase::Planned => ", not yet installed",
        Phase::Installing => ", install unfinished",
        Phase::Running | Phase::Unknown => "",
    };
    let mut update = match (&cluster.target_version, cluster.update_state) {
        (Some(target), Some(UpdateState::InProgress)) => format!(", updating to {target}"),
        (Some(target), Some(UpdateState::Requested)) => format!(", update to {target} requested"),
        (Some(target), _) => format!(", target {target}"),
        (None, _) => String::new(),
    };
    if !cluster.assumed_stops.is_empty() {
        let stops = if cluster.assumed_stops.len() == 1 { "a stop" } else { "stops" };
        update += &format!(" (assuming {stops} at {})", cluster.assumed_stops.join(", "));
    }
    format!("{platform}, {version}{phase}{update}")
}

/// Whether a result gets a section of its own.
pub fn has_details(result: &PolicyResult) -> bool {
    result.verdict > Verdict::Unknown || !result.findings.is_empty() || result.waived
}

/// The verdict, which is never shown without its being waived.
pub fn status(result: &PolicyResult) -> String {
    format!("{}{}", if result.waived { "waived " } else { "" }, result.verdict)
}

/// The reason, unless it only repeats a finding.
pub fn own_reason(result: &PolicyResult) -> Option<&str> {
    let repeats = result.findings.iter().any(|finding| result.reason.starts_with(&finding.message));
    (!repeats).then_some(&result.reason)
}

/// What a result lacks. A finding in a manifest stands without the cluster.
pub fn unseen<'a>(report: &Report, result: &'a PolicyResult) -> &'a [Missing] {
    if report.basis.subject == Subject::Manifests && result.verdict.is_raised() {
        &[]
    } else {
        &result.missing
    }
}

/// A file's name without the long start that it shares with all others of the input.
pub fn short_path<'a>(report: &Report, file: &'a str) -> &'a str {
    const SHORT_ENOUGH: usize = 24;
    let inside = match &report.origin.inputs[..] {
        [input] if input.len() > SHORT_ENOUGH => {
            file.strip_prefix(input.trim_end_matches('/')).and_then(|rest| rest.strip_prefix('/'))
        }
        _ => None,
    };
    // A must-gather names its top folder after the image that made it.
    let below_image = file.split_once("-sha256-").and_then(|(_, rest)| Some(rest.split_once('/')?.1));
    [inside, below_image].into_iter().flatten().min_by_key(|path| path.len()).unwrap_or(file)
}

/// The one remedy that these findings share, or else the result's.
pub fn shared_remedy<'a>(result: &'a PolicyResult, findings: &[&'a Finding]) -> &'a str {
    let mut remedies = findings.iter().map(|finding| remedy(result, finding));
    remedies.next().filter(|first| remedies.all(|other| other == *first)).unwrap_or(&result.remedy)
}

/// What follows these findings of a result, as label and text.
pub fn remarks(report: &Report, result: &PolicyResult, findings: &[&Finding]) -> Vec<(&'static str, String)> {
    let mut remarks: Vec<_> = waiver_terms(result).into_iter().map(|terms| ("Waived", terms)).collect();
    remarks.push(("Exposed releases", result.exposed_releases.join(", ")));
    if result.verdict != Verdict::Error {
        remarks.extend([
            ("Why", result.explanation.to_string()),
            ("Remedy", shared_remedy(result, findings).into()),
        ]);
        remarks.extend(fixes(findings.iter().copied()));
    }
    remarks.extend(result.notes.iter().map(|note| ("Note", note.clone())));
    let missing =
        unseen(report, result).iter().map(|missing| format!("{}: `{}`", missing.what, missing.collect));
    remarks.extend(missing.map(|missing| ("Not seen", missing)));
    remarks.extend(result.bundle.as_ref().map(|bundle| ("Bundle", bundle.to_string())));
    remarks.retain(|(_, text)| !text.is_empty());
    remarks
}

/// The notes of results that have no section, and the advice on the update.
pub fn notes(report: &Report) -> Vec<(&str, &str)> {
    let others = report.results.iter().filter(|result| !has_details(result));
    let notes = others.flat_map(|result| result.notes.iter().map(|note| (&*result.id, &**note)));
    notes.chain(report.update_advice.as_ref().map(|advice| ("Update", &*advice.summary))).collect()
}

/// What a command collects, and the policies that wait for it.
pub type Wanted<'a> = (Vec<&'a str>, Vec<&'a str>);

/// What the `unknown` results lack. The command that helps most comes first: it is all that many
/// policies wait for, or it would show symptoms.
pub fn missing_by_command(report: &Report) -> Vec<(&str, Wanted<'_>)> {
    let mut groups = BTreeMap::<&str, Wanted<'_>>::new();
    let mut worth = BTreeMap::<&str, usize>::new();
    for result in unknown(report) {
        for missing in &result.missing {
            let weight = if result.role == Role::Symptom { 10_000 } else { 1000 };
            *worth.entry(&missing.collect).or_default() += weight / result.missing.len();
            let (whats, ids) = groups.entry(&missing.collect).or_default();
            whats.extend((!whats.contains(&&*missing.what)).then_some(&*missing.what));
            ids.extend((!ids.contains(&&*result.id)).then_some(&*result.id));
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(collect, _)| std::cmp::Reverse(worth[collect]));
    groups
}

/// Each line with its number, right-aligned.
pub fn numbered(excerpt: &Excerpt) -> impl Iterator<Item = (String, &str)> {
    let first = excerpt.first_line as usize;
    let width = (first + excerpt.lines.len().saturating_sub(1)).to_string().len();
    excerpt.lines.iter().enumerate().map(move |(index, line)| (format!("{:width$}", first + index), &**line))
}

/// Splits prose at its backticks, and says which parts stood between a pair of them.
pub fn code_spans(text: &str) -> Vec<(&str, bool)> {
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return vec![(text, false)];
    }
    text.split('`').zip([false, true].into_iter().cycle()).collect()
}

/// At most `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most - 1).chain(['…']).collect(),
        None => text.into(),
    }
}
