//! Everything that was read about one cluster.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::sync::Arc;

use forewarn_contract::ObjectNeed;
use forewarn_document::limits::Limits;
use forewarn_report::{Location, ObjectRef, Warning};
use rayon::prelude::*;

use crate::intake::{Deferred, Intake, Lost};
use crate::inventory::Inventory;
use crate::log::Log;
use crate::needs::{KindId, Needs, Scope};
use crate::object::Object;

/// Cheap to clone, so that a server can try a change on a copy.
#[derive(Clone)]
pub struct Snapshot {
    needs: Arc<Needs>,
    limits: Limits,
    pub kinds: Arc<[Arc<Holdings>]>,
    pub rest: Arc<Rest>,
    /// Seen in place of any object of its name. It stays apart so that no list is copied for it.
    on_trial: Option<(KindId, Arc<Object>)>,
}

/// What is known of one kind.
#[derive(Clone, Default)]
pub struct Holdings {
    /// Sorted by identity.
    pub objects: Vec<Arc<Object>>,
    pub listed: Vec<Scope>,
    /// The scopes of which only these field paths were collected.
    pub trimmed: Vec<(Scope, Vec<String>)>,
    /// Why an API server did not give these scopes. It may have given a narrower one.
    pub refused: Vec<(Scope, String)>,
    /// Why some objects may be missing.
    pub gaps: Vec<(Scope, String)>,
    /// Gather files that are parsed only if a policy that runs needs them.
    pub deferred: Vec<Deferred>,
}

#[derive(Clone, Default)]
pub struct Rest {
    pub install_configs: Vec<Arc<Object>>,
    pub inventories: Vec<Arc<Inventory>>,
    pub logs: Vec<Arc<Log>>,
    pub gaps: Vec<(Lost, String)>,
    /// The `PLURAL.GROUP` of each custom resource definition in a gather.
    pub definitions: BTreeSet<String>,
    pub observed_at: Option<String>,
    pub warnings: BTreeSet<Warning>,
}

impl Snapshot {
    pub fn new(needs: Arc<Needs>, limits: Limits) -> Self {
        let kinds = needs.kinds.iter().map(|_| Arc::default()).collect();
        Self { needs, limits, kinds, rest: Arc::default(), on_trial: None }
    }

    pub fn needs(&self) -> &Arc<Needs> {
        &self.needs
    }

    /// Those that it was read with.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        self.rest.warnings.iter()
    }

    /// The objects that a need asks for. [`load`](Self::load) it first.
    pub fn objects<'a>(&'a self, need: &ObjectNeed) -> impl Iterator<Item = &'a Arc<Object>> + use<'a> {
        let (scope, id) = (Scope::of(need), self.needs().kind_of(need));
        let held = id.map_or(&[][..], |id| &self.kinds[id].objects);
        let on_trial = id.and_then(|id| self.on_trial(id));
        let (before, after) = match (on_trial, need.namespace.as_deref()) {
            (Some(object), _) => {
                let replaced = span_of(held, object.identity());
                (0..replaced.start, replaced.end..held.len())
            }
            // An object that states no namespace may lie in any.
            (None, namespace @ Some(_)) => (span_in(held, None), span_in(held, namespace)),
            (None, None) => (0..0, 0..held.len()),
        };
        let objects = held[before].iter().chain(on_trial).chain(&held[after]);
        objects.filter(move |object| scope.admits(object.namespace.as_deref(), Some(&object.name)))
    }

    /// Those of them that have this namespace and name.
    pub fn objects_called(&self, need: &ObjectNeed, identity: (Option<&str>, &str)) -> &[Arc<Object>] {
        let is_admitted = |_: &KindId| Scope::of(need).admits(identity.0, Some(identity.1));
        let Some(id) = self.needs().kind_of(need).filter(is_admitted) else { return &[] };
        match self.on_trial(id).filter(|object| object.identity() == identity) {
            Some(object) => std::slice::from_ref(object),
            None => &self.kinds[id].objects[span_of(&self.kinds[id].objects, identity)],
        }
    }

    fn on_trial(&self, id: KindId) -> Option<&Arc<Object>> {
        self.on_trial.as_ref().filter(|(kind, _)| *kind == id).map(|(_, object)| object)
    }

    fn holdings_mut(&mut self, id: KindId) -> &mut Holdings {
        Arc::make_mut(&mut Arc::make_mut(&mut self.kinds)[id])
    }

    /// The object that a report names, and says to start at `start`.
    pub fn object_at(&self, reference: &ObjectRef, start: &Location) -> Option<&Object> {
        let identity = (reference.namespace.as_deref(), &*reference.name);
        let mut named = self.kinds.iter().flat_map(|kind| &kind.objects[span_of(&kind.objects, identity)]);
        let is_there = |object: &Object| object.location() == *start;
        named.find(|object| *object.kind == *reference.kind && is_there(object)).map(|object| &**object)
    }

    /// Parses the gather files that may hold objects for these needs.
    pub fn load(&mut self, needs: impl IntoIterator<Item = impl Borrow<ObjectNeed>>) {
        if self.kinds.iter().all(|holdings| holdings.deferred.is_empty()) {
            return;
        }
        let mut files = Vec::new();
        for need in needs {
            let Some(id) = self.needs().kind_of(need.borrow()) else { continue };
            let scope = Scope::of(need.borrow());
            if self.kinds[id].deferred.iter().any(|file| file.scope.overlaps(&scope)) {
                files.extend(
                    self.holdings_mut(id).deferred.extract_if(.., |file| file.scope.overlaps(&scope)),
                );
            }
        }
        self.parse(files);
    }

    /// Parses every gather file that any selected policy may need.
    pub fn load_all(&mut self) {
        let mut files = Vec::new();
        for id in 0..self.kinds.len() {
            if !self.kinds[id].deferred.is_empty() {
                files.append(&mut self.holdings_mut(id).deferred);
            }
        }
        self.parse(files);
    }

    fn parse(&mut self, files: Vec<Deferred>) {
        if !files.is_empty() {
            // Their sizes differ a thousandfold, so no thread may be left with a long run of them.
            let intakes = files.into_par_iter().with_max_len(1).map(|file| (file.parse)());
            self.absorb(intakes.reduce(Intake::default, Intake::join));
        }
    }

    /// Puts the object in place of any of the same name.
    pub fn insert(&mut self, kind: KindId, object: Arc<Object>) {
        let objects = &mut self.holdings_mut(kind).objects;
        objects.splice(span_of(objects, object.identity()), [object]);
    }

    /// A copy to judge, as after [`insert`](Self::insert).
    pub fn trying(&self, kind: KindId, object: Arc<Object>) -> Self {
        Self { on_trial: Some((kind, object)), ..self.clone() }
    }

    pub fn remove(&mut self, kind: KindId, namespace: Option<&str>, name: &str) {
        let objects = &mut self.holdings_mut(kind).objects;
        objects.drain(span_of(objects, (namespace, name)));
    }

    /// Forgets the objects of a scope, and records whether what is inserted next is its whole
    /// list, or else why that list could not be had.
    pub fn relist(&mut self, kind: KindId, scope: &Scope, failure: Option<String>) {
        let holdings = self.holdings_mut(kind);
        holdings.objects.retain(|object| !scope.admits(object.namespace.as_deref(), Some(&object.name)));
        holdings.listed.retain(|listed| listed != scope);
        holdings.gaps.retain(|(gap, _)| gap != scope);
        match failure {
            Some(failure) => holdings.gaps.push((scope.clone(), failure)),
            None => holdings.listed.push(scope.clone()),
        }
    }

    pub fn absorb(&mut self, intake: Intake) {
        let (mut changed, mut warnings) = (BTreeSet::new(), BTreeSet::new());
        for (id, object) in intake.objects {
            self.holdings_mut(id).objects.push(object);
            changed.insert(id);
        }
        for id in changed {
            deduplicate(&mut self.holdings_mut(id).objects, &mut warnings);
        }
        for (id, scope) in intake.listed {
            self.holdings_mut(id).listed.push(scope);
        }
        for (id, scope, why) in intake.refused {
            self.holdings_mut(id).refused.push((scope, why));
        }
        for (id, scope, fields) in intake.trimmed {
            self.holdings_mut(id).trimmed.push((scope, fields));
        }
        for file in intake.deferred {
            self.holdings_mut(file.kind).deferred.push(file);
        }
        for (lost, why) in intake.gaps {
            match lost {
                Lost::Objects(id, scope) => self.holdings_mut(id).gaps.push((scope, why)),
                other => Arc::make_mut(&mut self.rest).gaps.push((other, why)),
            }
        }
        let rest = Arc::make_mut(&mut self.rest);
        rest.install_configs.extend(intake.install_configs.into_iter().map(Arc::new));
        rest.install_configs.sort_by(|a, b| place(a).cmp(&place(b)));
        rest.inventories.extend(intake.inventories.into_iter().map(Arc::new));
        rest.inventories.sort_by(|a, b| a.file().cmp(b.file()));
        rest.logs.extend(intake.logs.into_iter().map(Arc::new));
        rest.logs.sort_by(|a, b| a.order().cmp(&b.order()));
        rest.definitions.extend(intake.definitions);
        rest.observed_at = rest.observed_at.take().max(intake.observed_at);
        rest.warnings.extend(warnings.into_iter().chain(intake.warnings));
    }
}

fn span_of(objects: &[Arc<Object>], identity: (Option<&str>, &str)) -> std::ops::Range<usize> {
    objects.partition_point(|object| object.identity() < identity)
        ..objects.partition_point(|object| object.identity() <= identity)
}

fn span_in(objects: &[Arc<Object>], namespace: Option<&str>) -> std::ops::Range<usize> {
    objects.partition_point(|object| object.identity().0 < namespace)
        ..objects.partition_point(|object| object.identity().0 <= namespace)
}

fn place(object: &Object) -> (&str, forewarn_document::source::Position) {
    (&object.source.file.name, object.source.start)
}

/// Keeps one of each object: the newest, where a server numbered them. Copies that differ and
/// cannot be ordered are all kept, since dropping either could hide a finding.
fn deduplicate(objects: &mut Vec<Arc<Object>>, warnings: &mut BTreeSet<Warning>) {
    objects.par_sort_by(|a, b| {
        let rank = |object: &Object| (object.standing, std::cmp::Reverse(object.resource_version));
        a.identity().cmp(&b.identity()).then_with(|| (rank(a), place(a)).cmp(&(rank(b), place(b))))
    });
    objects.dedup_by(|other, kept| {
        if other.identity() != kept.identity() || other.name.is_empty() {
            return false;
        }
        let is_older =
            other.resource_version.zip(kept.resource_version).is_some_and(|(other, kept)| other < kept);
        if is_older && other.uid == kept.uid || other.body().to_value() == kept.body().to_value() {
            return true;
        }
        let message = format!(
            "{} differs from its copy in {}; both are judged",
            other.reference(),
            kept.source.file.name
        );
        warnings.insert(Warning {
            file: other.source.file.name.clone(),
            line: Some(other.source.start.line),
            message,
            lost: false,
        });
        false
    });
}
