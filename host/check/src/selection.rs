//! Choosing policies by id or alias.

use std::sync::Arc;

pub use forewarn_signature::suggestion;

use crate::policy::Policy;

/// Policies in order of id, each id once.
#[derive(Clone, Default)]
pub struct Policies {
    policies: Arc<[Arc<Policy>]>,
    left_out: usize,
    were_named: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum SelectionError {
    #[error("two policies have the id `{id}`: {first} and {second}")]
    Duplicate { id: String, first: String, second: String },
    #[error("no policy is called `{name}`{hint}")]
    Unknown { name: String, hint: String },
    #[error("`{name}` stands for several policies: {ids}")]
    Ambiguous { name: String, ids: String },
    #[error("no policy is selected")]
    Empty,
}

impl Policies {
    /// The very same bytes given twice are one policy.
    pub fn new(policies: impl IntoIterator<Item = Arc<Policy>>) -> Result<Self, SelectionError> {
        let mut policies: Vec<_> = policies.into_iter().collect();
        policies.sort_by(|a, b| (a.id(), &a.file).cmp(&(b.id(), &b.file)));
        policies.dedup_by(|a, b| a.digest == b.digest);
        let origin = |policy: &Policy| policy.file.clone().unwrap_or("the built-in one".into());
        match policies.windows(2).find(|pair| pair[0].id() == pair[1].id()) {
            Some([first, second]) => Err(SelectionError::Duplicate {
                id: first.id().into(),
                first: origin(first),
                second: origin(second),
            }),
            _ => Ok(Self { policies: policies.into(), ..Self::default() }),
        }
    }

    /// Every policy that `name` stands for. An id hides any alias of the same spelling.
    pub fn matching(&self, name: &str) -> Result<Vec<&Arc<Policy>>, SelectionError> {
        let by_id = self.binary_search_by_key(&name, |policy| policy.id()).ok().map(|index| &self[index]);
        let found: Vec<_> = by_id.map_or_else(
            || self.iter().filter(|policy| policy.is_called(name)).collect(),
            |policy| vec![policy],
        );
        if found.is_empty() {
            // A number that is nearly right names another bug.
            let digits = |text: &str| text.matches(|c: char| c.is_ascii_digit()).collect::<String>();
            let names = self.iter().flat_map(|policy| policy.names());
            let hint = suggestion(name, names.filter(|known| digits(known) == digits(name)));
            return Err(SelectionError::Unknown {
                name: name.into(),
                hint: hint.unwrap_or("; `forewarn list` shows them all".into()),
            });
        }
        Ok(found)
    }

    pub fn find(&self, name: &str) -> Result<&Arc<Policy>, SelectionError> {
        match self.matching(name)?[..] {
            [policy] => Ok(policy),
            ref several => {
                let ids = several.iter().map(|policy| policy.id()).collect::<Vec<_>>().join(", ");
                Err(SelectionError::Ambiguous { name: name.into(), ids })
            }
        }
    }

    /// Those named in `only`, or all if it is empty, less those named in `skip`.
    pub fn select(&self, only: &[String], skip: &[String]) -> Result<Self, SelectionError> {
        let ids = |names: &[String]| -> Result<Vec<&str>, SelectionError> {
            let found: Vec<_> = names.iter().map(|name| self.matching(name)).collect::<Result<_, _>>()?;
            Ok(found.into_iter().flatten().map(|policy| policy.id()).collect())
        };
        let (only, skip) = (ids(only)?, ids(skip)?);
        let selected = self.iter().filter(|policy| {
            (only.is_empty() || only.contains(&policy.id())) && !skip.contains(&policy.id())
        });
        let policies: Arc<[_]> = selected.cloned().collect();
        if policies.is_empty() {
            return Err(SelectionError::Empty);
        }
        let left_out = self.left_out + self.len() - policies.len();
        Ok(Self { policies, left_out, were_named: self.were_named || !only.is_empty() })
    }

    /// How many [`select`](Self::select) dropped.
    pub fn left_out(&self) -> usize {
        self.left_out
    }

    /// Whether each was asked for by name.
    pub fn were_named(&self) -> bool {
        self.were_named
    }
}

impl std::ops::Deref for Policies {
    type Target = [Arc<Policy>];

    fn deref(&self) -> &[Arc<Policy>] {
        &self.policies
    }
}
