use serde_json::Value;

use crate::Located;
use crate::bindings::outcome as wit;

/// Edits that, made together, remove a finding. Hosts turn them into `oc` commands and diffs.
pub struct Fix(pub(crate) wit::Fix);

impl Fix {
    /// A fix that can be applied without further thought.
    pub fn safe(summary: impl Into<String>) -> Self {
        Self::new(wit::Safety::Safe, summary.into(), None)
    }

    /// A fix whose `consequence` the user must weigh first.
    pub fn needs_review(summary: impl Into<String>, consequence: impl Into<String>) -> Self {
        Self::new(wit::Safety::NeedsReview, summary.into(), Some(consequence.into()))
    }

    fn new(safety: wit::Safety, summary: String, consequence: Option<String>) -> Self {
        Self(wit::Fix { summary, safety, consequence, edits: Vec::new() })
    }

    /// Says what else happens when a safe fix is applied.
    pub fn consequence(mut self, consequence: impl Into<String>) -> Self {
        self.0.consequence = Some(consequence.into());
        self
    }

    /// Sets a field or an inventory variable.
    pub fn set(self, target: &dyn Located, value: impl Into<Value>) -> Self {
        self.edit(target, wit::Change::Set(value.into().to_string()))
    }

    /// Removes a field or an inventory variable.
    pub fn remove(self, target: &dyn Located) -> Self {
        self.edit(target, wit::Change::Remove)
    }

    /// Asks the user for the value, as `--set ID.SETTING=VALUE`. Never guess what only they know.
    pub fn ask(self, target: &dyn Located, setting: impl Into<String>, prompt: impl Into<String>) -> Self {
        let question = wit::Question { setting: setting.into(), prompt: prompt.into() };
        self.edit(target, wit::Change::Ask(question))
    }

    fn edit(mut self, target: &dyn Located, change: wit::Change) -> Self {
        let wit::Place::Field(field) = target.place() else {
            panic!("a fix can edit only a field or an inventory variable")
        };
        self.0.edits.push(wit::Edit { field, change });
        self
    }
}
