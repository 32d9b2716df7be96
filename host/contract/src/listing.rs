//! The catalog section, which `wit/world.wit` specifies.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Prose;
use crate::input::Phase;

/// Where a policy stands in a catalog. The default is that of a policy without the section.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "borsh", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
#[serde(rename_all = "camelCase", default)]
pub struct Listing {
    pub role: Role,
    /// Such as `etcd` or `install`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Parts of the messages by which the issue is known, beyond the phrases of its log needs.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub phrases: Arc<[String]>,
    /// Names of the alerts that announce it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alerts: Vec<String>,
    /// For each minor that has one, the first release without the issue.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fixed_in: Vec<String>,
    /// Ids of more general policies of the same role. Where both speak of one object, this explains them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refines: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<Search>,
    /// A policy's promise that it is `not-applicable`, for this reason, unless an update is in question.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without_update: Option<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub interests: Arc<[Interest]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub triggers: Arc<[Trigger]>,
    /// The object needs that a host may withhold until the policy answers [`WITHHELD`](crate::WITHHELD).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub on_demand: Vec<usize>,
}

/// An object has these marks if its body holds one of `texts`, and not all of `unless`. An empty list asks nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "borsh", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
#[serde(default)]
pub struct Marks {
    pub texts: Vec<String>,
    pub unless: Vec<String>,
}

/// A policy's promise that it reads no object of a need without these marks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "borsh", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
#[serde(rename_all = "camelCase", default)]
pub struct Interest {
    /// An index into the object needs.
    pub need: usize,
    pub marks: Marks,
    /// A host may pass all but one of the others with an empty body. Otherwise it may leave them out.
    pub keeps_names: bool,
}

/// A policy's promise that it reads some of its needs only if an object of another has these marks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "borsh", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
#[serde(rename_all = "camelCase", default)]
pub struct Trigger {
    /// An index into the object needs.
    pub need: usize,
    pub marks: Marks,
    /// The object needs that a host may otherwise pass without objects.
    pub objects: Vec<usize>,
    /// The log needs that it may pass without hits.
    pub logs: Vec<usize>,
    /// It may also pass just one object of `need` itself.
    pub keeps_one: bool,
}

/// From the shallowest to the deepest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "borsh", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// An object is unhealthy.
    Symptom,
    /// The error is of a known kind, whichever component met it.
    Class,
    /// A known issue with its own remedy.
    #[default]
    Cause,
}

/// A policy's promise that it finds nothing unless a log need has a hit, or a searched object holds
/// one of the phrases. A host may then answer in its place: `clear` if any of those needs has data,
/// and `unknown` if none has. Without phrases, it finds nothing unless there is a searched object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "borsh", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
#[serde(rename_all = "camelCase", default)]
pub struct Search {
    /// Indices into the object needs. The other needs only give context.
    pub objects: Vec<usize>,
    /// Needs whose objects do not matter unless they hold a phrase. One that is not among `objects` clears nothing.
    pub narrowed: Vec<usize>,
    pub phrases: Arc<[String]>,
    /// Without data, the answer is `not-applicable` for a cluster in another phase than these, if any.
    pub phases: Vec<Phase>,
    /// What is missing then is the first log need, and not the first searched object need.
    pub logs_first: bool,
    /// The reason of that `clear`. Without one, the policy is called.
    pub clear: Prose,
    /// The reason of that `unknown`.
    pub unknown: Prose,
}

impl Listing {
    /// The phrases of which an object of this need must hold one to matter.
    pub fn narrowing(&self, need: usize) -> Option<&[String]> {
        let search = self.search.as_ref().filter(|search| search.narrowed.contains(&need))?;
        Some(&search.phrases[..]).filter(|phrases| !phrases.is_empty())
    }

    pub fn interest(&self, need: usize) -> Option<&Interest> {
        self.interests.iter().find(|interest| interest.need == need)
    }
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Symptom, Self::Class, Self::Cause];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Symptom => "symptom",
            Self::Class => "class",
            Self::Cause => "cause",
        }
    }
}
