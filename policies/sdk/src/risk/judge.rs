//! Turns a condition into the outcome of an update risk.

use super::Condition;
use crate::{Fact, Finding, Input, Outcome, Update, Verdict, Version};

impl Condition {
    /// Adds a tighter test, which points at the objects most likely to suffer. It never changes the
    /// verdict, because it is inferred from the risk's description and is not part of the rule.
    pub fn narrowed_by(mut self, input: &Input, narrowing: impl FnOnce(&Input) -> Self) -> Self {
        if self.truth != Some(true) {
            return self;
        }
        let mut narrowing = unless_redacted(input, narrowing);
        let statement = narrowing.statement;
        match narrowing.truth {
            Some(true) => {
                self.statement = format!("{}; in particular, {statement}", self.statement);
                narrowing.witnesses.append(&mut self.witnesses);
                self.witnesses = narrowing.witnesses;
            }
            Some(false) => {
                self.statement = format!("{}; the cluster may be spared, as {statement}", self.statement);
            }
            None => self.missing.append(&mut narrowing.missing),
        }
        self
    }

    /// `at-risk` if this holds, `clear` if not, and otherwise `unknown`. `fixed_in` lists, for each
    /// minor that has one, the first release that is safe to update to.
    pub fn judge(self, input: &Input, fixed_in: &[&str]) -> Outcome {
        self.conclude(input, fixed_in, |release| format!("Red Hat declares this risk fixed in {release}"))
    }

    /// Like [`Self::judge`], where the releases of `fixed_in` hold no fix. Red Hat also closes a risk
    /// when the exposed sources are no longer offered the update, or when the fix ships elsewhere.
    pub fn judge_lasting(self, input: &Input, fixed_in: &[&str]) -> Outcome {
        self.conclude(input, fixed_in, |release| {
            format!(
                "Red Hat stops declaring this risk at {release}, but a later target does not remove its cause"
            )
        })
    }

    fn conclude(self, input: &Input, fixed_in: &[&str], ending: fn(&Version) -> String) -> Outcome {
        let Some(update) = &input.cluster.update else {
            return Outcome::not_applicable("no update is in question");
        };
        let (name, statement, fix) = (name(update), &self.statement, fix(&update.target, fixed_in, ending));
        let outcome = match self.truth {
            Some(false) => return Outcome::clear(format!("{name} is not exposed: {statement}")),
            Some(true) => {
                self.finding(Verdict::AtRisk, format!("{name} carries this risk: {statement}")).note(fix)
            }
            // No note here: reports group unknown results, but print each note on a line of its own.
            None => {
                let reason = format!("{name} may carry this risk: the data does not show {statement}; {fix}");
                match self.missing.first() {
                    Some(missing) if self.witnesses.is_empty() => Outcome::unknown(reason, missing.clone()),
                    _ => self.finding(Verdict::Unknown, reason),
                }
            }
        };
        self.missing.into_iter().fold(outcome, Outcome::missing)
    }

    fn finding(&self, verdict: Verdict, message: String) -> Outcome {
        const UPDATE_LABEL: &str = "the update in question";
        let finding = match self.witnesses.split_first() {
            None => Finding::new(verdict, &Fact::Update, message).label(UPDATE_LABEL),
            Some((first, rest)) => {
                let finding = Finding::new(verdict, first, message).label(&first.label);
                rest.iter()
                    .fold(finding, |finding, witness| finding.evidence(witness, &witness.label))
                    .evidence(&Fact::Update, UPDATE_LABEL)
            }
        };
        finding.for_update().into()
    }
}

/// Reading a redacted value normally withdraws the verdict, which a narrowing test must never do.
fn unless_redacted(input: &Input, narrowing: impl FnOnce(&Input) -> Condition) -> Condition {
    let earlier = input.tainted();
    earlier.iter().for_each(|(object, _)| object.tainted.set(false));
    let condition = narrowing(input);
    let redacted = input.tainted();
    redacted.iter().for_each(|(object, _)| object.tainted.set(false));
    earlier.iter().for_each(|(object, _)| object.tainted.set(true));
    match redacted.into_iter().next() {
        Some((object, missing)) => Condition::unknown(&format!("{object} is concerned"), missing),
        None => condition,
    }
}

fn name(update: &Update) -> String {
    match &update.source {
        Some(source) => format!("the update from {source} to {}", update.target),
        None => format!("the update to {}", update.target),
    }
}

fn fix(target: &Version, fixed_in: &[&str], ending: fn(&Version) -> String) -> String {
    let mut releases = fixed_in.iter().filter_map(|release| Version::parse(release));
    let (major, minor) = target.minor();
    match releases.find(|release| release.minor() == (major, minor)) {
        Some(release) => ending(&release),
        None => format!("Red Hat's data names no {major}.{minor} release as the one that fixes this risk"),
    }
}
