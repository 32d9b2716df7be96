//! Checks a policy's outcome against the contract, and finds the places that it names.

use forewarn_cluster::evidence::{self, Witness};
use forewarn_cluster::inventory::{HOST_KIND, INVENTORY_KIND};
use forewarn_cluster::object::Standing;
use forewarn_contract::{self as contract, Missing, Outcome, Place};
use forewarn_document::credentials;
use forewarn_document::source::Provenance;
use forewarn_report::{Change, Edit, Evidence, Finding, Fix, ObjectRef, PolicyResult, Verdict};

use super::Situation;
use crate::input::{Prepared, Target};
use crate::policy::Policy;

/// In bytes. Longer text from a policy is cut.
const LONGEST_TEXT: usize = 4096;
/// Of evidence or edits in one finding, and of notes or missing data in one outcome.
const MOST_ENTRIES: usize = 1000;
const MOST_FINDINGS: usize = 200_000;

pub(super) fn bare(policy: &Policy, verdict: Verdict, reason: String) -> PolicyResult {
    let description = &policy.description;
    PolicyResult {
        id: description.id.clone(),
        aliases: description.aliases.clone(),
        title: description.title.clone(),
        role: policy.listing.role,
        severity: description.severity,
        verdict,
        reason,
        findings: Vec::new(),
        missing: Vec::new(),
        notes: Vec::new(),
        exposed_releases: Vec::new(),
        explanation: "".into(),
        remedy: "".into(),
        references: description.references.clone(),
        digest: policy.digest.clone(),
        bundle: policy.bundle.clone(),
        waived: false,
        waiver: None,
    }
}

pub(super) fn tidy(mut text: String) -> String {
    if text.len() > LONGEST_TEXT {
        text.truncate(text.floor_char_boundary(LONGEST_TEXT));
        text.push('…');
    }
    credentials::redact(&text).into()
}

pub(super) fn sort(findings: &mut [Finding]) {
    findings.sort_by(|a, b| (b.verdict, &a.object, &a.key).cmp(&(a.verdict, &b.object, &b.key)));
}

/// The error names the rule that the outcome breaks.
pub(super) fn convert(
    policy: &Policy,
    outcome: Outcome,
    prepared: &Prepared,
    situation: &Situation,
) -> Result<PolicyResult, &'static str> {
    let findings = &outcome.findings;
    let rules = [
        (
            findings.len() <= MOST_FINDINGS && outcome.notes.len().max(outcome.missing.len()) <= MOST_ENTRIES,
            "it is too large",
        ),
        (
            findings.iter().all(|finding| finding.verdict >= contract::Verdict::Unknown),
            "a finding's verdict is a pass",
        ),
        (
            findings.iter().all(|finding| finding.verdict <= outcome.verdict),
            "its verdict is better than a finding's",
        ),
        (
            outcome.verdict != contract::Verdict::Unknown || !outcome.missing.is_empty(),
            "it is `unknown` and names nothing missing",
        ),
    ];
    if let Some((_, rule)) = rules.into_iter().find(|(holds, _)| !holds) {
        return Err(rule);
    }
    let places = Places { prepared, situation };
    let mut result = PolicyResult {
        findings: outcome
            .findings
            .into_iter()
            .map(|finding| places.finding(finding))
            .collect::<Result<_, _>>()?,
        missing: outcome
            .missing
            .into_iter()
            .map(|missing| Missing { what: tidy(missing.what), collect: tidy(missing.collect) })
            .collect(),
        notes: outcome.notes.into_iter().map(tidy).collect(),
        ..bare(policy, outcome.verdict.into(), tidy(outcome.reason))
    };
    sort(&mut result.findings);
    let is_doubtful = result.verdict == Verdict::Clear || result.verdict.is_pass() && prepared.has_hidden_gap;
    if let Some(first) = prepared.unreadable.first().filter(|_| is_doubtful) {
        (result.verdict, result.reason) =
            (Verdict::Unknown, format!("cannot be ruled out without {}", first.what));
    }
    for missing in prepared.unreadable.iter().filter(|_| result.verdict != Verdict::NotApplicable) {
        if !result.missing.contains(missing) {
            result.missing.push(missing.clone());
        }
    }
    Ok(result)
}

struct Places<'a> {
    prepared: &'a Prepared,
    situation: &'a Situation,
}

const WRONG_HANDLE: &str = "it uses a handle that it was not given for that purpose";

impl Places<'_> {
    fn finding(&self, finding: contract::Finding) -> Result<Finding, &'static str> {
        if finding.evidence.len().max(finding.fix.as_ref().map_or(0, |fix| fix.edits.len())) > MOST_ENTRIES {
            return Err("a finding is too large");
        }
        let mut evidence = Vec::new();
        for entry in finding.evidence {
            let is_fact = matches!(entry.place, Place::Fact(_));
            let Some(witness) = self.witness(entry.place)?.filter(|_| self.prepared.wants_evidence) else {
                continue;
            };
            let shown = witness.evidence(tidy(entry.label));
            evidence.push(if is_fact { Evidence { object: None, ..shown } } else { shown });
        }
        let (advice, fix): (Vec<_>, Vec<_>) = finding.fix.into_iter().partition(|fix| fix.edits.is_empty());
        Ok(Finding {
            verdict: finding.verdict.into(),
            key: tidy(finding.key),
            message: tidy(finding.message),
            object: finding.subject.map(|handle| self.subject(handle)).transpose()?,
            location: evidence.iter().find_map(|evidence| evidence.location.clone()),
            evidence,
            for_update: finding.for_update,
            remedy: advice.into_iter().next().map(|advice| tidy(advice.summary)),
            fix: fix.into_iter().next().map(|fix| self.fix(fix)).transpose()?,
            waiver: None,
        })
    }

    fn target(&self, handle: contract::Handle) -> Result<&Target, &'static str> {
        self.prepared.targets.get(handle as usize).ok_or(WRONG_HANDLE)
    }

    fn subject(&self, handle: contract::Handle) -> Result<ObjectRef, &'static str> {
        let plain = |kind: &str, name: &str| ObjectRef {
            kind: kind.into(),
            namespace: None,
            name: name.into(),
            api_version: None,
        };
        match self.target(handle)? {
            Target::Document(object, _) => Ok(object.reference()),
            Target::Inventory(inventory, Some(host)) => Ok(plain(HOST_KIND, &inventory.hosts[*host].name)),
            Target::Inventory(inventory, None) => {
                Ok(plain(INVENTORY_KIND, inventory.file().rsplit(['/', '\\']).next().unwrap_or_default()))
            }
            Target::Hit(..) => Err(WRONG_HANDLE),
        }
    }

    /// None for a fact that is not known.
    fn witness(&self, place: Place) -> Result<Option<Witness>, &'static str> {
        let (facts, route) = (&self.situation.facts, &self.situation.route);
        let witness = match place {
            Place::Field(field) => match self.target(field.document)? {
                Target::Document(object, prefix) => {
                    Witness::Field(object.clone(), joined(prefix, field.path))
                }
                Target::Inventory(inventory, host) => {
                    let variable = field.path.first().and_then(|name| match host {
                        Some(host) => inventory.hosts[*host].variables(|known| known == name).pop(),
                        None => inventory.variable(name),
                    });
                    variable.map_or(Witness::Inventory(inventory.clone(), *host), |variable| {
                        Witness::Variable(variable.clone())
                    })
                }
                Target::Hit(..) => return Err(WRONG_HANDLE),
            },
            Place::LogLine(handle) => match self.target(handle)? {
                Target::Hit(log, hit) => Witness::Hit(log.clone(), hit.clone()),
                _ => return Err(WRONG_HANDLE),
            },
            Place::Fact(fact) => {
                let witness = match fact {
                    contract::Fact::Platform => facts.platform.as_ref().map(|fact| &fact.witness),
                    contract::Fact::Cloud => facts.cloud.as_ref().map(|fact| &fact.witness),
                    contract::Fact::Version => facts.version.as_ref().map(|fact| &fact.witness),
                    contract::Fact::InitialVersion => {
                        facts.initial_version.as_ref().map(|fact| &fact.witness)
                    }
                    contract::Fact::Update => route.target.as_ref().map(|(fact, _)| &fact.witness),
                };
                return Ok(witness.cloned());
            }
        };
        Ok(Some(witness))
    }

    fn fix(&self, fix: contract::Fix) -> Result<Fix, &'static str> {
        Ok(Fix {
            summary: tidy(fix.summary),
            safety: fix.safety,
            consequence: fix.consequence.map(tidy),
            edits: fix.edits.into_iter().map(|edit| self.edit(edit)).collect::<Result<_, _>>()?,
        })
    }

    fn edit(&self, edit: contract::Edit) -> Result<Edit, &'static str> {
        if edit.field.path.is_empty() || edit.field.path.len() > 64 {
            return Err("an edit's path is empty or too long");
        }
        let change = match edit.change {
            contract::Change::Set(json) => {
                Change::Set { value: serde_json::from_str(&json).map_err(|_| "an edit's value is not JSON")? }
            }
            contract::Change::Remove => Change::Remove,
            contract::Change::Ask(question) => {
                Change::Ask { setting: tidy(question.setting), prompt: tidy(question.prompt) }
            }
        };
        let object = self.subject(edit.field.document)?;
        match self.target(edit.field.document)? {
            Target::Document(document, prefix) => {
                let path = joined(prefix, edit.field.path);
                let (deepest, rest) = evidence::descend(document.body(), &path);
                let is_embedded =
                    !rest.is_empty() && matches!(deepest.data, forewarn_document::Data::String(_));
                Ok(Edit {
                    object,
                    location: evidence::location(&document.source, document.source.start),
                    applied: document.standing == Standing::Applied,
                    collected: document.source.file.provenance != Provenance::Loose,
                    embedded_after: is_embedded.then_some(path.len() - rest.len()),
                    path,
                    change,
                })
            }
            Target::Inventory(inventory, host) => {
                let (source, span) = inventory.place(*host);
                let location = evidence::location(
                    source,
                    source.start.after(source.text.bytes().get(..span.start).unwrap_or_default()),
                );
                Ok(Edit {
                    object,
                    location,
                    applied: false,
                    collected: false,
                    path: edit.field.path,
                    embedded_after: None,
                    change,
                })
            }
            Target::Hit(..) => Err(WRONG_HANDLE),
        }
    }
}

fn joined(prefix: &[&str], path: Vec<String>) -> Vec<String> {
    prefix.iter().map(|&key| key.into()).chain(path).collect()
}
