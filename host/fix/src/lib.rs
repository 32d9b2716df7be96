//! Turns a report's fixes into `oc` commands and edits to the user's files.
//!
//! A [`Plan`] only describes. Nothing here talks to a cluster, and only [`disk::write`] changes a file.

mod command;
mod diff;
pub mod disk;
mod document;
mod draft;
mod encoding;
mod ini;
mod plan;
mod print;
mod splice;
mod value;

pub use diff::FileChange;
pub use document::edit as edit_text;
pub use plan::{Action, Plan, Step, Workspace};

/// Why a fix is left to the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

impl Refusal {
    fn new(reason: &str) -> Self {
        Self(reason.into())
    }
}
