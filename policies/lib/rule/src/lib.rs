//! The signature language, as its compiler and its interpreter share it. `docs/signatures.md` explains it.

mod age;
pub mod kinds;
mod look;
pub mod template;
mod update;
mod when;

use forewarn_contract::{Description, Role, Search};
use serde::{Deserialize, Serialize};

pub use age::Age;
pub use look::{About, Fix, Guard, Look, Raise, Source, Test};
pub use update::{Edge, Exposure, Update};
pub use when::{Also, Stage, When};

/// The name under which the interpreter exports the address of the room for its [`Program`].
pub const SLOT: &str = "FOREWARN_SIGNATURE";

/// In bytes, with the NUL that ends the program.
pub const SLOT_SIZE: usize = 128 << 10;

/// A class takes a log line only from this many at the log's end.
pub const CLOSING_LINES: u32 = 12;

/// A compiled signature, as JSON.
#[derive(Serialize, Deserialize)]
pub struct Program {
    /// Without the object needs that are `judged`, which would take longer to parse than most calls take.
    pub description: Description,
    /// For each object need, an index into [`kinds::READINGS`], or none for the description's next one.
    pub judged: Vec<Option<usize>>,
    pub role: Role,
    /// With its placeholders.
    pub remedy: String,
    pub when: When,
    pub looks: Vec<Look>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub update: Option<Update>,
    /// What is searched, and the reasons to give when nothing is found.
    pub search: Search,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
