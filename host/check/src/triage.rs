//! Orders findings by what explains what. It knows no issue: only roles, and what evidence points at.
//!
//! - On one object, a cause explains a class, and a class a symptom. Of two policies of one role, the one
//!   that `refines` the other explains it, and of two symptoms the graver. What is tagged `wrapper` is
//!   explained by a class that is not tagged `knock-on`.
//! - A cause or a class also explains the shallower findings on other objects whose fields it cites.
//! - A symptom that cites another object is an effect of the findings there. So is a class on its object
//!   that is tagged `knock-on`, or that is found on the other object too.
//! - Of the findings on one pasted event, the deepest explains the others.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use forewarn_cluster::object::is_platform_namespace;
use forewarn_contract::{Listing, Role, Severity};
use forewarn_report::{Diagnosis, Effect, Finding, ObjectRef, PolicyResult, Verdict};

/// The tag of a class whose errors are mostly what another's failure looks like from outside.
const KNOCK_ON: &str = "knock-on";
/// The tag of a cause or a class that tells which step failed, and quotes why.
const WRAPPER: &str = "wrapper";

type Identity<'a> = (&'a str, Option<&'a str>, &'a str);

struct Node<'a> {
    result: &'a PolicyResult,
    listing: &'a Listing,
    finding: &'a Finding,
}

/// Findings are in a fixed order, deepest role and gravest first, so that every run breaks a ring at the same place.
struct Graph<'a> {
    nodes: Vec<Node<'a>>,
    on_object: BTreeMap<Identity<'a>, Vec<usize>>,
    /// Causes and classes, by the other objects that they cite.
    citing: BTreeMap<Identity<'a>, Vec<usize>>,
    /// The first finding on an object of this kind that quotes these words.
    quoting: BTreeMap<(&'a str, &'a str), usize>,
    parents: Vec<Option<usize>>,
}

pub fn diagnose<'a>(results: impl Iterator<Item = (&'a PolicyResult, &'a Listing)>) -> Vec<Diagnosis> {
    let mut graph = Graph::of(results);
    for step in [Graph::by_depth, Graph::by_graver_symptom, Graph::by_trail, Graph::by_words] {
        for index in 0..graph.nodes.len() {
            if graph.parents[index].is_none() {
                graph.parents[index] =
                    step(&graph, index).into_iter().find(|&parent| graph.root(parent) != index);
            }
        }
    }
    graph.diagnoses()
}

/// A MachineError repeats the InstallError of its name.
fn identity(object: &ObjectRef) -> Identity<'_> {
    let kind = if object.kind == "MachineError" { "InstallError" } else { &object.kind };
    (kind, object.namespace.as_deref(), &object.name)
}

impl<'a> Node<'a> {
    fn object(&self) -> Option<Identity<'a>> {
        self.finding.object.as_ref().map(identity)
    }

    fn cited(&self) -> impl Iterator<Item = Identity<'a>> + use<'a> {
        let own = self.object();
        self.finding
            .evidence
            .iter()
            .filter_map(|evidence| evidence.object.as_ref().map(identity))
            .filter(move |object| Some(*object) != own)
    }

    fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let quoted = self.finding.evidence.iter().filter_map(|evidence| evidence.words.as_deref());
        quoted.filter(|words| words.contains(' '))
    }

    fn is_knock_on(&self) -> bool {
        self.listing.tags.iter().any(|tag| tag == KNOCK_ON)
    }

    fn wraps(&self, other: &Self) -> bool {
        let is_telling = other.listing.role == Role::Class && !other.is_knock_on();
        let is_general = self.listing.refines.contains(&other.result.id);
        is_telling
            && !is_general
            && self.object() == other.object()
            && self.listing.tags.iter().any(|tag| tag == WRAPPER)
    }

    fn is_of_platform(&self) -> bool {
        let namespace = self.object().and_then(|(_, namespace, _)| namespace);
        namespace.is_none_or(is_platform_namespace)
    }
}

impl<'a> Graph<'a> {
    fn of(results: impl Iterator<Item = (&'a PolicyResult, &'a Listing)>) -> Self {
        let mut nodes = Vec::new();
        for (result, listing) in results {
            let raised =
                result.findings.iter().filter(|it| it.verdict == Verdict::Affected && it.waiver.is_none());
            nodes.extend(raised.map(|finding| Node { result, listing, finding }));
        }
        nodes.sort_by_key(|node| (Reverse((node.listing.role, node.result.severity)), &node.result.id));
        let (mut on_object, mut citing) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        let mut quoting = BTreeMap::new();
        for (index, node) in nodes.iter().enumerate() {
            if let Some((kind @ ("Event" | "Message"), ..)) = node.object() {
                node.words().for_each(|words| _ = quoting.entry((kind, words)).or_insert(index));
            }
            node.object().into_iter().for_each(|object| on_object.entry(object).or_default().push(index));
            node.cited()
                .filter(|_| node.listing.role != Role::Symptom)
                .for_each(|object| citing.entry(object).or_default().push(index));
        }
        Self { parents: vec![None; nodes.len()], nodes, on_object, citing, quoting }
    }

    fn root(&self, index: usize) -> usize {
        std::iter::successors(Some(index), |&index| self.parents[index]).last().unwrap_or(index)
    }

    fn on(&self, object: Option<Identity<'a>>) -> &[usize] {
        object.and_then(|object| self.on_object.get(&object)).map_or(&[], Vec::as_slice)
    }

    /// The deeper findings on its object, the nearest in depth first; then those that cite its object.
    fn by_depth(&self, index: usize) -> Vec<usize> {
        let node = &self.nodes[index];
        let is_deeper = |other: &usize| {
            let (peer, other) = (&self.nodes[*other], self.nodes[*other].listing);
            other.role > node.listing.role && !peer.wraps(node)
                || node.wraps(peer)
                || other.role == node.listing.role && other.refines.contains(&node.result.id)
        };
        let mut own: Vec<_> = self.on(node.object()).iter().copied().filter(is_deeper).collect();
        own.sort_by_key(|&other| (self.nodes[other].listing.role, self.nodes[other].is_knock_on()));
        let citing = node.object().and_then(|object| self.citing.get(&object)).into_iter().flatten().copied();
        own.extend(citing.filter(is_deeper).take(1));
        own
    }

    fn by_graver_symptom(&self, index: usize) -> Vec<usize> {
        let node = &self.nodes[index];
        let is_graver = |other: &usize| {
            let peer = &self.nodes[*other];
            match node.listing.role {
                Role::Symptom => *other < index && peer.listing.role == Role::Symptom,
                Role::Class => {
                    node.is_knock_on()
                        && peer.listing.role == Role::Class
                        && (!peer.is_knock_on() || *other < index)
                }
                Role::Cause => false,
            }
        };
        self.on(node.object()).iter().copied().filter(is_graver).collect()
    }

    /// The findings on the objects that the symptoms of its object lead to.
    fn by_trail(&self, index: usize) -> Vec<usize> {
        let node = &self.nodes[index];
        let symptoms = self
            .on(node.object())
            .iter()
            .map(|&it| &self.nodes[it])
            .filter(|it| it.listing.role == Role::Symptom);
        let leads = symptoms
            .chain(Some(node).filter(|node| node.object().is_none() && node.listing.role == Role::Symptom))
            .flat_map(Node::cited);
        let follows = |there: &&[usize]| match node.listing.role {
            Role::Symptom => true,
            Role::Class => {
                node.is_knock_on() || there.iter().any(|&other| self.nodes[other].result.id == node.result.id)
            }
            Role::Cause => there.iter().any(|&other| self.nodes[other].result.id == node.result.id),
        };
        let shallowest = |there: &[usize]| {
            there.iter().copied().min_by_key(|&other| (self.nodes[other].listing.role, other))
        };
        let mut found: Vec<_> =
            leads.map(|object| self.on(Some(object))).filter(follows).filter_map(shallowest).collect();
        found.sort_by_cached_key(|&other| self.root(other));
        found
    }

    /// A pasted event is also read as a message, so its words have findings on two objects.
    fn by_words(&self, index: usize) -> Vec<usize> {
        let node = &self.nodes[index];
        let twin = match node.object() {
            Some(("Event", ..)) => "Message",
            Some(("Message", ..)) => "Event",
            _ => return Vec::new(),
        };
        let first = node.words().filter_map(|words| self.quoting.get(&(twin, words)));
        first.copied().filter(|&other| other < index).collect()
    }

    fn diagnoses(&self) -> Vec<Diagnosis> {
        let mut children = vec![Vec::new(); self.nodes.len()];
        for (index, parent) in self.parents.iter().enumerate() {
            parent.iter().for_each(|&parent| children[parent].push(index));
        }
        let roots = (0..self.nodes.len()).filter(|&index| self.parents[index].is_none());
        let mut ranked: Vec<_> = roots.map(|root| self.diagnosis(root, &children)).collect();
        ranked.sort_by_key(|(rank, _)| Reverse(*rank));
        ranked.into_iter().map(|(_, diagnosis)| diagnosis).collect()
    }

    /// With its importance: the platform's before users', then by the gravest thing that it breaks, by whether
    /// it explains anything, and by how much.
    fn diagnosis(&self, root: usize, children: &[Vec<usize>]) -> (impl Ord + Copy + use<>, Diagnosis) {
        let (mut tree, mut stack) = (Vec::new(), vec![(root, 0)]);
        while let Some((index, depth)) = stack.pop() {
            tree.push((&self.nodes[index], depth));
            stack.extend(children[index].iter().rev().map(|&child| (child, depth + 1)));
        }
        let Node { result, finding, listing } = self.nodes[root];
        let explained = listing.role != Role::Symptom;
        let gravest = tree.iter().map(|(node, _)| node.result.severity).max().unwrap_or(result.severity);
        let objects = tree.iter().map(|(node, _)| node.object()).collect::<BTreeSet<_>>().len();
        let is_of_platform = gravest > Severity::Low && tree.iter().any(|(node, _)| node.is_of_platform());
        let insight = match (listing.role, tree.len() > 1) {
            (Role::Symptom, _) => u8::from(objects > 1),
            (Role::Class, false) => 0,
            (Role::Class, true) if self.nodes[root].is_knock_on() => 1,
            (Role::Cause, false) => 2,
            (_, true) => 3,
        };
        let rank = (
            gravest > Severity::Low,
            is_of_platform,
            gravest.min(Severity::High),
            insight,
            objects,
            explained,
            gravest,
        );
        let effect = |&(node, depth): &(&Node<'_>, usize)| Effect {
            policy: node.result.id.clone(),
            role: node.listing.role,
            object: node.finding.object.clone(),
            key: node.finding.key.clone(),
            message: node.finding.message.clone(),
            depth,
        };
        let diagnosis = Diagnosis {
            policy: result.id.clone(),
            role: listing.role,
            title: result.title.to_string(),
            message: finding.message.clone(),
            object: finding.object.clone(),
            key: finding.key.clone(),
            location: finding.location.clone(),
            explained,
            effects: tree[1..].iter().map(effect).collect(),
        };
        (rank, diagnosis)
    }
}
