//! The sentences of the update advice.

use forewarn_cluster::version::Version;
use forewarn_report::UpdateAdvice;

use crate::selection::Policies;
use crate::updates::{Hop, Route};

/// The report lists the others.
const ISSUES_NAMED: usize = 2;

pub(super) struct Wording<'a> {
    pub policies: &'a Policies,
    pub route: &'a Route,
    pub target: &'a Version,
    /// How many update risks were checked.
    pub risks: usize,
}

impl Wording<'_> {
    fn source(&self) -> Option<&Version> {
        self.route.stops.iter().chain(&self.route.endings).next()?.source.as_ref()
    }

    /// Nothing where the graph offers the update as it was asked for.
    pub fn offer(&self, advice: &UpdateAdvice) -> Option<String> {
        let (source, target) = (self.source()?, self.target);
        match advice.target_offered? {
            false => Some(format!("The update graph offers no way from {source} to {target}.")),
            true => self.route.forced.as_ref().map(|_| {
                format!("The update graph offers {target} only after a stop; results also cover forcing it from {source}.")
            }),
        }
    }

    pub fn recommendation(&self, hop: &Hop, unknown: &[String]) -> String {
        let (route, release) = (self.route, &hop.target);
        let count = if self.risks == 1 { String::new() } else { format!("{} ", self.risks) };
        let mut text = format!(
            "{release} is the lowest {} that raises none of the {count}update risks (catalog of {}).",
            self.candidate(),
            route.graph.date()
        );
        let stops: Vec<_> = route.stops.iter().map(|stop| stop.target.to_string()).collect();
        let is_offered =
            route.stops.iter().chain([hop]).all(|hop| hop.is_offered(&route.graph) == Some(true));
        text += &match (is_offered, &stops[..]) {
            (true, []) => " The update graph offers it.".to_owned(),
            (true, stops) => format!(" The update graph offers it by way of {}.", stops.join(", ")),
            (false, _) => {
                " That update is unconfirmed: no graph covers the cluster's release and architecture.".into()
            }
        };
        if !unknown.is_empty() {
            text += &format!(" The data cannot rule out {}.", self.issues(unknown));
        }
        text
    }

    pub fn no_recommendation(&self, advice: &UpdateAdvice, newest: Option<&Hop>) -> String {
        let (target, date) = (self.target, &advice.catalog_date);
        match newest {
            Some(newest) => format!(
                "Every offered {} raises an issue (catalog of {date}). The newest, {}, raises {}.",
                self.candidate(),
                newest.target,
                self.issues(&advice.raised_for_newest)
            ),
            None if advice.target_known => {
                format!("In the catalog of {date}, no {} can be reached yet.", self.candidate())
            }
            None if self.route.graph.covers(target) => format!(
                "The catalog of {date} has no {} release newer than the cluster's, so forewarn cannot know the risks of one.",
                target.minor
            ),
            None => format!(
                "The catalog of {date} has no data on this update to {target}, so forewarn cannot know its risks; \
                 --graph takes a newer update graph."
            ),
        }
    }

    pub fn caveats(&self) -> impl Iterator<Item = String> {
        let available = |version: &Version| self.route.graph.generally_available(version.minor);
        let is_unlisted =
            |version: &&Version| !version.is_bare_minor() && !available(version).any(|it| it == *version);
        let of_target = Some(self.target)
            .filter(is_unlisted)
            .map(|target| format!("{target} itself is not a generally available release."));
        let of_source = self.source().filter(is_unlisted).filter(|source| {
            !available(source).next_back().is_some_and(|newest| source.is_newer_than(newest))
        });
        let of_source = of_source.map(|source| {
            format!("{source} is not a generally available release, so a risk that is declared for updates from those may concern it too.")
        });
        of_target.into_iter().chain(of_source)
    }

    /// Such as `4.16 release at or above 4.16.20`.
    fn candidate(&self) -> String {
        let target = self.target;
        let from = if target.is_bare_minor() { String::new() } else { format!(" at or above {target}") };
        format!("{} release{from}", target.minor)
    }

    /// The gravest by their titles, and the number of the others.
    fn issues(&self, ids: &[String]) -> String {
        let policy = |id: &str| self.policies.iter().find(|policy| policy.id() == id);
        let mut ids: Vec<_> = ids.iter().collect();
        ids.sort_by_key(|id| std::cmp::Reverse(policy(id).map(|policy| policy.description.severity)));
        let title =
            |id: &&String| format!("\"{}\"", policy(id).map_or(id.as_str(), |it| &it.description.title));
        let titles: Vec<_> = ids.iter().take(ISSUES_NAMED).map(title).collect();
        match ids.len() - titles.len() {
            0 => titles.join(" and "),
            more => format!("{} and {more} more", titles.join(", ")),
        }
    }
}
