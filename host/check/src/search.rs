//! Finds policies by what a person has at hand: a name, a bug, an alert, a version or an error message.

use std::cmp::Reverse;
use std::sync::Arc;

use forewarn_cluster::version::Version;
use forewarn_contract::{Description, Role, Updates};
use serde::Serialize;

use crate::checker::concerns_minor;
use crate::policy::Policy;
use crate::selection::Policies;

/// A shorter query is too likely to stand inside some phrase by chance.
const SHORTEST_PART_OF_A_PHRASE: usize = 8;

pub struct Match<'a> {
    pub policy: &'a Arc<Policy>,
    pub by: By,
    /// The name, alert or phrase that was found. Empty for plain words.
    pub matched: String,
    /// How many characters agree.
    length: usize,
}

/// From the surest way to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum By {
    Name,
    Bug,
    Alert,
    Message,
    Version,
    Words,
}

/// The best first. Of those that know a message, that is the one that knows most of it.
pub fn search<'a>(policies: &'a Policies, query: &str) -> Vec<Match<'a>> {
    let query = Query::new(query);
    let mut matches: Vec<_> = policies.iter().filter_map(|policy| query.find_in(policy)).collect();
    let depth = |found: &Match<'_>| (found.by != By::Words).then_some(found.policy.listing.role);
    matches.sort_by_key(|found| (found.by, Reverse((found.length, depth(found)))));
    matches
}

/// The parts of messages by which a policy knows its issue.
pub fn phrases(policy: &Policy) -> impl Iterator<Item = &str> {
    let searched = policy.listing.search.iter().flat_map(|search| search.phrases.iter());
    let logged = policy.description.needs.logs.iter().flat_map(|need| &need.phrases);
    policy.listing.phrases.iter().chain(searched).chain(logged).map(String::as_str)
}

/// The releases to which an update risk is declared, lowest first.
pub fn exposed_releases(policy: &Policy) -> Vec<String> {
    let mut releases = targets(policy);
    releases.sort_by(|a, b| a.minor.cmp(&b.minor).then(a.compare(b).unwrap_or(std::cmp::Ordering::Equal)));
    releases.dedup();
    releases.iter().map(ToString::to_string).collect()
}

fn targets(policy: &Policy) -> Vec<Version> {
    let Updates::Edges(edges) = &policy.description.scope.updates else { return Vec::new() };
    edges.iter().flat_map(|edge| &edge.targets).filter_map(|target| target.parse().ok()).collect()
}

fn is_risk_of(policy: &Policy, version: &Version) -> bool {
    let is_meant = |target: &Version| {
        if version.is_bare_minor() { target.minor == version.minor } else { target == version }
    };
    targets(policy).iter().any(is_meant)
}

/// What is left unset admits every policy.
#[derive(Clone, Default)]
pub struct Filter {
    pub area: Option<String>,
    pub role: Option<Role>,
    pub platform: Option<String>,
    /// A release or a minor that the policy concerns, or an update to it.
    pub version: Option<Version>,
}

impl Filter {
    pub fn admits(&self, policy: &Policy) -> bool {
        let (scope, listing) = (&policy.description.scope, &policy.listing);
        let concerns = |version: &Version| match scope.updates {
            Updates::Edges(_) => is_risk_of(policy, version),
            _ => concerns_minor(scope, version.minor),
        };
        self.area
            .as_ref()
            .is_none_or(|area| listing.area.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(area)))
            && self.role.is_none_or(|role| listing.role == role)
            && self
                .platform
                .as_ref()
                .is_none_or(|platform| scope.platforms.is_empty() || scope.platforms.contains(platform))
            && self.version.as_ref().is_none_or(concerns)
    }
}

struct Query<'a> {
    /// Without the punctuation of the sentence that it was copied from.
    bare: &'a str,
    plain: String,
    bug: Option<Bug>,
    version: Option<Version>,
}

impl<'a> Query<'a> {
    fn new(text: &'a str) -> Self {
        let bare = text.trim_matches(|c: char| !c.is_alphanumeric());
        Self { bare, plain: plain(text), bug: Bug::parse(bare), version: bare.parse().ok() }
    }

    fn find_in<'p>(&self, policy: &'p Arc<Policy>) -> Option<Match<'p>> {
        let found = |by, matched: &str, length| Some(Match { policy, by, matched: matched.into(), length });
        let Description { aliases, references, title, explanation, remedy, .. } = &policy.description;
        if let Some(name) = policy.names().find(|name| name.eq_ignore_ascii_case(self.bare)) {
            return found(By::Name, name, usize::from(name == policy.id()));
        }
        let mut sources = aliases.iter().map(String::as_str).chain(references.iter().map(|it| &*it.url));
        if let Some(source) = sources.find(|source| self.names_source(source)) {
            return found(By::Bug, source, 0);
        }
        let is_named = |alert: &&String| {
            self.bare
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|word| word.eq_ignore_ascii_case(alert))
        };
        if let Some(alert) = policy.listing.alerts.iter().find(is_named) {
            return found(By::Alert, alert, 0);
        }
        if let Some((phrase, length)) = self.known_message(policy) {
            return found(By::Message, phrase, length);
        }
        if self.version.as_ref().is_some_and(|version| is_risk_of(policy, version)) {
            return found(By::Version, self.bare, 0);
        }
        let about = policy
            .names()
            .chain([&**title, explanation, remedy])
            .chain(policy.listing.tags.iter().map(String::as_str));
        let about = plain(&about.collect::<Vec<_>>().join(" "));
        if plain(self.bare).split(' ').all(|word| has_word(&about, word)) {
            found(By::Words, "", 0)
        } else {
            None
        }
    }

    fn names_source(&self, source: &str) -> bool {
        fn page(url: &str) -> &str {
            url.split('#').next().unwrap_or(url).trim_end_matches('/')
        }
        match &self.bug {
            Some(bug) => Bug::parse(source).is_some_and(|known| bug.is(&known)),
            None => page(source) == page(self.bare),
        }
    }

    /// The longest phrase that agrees, and how much of the query all of them cover.
    fn known_message<'p>(&self, policy: &'p Policy) -> Option<(&'p str, usize)> {
        let (mut longest, mut covered) = (None, vec![false; self.plain.len()]);
        let is_long = self.plain.len() >= SHORTEST_PART_OF_A_PHRASE;
        for phrase in phrases(policy) {
            let known = plain(phrase);
            let span = match self.plain.find(&known) {
                Some(start) if !known.is_empty() => start..start + known.len(),
                None if is_long && has_word(&known, &self.plain) => 0..self.plain.len(),
                _ => continue,
            };
            longest = longest.max(Some((span.len(), phrase)));
            covered[span].fill(true);
        }
        longest.map(|(_, phrase)| (phrase, covered.iter().filter(|is_covered| **is_covered).count()))
    }
}

/// In lower case, and without the quotes, escapes and line breaks that differ from copy to copy of a message.
fn plain(text: &str) -> String {
    let text = text.to_lowercase().replace(['"', '\'', '`', '\\', '‘', '’', '“', '”'], "");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Part of a word will do, but not part of a number.
fn has_word(text: &str, word: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    text.match_indices(word).any(|(start, _)| {
        let runs_on_before = word.starts_with(is_digit) && text[..start].ends_with(is_digit);
        let runs_on_after = word.ends_with(is_digit) && text[start + word.len()..].starts_with(is_digit);
        !runs_on_before && !runs_on_after
    })
}

/// An entry of a bug tracker or a knowledge base.
struct Bug {
    /// In lower case. Empty for a bare number.
    tracker: String,
    number: u64,
}

impl Bug {
    /// Takes `OCPBUGS-1`, `bz1`, `Bug 1`, `1`, or the address of a bug or a solution.
    fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let leading = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
        for (before, tracker) in [
            ("show_bug.cgi?id=", "bz"),
            ("bugzilla.redhat.com/", "bz"),
            ("/solutions/", "solution"),
            ("/articles/", "article"),
        ] {
            if let Some(number) = text.split_once(before).and_then(|(_, rest)| leading(rest)) {
                return Some(Self { tracker: tracker.into(), number });
            }
        }
        let key = text
            .split_once("/browse/")
            .map_or(Some(&*text), |(_, rest)| rest.split(['?', '#', '/']).next())?;
        let (tracker, number) = key.split_at(key.find(|c: char| c.is_ascii_digit())?);
        let tracker = match tracker.trim_end_matches(['-', ' ', '#', ':']) {
            "rhbz" | "bug" | "bugzilla" => "bz",
            "kcs" => "solution",
            other => other,
        };
        let is_key = tracker.chars().all(|c| c.is_ascii_alphabetic());
        is_key.then_some(Self { tracker: tracker.into(), number: number.parse().ok()? })
    }

    fn is(&self, known: &Self) -> bool {
        self.number == known.number && (self.tracker.is_empty() || self.tracker == known.tracker)
    }
}
