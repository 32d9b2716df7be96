//! What must be dealt with before a hop, and what the data leaves open.

use std::collections::HashSet;

use forewarn_cluster::evidence::Witness;
use forewarn_cluster::facts::Facts;
use forewarn_contract::{Missing, Phase, Severity};
use forewarn_document::credentials::redact;
use forewarn_report::{Finding, ObjectRef, PolicyResult, Report, Verdict};

use crate::estate::Estate;
use crate::model::{Blocker, Ends, Question};

/// Of one policy on one hop. One more blocker counts the rest.
const FINDINGS_LISTED: usize = 10;
/// How a policy says that its data does not exist before a stop is reached.
const AT_THE_STOP: &str = "once the cluster runs";

/// Triage raises it only after a while.
const FAILING: &str = "cluster-version-failing";

#[derive(Default)]
pub(crate) struct Obstacles {
    pub blockers: Vec<Blocker>,
    pub undecided: Vec<Question>,
    pub notes: Vec<String>,
    seen: HashSet<(String, Option<ObjectRef>, String)>,
}

impl Obstacles {
    pub fn block(&mut self, id: &str, hop: Option<&Ends>, message: String, remedy: &str) -> &mut Blocker {
        let (id, hop, remedy) = (id.into(), hop.cloned(), remedy.into());
        self.blockers.push(Blocker { id, message, hop, remedy, object: None, location: None, bundle: None });
        self.blockers.last_mut().expect("one was just added")
    }

    /// What ClusterVersion says against starting any update.
    pub fn add_state(&mut self, facts: &Facts, estate: &Estate, first: Option<&Ends>) {
        let watch = "Let it finish; `oc adm upgrade` shows what it waits for, and `forewarn check` why.";
        if let Some(begun) = &facts.updating_to {
            let message = format!("the update to {} has not finished", begun.value);
            self.block("update-unfinished", first, message, watch).location = begun.source().location;
        } else if matches!(facts.phase, Phase::Installing | Phase::Planned) {
            self.block(
                "install-unfinished",
                first,
                "the cluster's installation has not finished".into(),
                watch,
            );
        }
        let failure = estate.failure().filter(|_| self.blockers.iter().all(|blocker| blocker.id != FAILING));
        if let Some(((index, message), object)) = failure.zip(estate.cluster_version.clone()) {
            let remedy = "Mend what it names; `forewarn check` looks for the cause.";
            let message = format!("ClusterVersion is Failing: {}", redact(message));
            let blocker = self.block(FAILING, first, message, remedy);
            blocker.object = Some(object.reference());
            let path = ["status", "conditions", &index.to_string(), "status"].map(String::from);
            blocker.location = Witness::Field(object, path.into()).evidence(String::new()).location;
        }
        if !estate.unseen.is_empty() {
            self.undecided.push(Question {
                id: "health-unseen".into(),
                message: "the input does not show whether the cluster is healthy".into(),
                hop: first.cloned(),
                missing: estate.unseen.clone(),
            });
        }
    }

    /// What is broken now. A slight issue that harms nothing else is only noted.
    pub fn add_diagnoses(&mut self, report: &Report, first: Option<&Ends>) {
        if let Some(lost) = report.warnings.iter().find(|warning| warning.lost) {
            self.undecided.push(Question {
                id: "input-lost".into(),
                message: format!("part of the input could not be read, and may hide a fault: {lost}"),
                hop: first.cloned(),
                missing: vec![Missing {
                    what: "the whole input".into(),
                    collect: "oc adm must-gather".into(),
                }],
            });
        }
        for result in &report.results {
            if result.verdict == Verdict::Error {
                self.leave_open(result, first);
            }
            let diagnosed = report.diagnoses.iter().filter(|diagnosis| diagnosis.policy == result.id);
            let has_effects = diagnosed.clone().any(|diagnosis| !diagnosis.effects.is_empty());
            let diagnosed: HashSet<_> =
                diagnosed.map(|diagnosis| (&diagnosis.object, &diagnosis.key)).collect();
            let findings = result.findings.iter().filter(|it| diagnosed.contains(&(&it.object, &it.key)));
            if result.severity >= Severity::Medium || has_effects {
                self.add_findings(result, findings, first);
            } else if !diagnosed.is_empty() {
                self.notes
                    .push(format!("Too slight to block the update ({}): {}.", result.id, result.reason));
            }
        }
    }

    /// The answer of a policy that reads the update.
    pub fn add_result(&mut self, result: &PolicyResult, hop: &Ends) {
        let is_raised = |finding: &&Finding| finding.for_update && finding.verdict.is_raised();
        self.add_findings(result, result.findings.iter().filter(is_raised), Some(hop));
        let id = &result.id;
        if result.waived {
            self.note(format!("A waiver covers {id}."));
        } else if result.verdict.is_pass() {
            for missing in &result.missing {
                self.note(format!(
                    "{id} saw only part of {}; `{}` gets it all.",
                    missing.what, missing.collect
                ));
            }
        } else if result.missing.iter().any(|it| it.collect.contains(AT_THE_STOP))
            && !result.verdict.is_raised()
        {
            self.note(format!("Plan again at {}: {}.", hop.from, result.reason));
        } else if !result.verdict.is_raised() {
            self.leave_open(result, Some(hop));
        }
    }

    fn leave_open(&mut self, result: &PolicyResult, hop: Option<&Ends>) {
        if self.undecided.iter().all(|question| question.id != result.id) {
            self.undecided.push(Question {
                id: result.id.clone(),
                message: format!("{}: {}", result.title, result.reason),
                hop: hop.cloned(),
                missing: result.missing.clone(),
            });
        }
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Each finding blocks only the first hop on which it is met.
    fn add_findings<'a>(
        &mut self,
        result: &PolicyResult,
        findings: impl Iterator<Item = &'a Finding>,
        hop: Option<&Ends>,
    ) {
        let is_new = |finding: &&Finding| {
            finding.waiver.is_none()
                && self.seen.insert((result.id.clone(), finding.object.clone(), finding.key.clone()))
        };
        let findings: Vec<_> = findings.filter(is_new).collect();
        for finding in findings.iter().take(FINDINGS_LISTED) {
            let remedy = finding.remedy.as_deref().unwrap_or(&result.remedy);
            let blocker = self.block(&result.id, hop, finding.message.clone(), remedy);
            (blocker.object, blocker.location) = (finding.object.clone(), finding.location.clone());
            blocker.bundle.clone_from(&result.bundle);
        }
        if let more @ 1.. = findings.len().saturating_sub(FINDINGS_LISTED) {
            let message = format!("and {more} more of this kind, which `forewarn check --verbose` lists");
            self.block(&result.id, hop, message, &result.remedy).bundle.clone_from(&result.bundle);
        }
    }
}
