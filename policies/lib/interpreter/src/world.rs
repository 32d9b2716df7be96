//! A signature's input, with the indexes that keep a search linear.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::sync::LazyLock;

use forewarn_contract::{self as contract, ANY, LogSource};
use forewarn_rule::Program;
use forewarn_rule::kinds::{Kind, READINGS, SUCCEEDED, UNREADY, WARNING};
use forewarn_sdk::prelude::*;

use crate::clock::Clock;
use crate::needle::Needle;

type Groups<'a, K, V> = BTreeMap<K, Vec<&'a V>>;
type Index<'a, K, V> = OnceCell<Groups<'a, K, V>>;
/// By the kind and the name of what they are about.
type Events<'a> = Groups<'a, (&'a str, &'a str), Object>;

pub struct World<'a> {
    pub program: &'static Program,
    pub input: &'a Input,
    policy: &'static Policy,
    /// By [`Kind`]. Empty for a kind that the signature does not need.
    kinds: Vec<&'a [Object]>,
    /// It has read a kind that the host withheld, so nothing that it concludes holds.
    pub has_missed_objects: Cell<bool>,
    clock: OnceCell<Clock>,
    clock_of_nodes: OnceCell<Clock>,
    /// By namespace.
    events: RefCell<BTreeMap<&'a str, Events<'a>>>,
    pods_by_node: Index<'a, &'a str, Object>,
    last_lines: Index<'a, (&'a str, &'a str), Hit>,
}

impl<'a> World<'a> {
    pub fn new(program: &'static Program, policy: &'static Policy, input: &'a Input) -> Self {
        let mut kinds = vec![&[][..]; READINGS.len()];
        for (judged, need) in program.judged.iter().zip(policy.objects) {
            judged.iter().for_each(|&kind| kinds[kind] = input.objects(need));
        }
        let (clock, clock_of_nodes, events, pods_by_node, last_lines) = Default::default();
        Self {
            program,
            input,
            policy,
            kinds,
            has_missed_objects: false.into(),
            clock,
            clock_of_nodes,
            events,
            pods_by_node,
            last_lines,
        }
    }

    pub fn need(&self, index: usize) -> &'a Objects {
        self.input.objects(&self.policy.objects[index])
    }

    pub fn objects(
        &self,
        kind: &str,
        scope: [&Option<String>; 2],
        api_version: &Option<String>,
    ) -> &'a Objects {
        self.input.objects(self.declared(kind, scope, api_version))
    }

    /// The signature's own need of a kind with this name and scope.
    pub fn declared(
        &self,
        kind: &str,
        scope: [&Option<String>; 2],
        api_version: &Option<String>,
    ) -> &'static Need {
        let is_it = |need: &contract::ObjectNeed| {
            need.kind == kind
                && [&need.namespace, &need.name] == scope
                && api_version.as_ref().is_none_or(|version| *version == need.api_version)
        };
        let index = self.program.description.needs.objects.iter().position(is_it);
        let mut own = self.program.judged.iter().zip(self.policy.objects).filter(|(it, _)| it.is_none());
        index.and_then(|index| own.nth(index)).expect("the compiler declared it").1
    }

    /// The logs whose need passes the test.
    pub fn logs(&self, is_wanted: impl Fn(&contract::LogNeed) -> bool) -> Vec<&'a Logs> {
        let needs = self.program.description.needs.logs.iter().zip(self.policy.logs);
        needs.filter(|(need, _)| is_wanted(need)).map(|(_, need)| self.input.logs(need)).collect()
    }

    pub fn all(&self, kind: Kind) -> &'a [Object] {
        match self.kinds[kind as usize] {
            [only] if only.json().is_empty() => {
                self.has_missed_objects.set(true);
                &[]
            }
            objects => objects,
        }
    }

    /// Hosts sort objects by namespace and name.
    pub fn within(&self, kind: Kind, namespace: &str) -> &'a [Object] {
        self.starting_with(kind, namespace, "")
    }

    pub fn starting_with(&self, kind: Kind, namespace: &str, prefix: &str) -> &'a [Object] {
        let namespace = if kind.reading().namespaced { namespace } else { "" };
        let all = self.all(kind);
        let rest =
            &all[all.partition_point(|object| (object.namespace(), object.name()) < (namespace, prefix))..];
        &rest[..rest
            .partition_point(|object| object.namespace() == namespace && object.name().starts_with(prefix))]
    }

    pub fn find(&self, kind: Kind, namespace: &str, name: &str) -> Option<&'a Object> {
        self.starting_with(kind, namespace, name).first().filter(|object| object.name() == name)
    }

    /// A journal names its host with or without the domain.
    pub fn node_of_host(&self, host: &str) -> Option<&'a Object> {
        let short = host.split('.').next().filter(|short| !short.is_empty())?;
        let nodes = self.starting_with(Kind::Node, "", short);
        nodes.iter().find(|node| node.name().split('.').next() == Some(short))
    }

    pub fn clock(&self) -> &Clock {
        let version = self.all(Kind::ClusterVersion).first();
        self.clock.get_or_init(|| Clock::new(&self.input.cluster, version))
    }

    pub fn clock_for(&self, object: &Object) -> &Clock {
        let of_nodes = || self.clock().for_nodes(&self.input.cluster, self.all(Kind::Node));
        if object.kind() == "Node" { self.clock_of_nodes.get_or_init(of_nodes) } else { self.clock() }
    }

    /// The Warning events of an object, oldest first. A Deployment has those of its ReplicaSets.
    pub fn events(&self, object: &'a Object) -> Vec<&'a Object> {
        let namespace = object.namespace();
        let of_namespace = || {
            // An event lies in its object's namespace, if it states one. That of a node lies in any.
            let near = match namespace {
                "" => [self.all(Kind::Event), &[]],
                _ => ["", namespace].map(|namespace| self.within(Kind::Event, namespace)),
            };
            grouped(near.into_iter().flatten().filter(|event| is_warning(event)).filter_map(|event| {
                let (kind, of, name) = concerned(event);
                (of == namespace).then_some(((kind, name), event))
            }))
        };
        let mut index = self.events.borrow_mut();
        let index = index.entry(namespace).or_insert_with(of_namespace);
        let mut events = index.get(&(object.kind(), object.name())).cloned().unwrap_or_default();
        events.sort_by_cached_key(|event| last_seen(event));
        events
    }

    pub fn warnings(&self) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.all(Kind::Event).iter().filter(|event| is_warning(event))
    }

    /// Those that may be unhealthy.
    pub fn pods_on(&self, node: &'a str) -> &[&'a Object] {
        let index = self.pods_by_node.get_or_init(|| {
            let pods = self.all(Kind::Pod).iter().filter(|pod| may_be_unready(pod));
            grouped(pods.map(|pod| (pod.get("spec.nodeName").text(), pod)))
        });
        index.get(node).map_or(&[], Vec::as_slice)
    }

    /// What was passed of the ends of a pod's logs.
    pub fn last_lines(&self, pod: &'a Object) -> &[&'a Hit] {
        self.last_lines_by_pod().get(&(pod.namespace(), pod.name())).map_or(&[], Vec::as_slice)
    }

    /// By namespace and name.
    pub fn last_lines_by_pod(&self) -> &Groups<'a, (&'a str, &'a str), Hit> {
        self.last_lines.get_or_init(|| {
            let hits = self.logs(is_of_troubled_pods).into_iter().flat_map(|logs| logs.iter());
            // Each look has a need of its own, and a line may match several.
            let lines: BTreeMap<_, _> = hits.map(|hit| ((hit.log, hit.line), hit)).collect();
            grouped(lines.into_values().filter_map(|hit| Some((pod_of(hit)?, hit))))
        })
    }
}

fn grouped<K: Ord, V>(entries: impl Iterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    entries.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

pub fn is_of_troubled_pods(need: &contract::LogNeed) -> bool {
    matches!(&need.source, LogSource::Container(log) if log.namespace == ANY)
}

/// Tells most healthy pods without parsing them.
pub fn may_be_unready(pod: &Object) -> bool {
    static SIGNS: LazyLock<[Needle; UNREADY.len()]> = LazyLock::new(|| UNREADY.map(Needle::new));
    !has_succeeded(pod) && SIGNS.iter().any(|sign| sign.is_in(pod.json()))
}

pub fn has_succeeded(pod: &Object) -> bool {
    static SIGN: LazyLock<Needle> = LazyLock::new(|| Needle::new(SUCCEEDED));
    SIGN.is_in(pod.json())
}

/// It does not parse the event.
pub fn is_warning(event: &Object) -> bool {
    static SIGN: LazyLock<Needle> = LazyLock::new(|| Needle::new(WARNING));
    event.json().trim_end_matches('}').ends_with(WARNING) || SIGN.is_in(event.json())
}

/// Namespace and name, for a hit of a need with a wildcard.
pub fn pod_of(hit: &Hit) -> Option<(&str, &str)> {
    let mut parts = hit.pod.as_deref()?.split('/');
    Some((parts.next()?, parts.next()?))
}

/// The host in a journal's `Mon DD HH:MM:SS HOST unit[pid]:`.
pub fn host_of(hit: &Hit) -> Option<&str> {
    let mut words = hit.text.split_whitespace().skip(2);
    words.next().filter(|time| time.matches(':').count() == 2).and(words.next())
}

/// The kind, namespace and name of what an event is about. Most events are of no concern, so it is not parsed.
pub fn concerned(event: &Object) -> (&str, &str, &str) {
    const OPENING: &str = r#""involvedObject":{""#;
    static START: LazyLock<Needle> = LazyLock::new(|| Needle::new(OPENING));
    let rest = START.find(event.json()).map_or("", |at| &event.json()[at + OPENING.len()..]);
    let parsed = || ["kind", "namespace", "name"].map(|key| event.get("involvedObject").get(key).text());
    let [kind, namespace, name] = kind_and_names(rest).unwrap_or_else(parsed);
    let namespace = if namespace.is_empty() { event.namespace() } else { namespace };
    match (kind, name) {
        ("Node", name) => ("Node", "", name),
        ("ReplicaSet", name) => {
            ("Deployment", namespace, name.rsplit_once('-').map_or(name, |(name, _)| name))
        }
        (kind, name) => (kind, namespace, name),
    }
}

/// From a mapping of plain strings, which starts within its first key.
fn kind_and_names(mut rest: &str) -> Option<[&str; 3]> {
    let mut parts = [""; 3];
    loop {
        let (key, tail) = rest.split_at(closing_quote(rest)?);
        let tail = matches!(tail.as_bytes(), [_, b':', b'"', ..]).then(|| &tail[3..])?;
        let (value, tail) = tail.split_at(closing_quote(tail)?);
        match key.as_bytes() {
            b"kind" => parts[0] = value,
            b"namespace" => parts[1] = value,
            b"name" => parts[2] = value,
            _ => {}
        }
        match tail.as_bytes() {
            [_, b',', b'"', ..] => rest = &tail[3..],
            [_, b'}', ..] => return Some(parts),
            _ => return None,
        }
    }
}

/// It looks at eight bytes at a time.
fn closing_quote(text: &str) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let (mut rest, mut at) = (text.as_bytes(), 0);
    while let Some((word, tail)) = rest.split_first_chunk() {
        let word = u64::from_le_bytes(*word) ^ (ONES * b'"' as u64);
        match word.wrapping_sub(ONES) & !word & (ONES << 7) {
            0 => (rest, at) = (tail, at + 8),
            quotes => return Some(at + quotes.trailing_zeros() as usize / 8),
        }
    }
    Some(at + rest.iter().position(|byte| *byte == b'"')?)
}

pub fn last_seen(event: &Object) -> Option<i64> {
    ["lastTimestamp", "series.lastObservedTime", "eventTime"]
        .iter()
        .filter_map(|path| event.get(path).seconds())
        .max()
}

pub fn times_seen(event: &Object) -> i64 {
    event.get("count").integer().max(event.get("series.count").integer()).unwrap_or(1)
}
