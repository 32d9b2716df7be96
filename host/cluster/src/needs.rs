//! What the selected policies need, taken together. It decides what is read and kept.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use forewarn_contract::{Description, OWN_GROUP, ObjectNeed};
use forewarn_document::{Projection, split_path};

use crate::fact_sources;
use crate::log::{LogNeeds, POD_READINESS};
use crate::sieve::Sieve;

/// An index into [`Needs::kinds`].
pub type KindId = usize;

type MakeSieve = Box<dyn Fn(&Kind) -> Option<Sieve> + Send + Sync>;
type MakeTelling = Box<dyn Fn(&Kind) -> Option<Vec<Telling>> + Send + Sync>;

/// A word that stands in the text of each object that some need reads of a scope. None if it may read any.
pub type Telling = (Scope, Option<String>);

pub struct Needs {
    pub kinds: Vec<Kind>,
    by_name: HashMap<Arc<str>, Vec<KindId>>,
    pub logs: LogNeeds,
    pub install_config: Arc<Projection>,
    /// A pasted text that holds one of these is judged, though it does not read as an error.
    pub phrases: Vec<Arc<[String]>>,
    /// Called on first use, since only a long list is worth it.
    pub make_sieve: MakeSieve,
    /// None where only the names that are needed tell.
    pub make_telling: MakeTelling,
    /// Read and keep everything of the needed kinds, to check that skipping changes no answer.
    pub is_exhaustive: bool,
}

pub struct Kind {
    pub api_version: Arc<str>,
    pub kind: Arc<str>,
    pub plural: String,
    pub namespaced: bool,
    /// Which objects are needed. None of these scopes lies within another.
    pub scopes: Vec<Scope>,
    /// Every field that is asked for.
    pub fields: Arc<Projection>,
    sieve: OnceLock<Option<Sieve>>,
    is_sieve_begun: AtomicBool,
    telling: OnceLock<Vec<Telling>>,
}

/// Some objects of one kind. `None` means any.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Scope {
    pub namespace: Option<String>,
    pub name: Option<String>,
}

impl Scope {
    pub fn of(need: &ObjectNeed) -> Self {
        Self { namespace: need.namespace.clone(), name: need.name.clone() }
    }

    pub fn contains(&self, other: &Self) -> bool {
        (self.namespace.is_none() || self.namespace == other.namespace)
            && (self.name.is_none() || self.name == other.name)
    }

    /// Whether it may hold an object of this namespace and name, either of which may be unknown.
    pub fn admits(&self, namespace: Option<&str>, name: Option<&str>) -> bool {
        let agree =
            |own: &Option<String>, other: Option<&str>| own.as_deref().zip(other).is_none_or(|(a, b)| a == b);
        agree(&self.namespace, namespace) && agree(&self.name, name)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.admits(other.namespace.as_deref(), other.name.as_deref())
    }
}

/// The API group of an `apiVersion`; empty for the core group.
pub fn group_of(api_version: &str) -> &str {
    // The literal `""` has no real address, and comparing with it is slow where `memcmp` uses masked loads.
    &api_version[..api_version.bytes().position(|byte| byte == b'/').unwrap_or(0)]
}

impl Kind {
    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    pub fn is_of(&self, need: &ObjectNeed) -> bool {
        *self.kind == need.kind && self.group() == group_of(&need.api_version)
    }

    /// None if no object of this kind has been sifted.
    pub fn sieve_in_use(&self) -> Option<&Sieve> {
        self.sieve.get()?.as_ref()
    }
}

impl Needs {
    /// The needs of these policies, and those from which the host derives the cluster's facts.
    pub fn of<'a>(policies: impl IntoIterator<Item = &'a Description>) -> Self {
        let mut needs = Self {
            kinds: Vec::new(),
            by_name: HashMap::default(),
            logs: LogNeeds::default(),
            install_config: Arc::new(Projection::of(fact_sources::INSTALL_CONFIG_FIELDS)),
            phrases: Vec::new(),
            make_sieve: Box::new(|_| None),
            make_telling: Box::new(|_| None),
            is_exhaustive: false,
        };
        let (policies, mut logs) = (Vec::from_iter(policies), LogNeeds::default());
        rayon::join(
            || needs.add_objects(&policies),
            || policies.iter().flat_map(|policy| &policy.needs.logs).for_each(|need| logs.add(need)),
        );
        if logs.wants_tails() {
            needs.add(&POD_READINESS);
        }
        Self { logs, ..needs }
    }

    fn add_objects<'a>(&mut self, policies: &[&'a Description]) {
        fact_sources::needs().chain([&fact_sources::SOURCES.install]).for_each(|need| self.add(need));
        // Hundreds of signatures share their needs.
        let (mut lists, mut seen) = (HashSet::default(), HashSet::default());
        for policy in policies {
            let identity = |need: &'a ObjectNeed| {
                (&need.api_version, &need.kind, &need.namespace, &need.name, need.fields.as_ptr())
            };
            if lists.insert(policy.needs.objects.as_ptr()) {
                let new = policy.needs.objects.iter().filter(|need| seen.insert(identity(need)));
                new.for_each(|need| self.add(need));
            }
            for field in &policy.needs.install_config {
                Arc::make_mut(&mut self.install_config).add(&split_path(field));
            }
        }
    }

    /// Turns off every shortcut that rests on declared needs.
    pub fn exhaustive(mut self) -> Self {
        self.is_exhaustive = true;
        self.install_config = Arc::new(Projection::ALL);
        for kind in &mut self.kinds {
            kind.scopes = vec![Scope::default()];
            kind.fields = Arc::new(Projection::ALL);
        }
        self
    }

    fn add(&mut self, need: &ObjectNeed) {
        let id = self.kind_of(need).unwrap_or_else(|| {
            self.by_name.entry(need.kind.as_str().into()).or_default().push(self.kinds.len());
            self.kinds.push(Kind {
                api_version: need.api_version.as_str().into(),
                kind: need.kind.as_str().into(),
                plural: need.plural.clone(),
                namespaced: need.namespaced,
                scopes: Vec::new(),
                fields: Arc::new(Projection::of(["metadata.name"])),
                sieve: OnceLock::new(),
                is_sieve_begun: false.into(),
                telling: OnceLock::new(),
            });
            self.kinds.len() - 1
        });
        let kind = &mut self.kinds[id];
        let scope = Scope::of(need);
        if !kind.scopes.iter().any(|known| known.contains(&scope)) {
            kind.scopes.retain(|known| !scope.contains(known));
            kind.scopes.push(scope);
        }
        for field in &*need.fields {
            let (fields, path) = (Arc::make_mut(&mut kind.fields), split_path(field));
            fields.add(&path);
            // Only its name tells whether a variable's value is a credential.
            if let [parent @ .., "*", "value"] = &path[..] {
                fields.add(&[parent, &["*", "name"]].concat());
            }
        }
    }

    /// None also while another thread makes it.
    pub fn sieve(&self, kind: KindId) -> Option<&Sieve> {
        let kind = &self.kinds[kind];
        if kind.sieve.get().is_none() && !self.is_exhaustive && !kind.is_sieve_begun.swap(true, Relaxed) {
            kind.sieve.get_or_init(|| (self.make_sieve)(kind));
        }
        kind.sieve_in_use()
    }

    /// An object of this scope is read only if its text holds one of these. None if any may be.
    pub fn telling_words(&self, kind: KindId, scope: &Scope) -> Option<Vec<&str>> {
        let kind = &self.kinds[kind];
        let by_name = || kind.scopes.iter().map(|scope| (scope.clone(), scope.name.clone())).collect();
        let telling = kind.telling.get_or_init(|| (self.make_telling)(kind).unwrap_or_else(by_name));
        telling.iter().filter(|(known, _)| known.overlaps(scope)).map(|(_, word)| word.as_deref()).collect()
    }

    pub fn kind_of(&self, need: &ObjectNeed) -> Option<KindId> {
        self.find_kind(group_of(&need.api_version), &need.kind)
    }

    pub fn find_kind(&self, group: &str, kind: &str) -> Option<KindId> {
        self.by_name.get(kind)?.iter().copied().find(|&id| self.kinds[id].group() == group)
    }

    /// A kind that readers make of what is no API object.
    pub fn find_own(&self, kind: &str) -> Option<KindId> {
        self.find_kind(OWN_GROUP, kind)
    }

    pub fn find_plural(&self, group: &str, plural: &str) -> Option<KindId> {
        self.kinds.iter().position(|known| known.plural == plural && known.group() == group)
    }
}
