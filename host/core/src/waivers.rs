//! Marks the findings that the user has accepted for a while. A waiver never changes a verdict.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use crate::report::{ObjectRef, PolicyResult, Report, Verdict, Warning};

/// Seconds since 1970. It is asked at each judgement, so a waiver also expires in a running server.
pub type Clock = Arc<dyn Fn() -> i64 + Send + Sync>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiver {
    /// The id, also where the file gives an alias.
    pub policy: String,
    /// None for everything that the policy finds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<ObjectRef>,
    pub reason: String,
    /// The last day on which it holds, in UTC, as `2027-03-31`.
    pub expires: String,
    /// Where it is written.
    pub file: String,
    pub line: u32,
}

/// What became of a waiver in one check.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaiverUse {
    #[serde(flatten)]
    pub waiver: Waiver,
    pub state: WaiverState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WaiverState {
    Used,
    Unused,
    Expired,
}

#[derive(Clone, Default)]
pub struct Waivers(Option<(Arc<[Waiver]>, Clock)>);

impl Waivers {
    pub fn new(waivers: Vec<Waiver>, clock: Clock) -> Self {
        Self((!waivers.is_empty()).then(|| (waivers.into(), clock)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Each waiver, and whether it holds now.
    fn today(&self) -> impl Iterator<Item = (&Waiver, bool)> {
        self.0.iter().flat_map(|(waivers, clock)| {
            let today = Timestamp::from_second(clock()).ok().map(|now| Offset::UTC.to_datetime(now).date());
            waivers.iter().map(move |waiver| {
                let last_day = waiver.expires.parse::<Date>().ok();
                (waiver, today.zip(last_day).is_some_and(|(today, last_day)| today <= last_day))
            })
        })
    }

    pub fn expired(&self) -> impl Iterator<Item = WaiverUse> {
        let expired = self.today().filter(|(_, holds)| !holds);
        expired.map(|(waiver, _)| WaiverUse { waiver: waiver.clone(), state: WaiverState::Expired })
    }

    /// A pass has nothing to waive, and an `error` is never waived.
    pub(crate) fn apply(&self, result: &mut PolicyResult) {
        if result.verdict.is_pass() || result.verdict == Verdict::Error {
            return;
        }
        let current = self.today().filter(|(waiver, holds)| *holds && waiver.policy == result.id);
        let current: Vec<_> = current.map(|(waiver, _)| waiver).collect();
        let longest = |object: Option<&ObjectRef>| {
            let named =
                current.iter().filter(|waiver| waiver.object.as_ref().map(identity) == object.map(identity));
            named.max_by_key(|waiver| &waiver.expires).map(|&waiver| waiver.clone())
        };
        result.waiver = longest(None);
        for finding in &mut result.findings {
            finding.waiver = longest(finding.object.as_ref()).or_else(|| result.waiver.clone());
        }
        result.waived = match result.unwaived_verdict() {
            Some(left) => result.verdict.is_raised() && !left.is_raised(),
            None => true,
        };
    }

    /// A waiver whose policy was not run, or failed, is left out unless it has expired.
    pub(crate) fn account(&self, results: &[PolicyResult]) -> Vec<WaiverUse> {
        let state = |waiver: &Waiver, holds: bool| {
            let result =
                results.iter().find(|result| result.id == waiver.policy && result.verdict != Verdict::Error);
            match result.map(|result| result.waivers().any(|applied| applied == waiver)) {
                Some(true) => Some(WaiverState::Used),
                _ if !holds => Some(WaiverState::Expired),
                Some(false) => Some(WaiverState::Unused),
                None => None,
            }
        };
        self.today()
            .filter_map(|(waiver, holds)| {
                Some(WaiverUse { state: state(waiver, holds)?, waiver: waiver.clone() })
            })
            .collect()
    }
}

fn identity(object: &ObjectRef) -> (&str, Option<&str>, &str) {
    (&object.kind, object.namespace.as_deref(), &object.name)
}

impl Waiver {
    /// `until 2027-03-31: the reason`.
    pub fn terms(&self) -> String {
        format!("until {}: {}", self.expires, self.reason)
    }
}

impl WaiverUse {
    pub fn warning(&self) -> Option<Warning> {
        let Waiver { policy, object, expires, file, line, .. } = &self.waiver;
        let fate = match self.state {
            WaiverState::Used => return None,
            WaiverState::Unused if object.as_ref().is_some_and(|object| object.namespace.is_none()) => {
                "is unused: nothing found matches it (an object in a namespace needs `namespace`)".into()
            }
            WaiverState::Unused => "is unused: nothing found matches it".into(),
            WaiverState::Expired => format!("expired on {expires} and no longer applies"),
        };
        let object = object.as_ref().map(|object| format!(" for {object}")).unwrap_or_default();
        let message = format!("the waiver of {policy}{object} {fate}");
        Some(Warning { file: file.clone(), line: Some(*line), message })
    }
}

impl Report {
    /// The warnings that are not about a waiver.
    pub fn input_warnings(&self) -> impl Iterator<Item = &Warning> {
        let of_waivers: Vec<_> = self.waivers.iter().filter_map(WaiverUse::warning).collect();
        self.warnings.iter().filter(move |warning| !of_waivers.contains(warning))
    }
}

impl PolicyResult {
    /// The worst verdict that no waiver covers. A waiver of one object covers neither what the
    /// policy could not see nor a verdict that rests on no finding.
    pub fn unwaived_verdict(&self) -> Option<Verdict> {
        if self.waiver.is_some() {
            return None;
        }
        let open = self.findings.iter().filter(|finding| finding.waiver.is_none());
        let rests_on_findings = self.findings.iter().any(|finding| finding.verdict == self.verdict);
        let own = if rests_on_findings {
            (!self.missing.is_empty()).then_some(Verdict::Unknown)
        } else {
            Some(self.verdict)
        };
        open.map(|finding| finding.verdict).chain(own).max()
    }

    /// The waiver of the whole, then that of each finding.
    pub fn waivers(&self) -> impl Iterator<Item = &Waiver> {
        self.waiver.iter().chain(self.findings.iter().filter_map(|finding| finding.waiver.as_ref()))
    }
}
