use crate::bindings::outcome as wit;
use crate::{Input, Located, Missing};

/// A claim about the cluster that holds, does not hold, or is unknown for want of data.
///
/// Conditions combine under Kleene's logic: an unknown part matters only where it could change
/// the answer. [`Condition::judge`] turns the result into a policy's outcome.
#[must_use]
pub struct Condition {
    pub(super) truth: Option<bool>,
    /// What is so, whichever way that decides. While unknown, a question that starts with "whether".
    pub(super) statement: String,
    pub(super) witnesses: Vec<Witness>,
    pub(super) missing: Vec<Missing>,
}

/// A place that shows a statement to be true.
pub(super) struct Witness {
    place: wit::Place,
    pub(super) label: String,
}

impl Witness {
    pub(super) fn new(place: &dyn Located, label: &str) -> Self {
        Self { place: place.place(), label: label.into() }
    }
}

impl Located for Witness {
    fn place(&self) -> wit::Place {
        self.place.clone()
    }
}

impl Condition {
    /// A decided condition. `statement` says what is so, and must stay true when the condition is
    /// [negated](Self::negated): "the platform is AWS", whether or not AWS was asked for.
    pub fn known(holds: bool, statement: impl Into<String>) -> Self {
        Self::new(Some(holds), statement.into())
    }

    /// Like [`Self::known`], with the place that shows it.
    pub fn shown(holds: bool, place: &dyn Located, statement: impl Into<String>) -> Self {
        let mut condition = Self::known(holds, statement);
        condition.witnesses.push(Witness::new(place, &condition.statement));
        condition
    }

    /// The data does not show whether `claim` is true.
    pub fn unknown(claim: &str, missing: Missing) -> Self {
        Self { missing: vec![missing], ..Self::new(None, format!("whether {claim}")) }
    }

    /// Only the running cluster's monitoring can tell whether `claim` is true: it is when `query`,
    /// which reads `metric`, returns anything.
    pub fn from_metric(claim: &str, metric: &str, query: &str) -> Self {
        let collect = format!(
            "run `{query}` under Observe > Metrics in the web console; the cluster is exposed if it \
             returns anything"
        );
        Self::unknown(claim, Missing::new(format!("the runtime metric {metric}"), collect))
    }

    /// Like [`Self::from_metric`], but the user can report what the query showed, in the boolean
    /// setting `key` of the policy `id`.
    pub fn from_metric_or_setting(
        input: &Input,
        [id, key]: [&str; 2],
        claim: &str,
        metric: &str,
        query: &str,
    ) -> Self {
        if let Some(holds) = input.setting(key).as_bool() {
            let answer = if holds { "yes" } else { "no" };
            return Self::known(holds, format!("asked whether {claim}, the setting {key} says {answer}"));
        }
        let collect = format!(
            "run `{query}` under Observe > Metrics in the web console; pass `--set {id}.{key}=true` if it \
             returns anything, and `=false` if not"
        );
        Self::unknown(claim, Missing::new(format!("the runtime metric {metric}"), collect))
    }

    fn new(truth: Option<bool>, statement: String) -> Self {
        Self { truth, statement, witnesses: Vec::new(), missing: Vec::new() }
    }

    /// Whether it holds; `None` when that is unknown.
    pub fn holds(&self) -> Option<bool> {
        self.truth
    }

    /// Holds when both do.
    pub fn and(self, other: Self) -> Self {
        self.combine(other, false)
    }

    /// Holds when either does.
    pub fn or(self, other: Self) -> Self {
        self.combine(other, true)
    }

    /// Holds when this does not.
    pub fn negated(self) -> Self {
        Self { truth: self.truth.map(|holds| !holds), ..self }
    }

    /// Says it in better words when this does not hold.
    pub fn otherwise(self, statement: &str) -> Self {
        if self.truth == Some(false) { Self { statement: statement.into(), ..self } } else { self }
    }

    /// `decisive` is the value with which one side settles the whole.
    fn combine(self, other: Self, decisive: bool) -> Self {
        let (mut open, settled) = match (self.truth, other.truth) {
            (Some(truth), _) if truth == decisive => return self,
            (_, Some(truth)) if truth == decisive => return other,
            (Some(_), Some(_)) => return self.merge(other, ", and "),
            (None, None) => return self.merge(other, ", or "),
            (None, Some(_)) => (self, other),
            (Some(_), None) => (other, self),
        };
        // Half of an `and` is partial evidence; a failed half of an `or` is evidence of nothing.
        if !decisive {
            open.witnesses.extend(settled.witnesses);
        }
        open
    }

    fn merge(mut self, other: Self, conjunction: &str) -> Self {
        if self.statement != other.statement {
            self.statement = [&self.statement, conjunction, &other.statement].concat();
        }
        self.witnesses.extend(other.witnesses);
        self.missing.extend(other.missing);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const YES: Option<bool> = Some(true);
    const NO: Option<bool> = Some(false);

    fn condition(truth: Option<bool>, name: &str) -> Condition {
        match truth {
            Some(holds) => Condition::known(holds, name),
            None => Condition::unknown(name, Missing::new(name, "")),
        }
    }

    #[test]
    fn an_unknown_part_matters_only_where_it_could_change_the_answer() {
        let table = [
            (YES, YES, YES, YES),
            (YES, NO, NO, YES),
            (NO, NO, NO, NO),
            (YES, None, None, YES),
            (NO, None, NO, None),
            (None, None, None, None),
        ];
        for (a, b, and, or) in table {
            for (a, b) in [(a, b), (b, a)] {
                let both = condition(a, "a").and(condition(b, "b"));
                let either = condition(a, "a").or(condition(b, "b"));
                assert_eq!((both.holds(), either.holds()), (and, or), "{a:?}, {b:?}");
                assert_eq!(both.missing.is_empty(), and.is_some());
                assert_eq!(either.missing.is_empty(), or.is_some());
                assert_eq!(both.negated().holds(), and.map(|holds| !holds));
            }
        }
    }

    #[test]
    fn the_statement_names_only_the_parts_that_decide() {
        assert_eq!(condition(YES, "a").and(condition(YES, "b")).statement, "a, and b");
        assert_eq!(condition(YES, "a").and(condition(NO, "b")).statement, "b");
        assert_eq!(condition(NO, "a").or(condition(None, "b")).statement, "whether b");
    }
}
