//! One search of all objects for the phrases of all policies.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use forewarn_cluster::Snapshot;
use forewarn_cluster::needs::KindId;
use forewarn_cluster::object::Object;
use forewarn_contract::ObjectNeed;
use forewarn_document::{Data, Node, Phrases};
use rayon::prelude::*;

use super::lists::{List, Lists};
use crate::policy::Policy;

/// It is made for a snapshot that no longer changes.
pub struct Holders<'a> {
    snapshot: &'a Snapshot,
    /// For each phrase that stands anywhere, the objects that hold it.
    by_phrase: HashMap<&'a str, Vec<(KindId, &'a Arc<Object>)>>,
}

impl<'a> Holders<'a> {
    /// It answers only for these policies, and for the objects that they may read.
    pub fn find(policies: &[&'a Policy], lists: &Lists<'a>, snapshot: &'a Snapshot) -> Self {
        let (mut phrases, mut kinds) = (HashSet::default(), vec![Searched::default(); snapshot.kinds.len()]);
        // Hundreds of signatures search the same needs.
        let mut alike = HashMap::<_, (&Policy, Vec<&str>)>::default();
        for policy in policies {
            let Some(search) = policy.listing.search.as_ref().filter(|it| !it.phrases.is_empty()) else {
                continue;
            };
            let shared = (policy.description.needs.objects.as_ptr(), policy.listing.interests.as_ptr());
            let group = alike.entry((shared, &search.objects, &search.narrowed));
            group.or_insert((policy, Vec::new())).1.extend(search.phrases.iter().map(String::as_str));
        }
        for ((_, objects, narrowed), (policy, own)) in alike {
            let mut has_objects = false;
            for &index in objects.iter().chain(narrowed) {
                let need = policy.description.needs.objects.get(index);
                let Some(kind) = need.and_then(|need| snapshot.needs().kind_of(need)) else { continue };
                if !snapshot.kinds[kind].objects.is_empty() {
                    let sieve = snapshot.needs().kinds[kind].sieve_in_use();
                    kinds[kind].add(lists.of_interest(policy, index), || {
                        sieve.is_some_and(|sieve| own.iter().all(|it| sieve.rules_out_phrase(it)))
                    });
                    has_objects = true;
                }
            }
            phrases.extend(own.into_iter().filter(|_| has_objects));
        }
        let phrases = Vec::from_iter(phrases);
        let searcher = Phrases::new(&phrases);
        let search = |text: &mut Vec<u8>, (kind, object): (KindId, &'a Arc<Object>)| {
            let mut found = Vec::new();
            text.clear();
            join_strings(object.body(), text);
            searcher.each(text, |index, _| found.push(index));
            found.sort_unstable();
            found.dedup();
            found.into_iter().map(move |phrase| (phrase, kind, object))
        };
        let objects = kinds.iter().enumerate().flat_map(|(kind, searched)| {
            searched.objects(&snapshot.kinds[kind].objects).into_iter().map(move |object| (kind, object))
        });
        let objects = objects.collect::<Vec<_>>().into_par_iter();
        let mut by_phrase = HashMap::<_, Vec<_>>::default();
        for (phrase, kind, object) in objects.map_init(Vec::new, search).flatten_iter().collect::<Vec<_>>() {
            by_phrase.entry(phrases[phrase]).or_default().push((kind, object));
        }
        Self { snapshot, by_phrase }
    }

    /// Whether one of these phrases stands anywhere.
    pub fn have_any(&self, phrases: &[String]) -> bool {
        phrases.iter().any(|phrase| self.by_phrase.contains_key(&**phrase))
    }

    /// The objects of the need's kind in which one of these phrases stands, in no order.
    pub fn of(&self, need: &ObjectNeed, phrases: &[String]) -> impl Iterator<Item = &'a Arc<Object>> {
        let holders = phrases.iter().filter_map(|phrase| self.by_phrase.get(&**phrase)).flatten();
        let wanted = self.snapshot.needs().kind_of(need);
        holders.filter(move |(kind, _)| Some(*kind) == wanted).map(|(_, object)| *object)
    }
}

/// Which objects of one kind are searched.
#[derive(Clone, Default)]
struct Searched<'a, 'l> {
    /// Otherwise only those at these places.
    is_whole: bool,
    places: Vec<(&'l List<'a>, &'l [usize])>,
    includes_sifted: bool,
}

impl<'a, 'l> Searched<'a, 'l> {
    fn add(&mut self, places: Option<(&'l List<'a>, &'l [usize])>, is_ruled_out: impl FnOnce() -> bool) {
        match places {
            None => self.is_whole = true,
            Some((_, new)) if self.places.iter().any(|(_, known)| std::ptr::eq(*known, new)) => {}
            Some(places) => self.places.push(places),
        }
        self.includes_sifted = self.includes_sifted || !is_ruled_out();
    }

    fn objects(&self, all: &'a [Arc<Object>]) -> Vec<&'a Arc<Object>> {
        let marked = self.places.iter().flat_map(|(list, places)| places.iter().map(|&at| list.objects[at]));
        let mut seen = HashSet::default();
        let mut objects: Vec<_> = match self.is_whole {
            true => all.iter().collect(),
            false => marked.filter(|object| seen.insert(Arc::as_ptr(object))).collect(),
        };
        objects.retain(|object| self.includes_sifted || !object.is_sifted);
        objects
    }
}

/// One search of them all is faster than one of each. No phrase holds the byte that parts them.
fn join_strings(node: &Node, joined: &mut Vec<u8>) {
    match &node.data {
        Data::String(text) => {
            joined.extend_from_slice(text.as_bytes());
            joined.push(0xFF);
        }
        Data::List(items) => items.iter().for_each(|item| join_strings(item, joined)),
        Data::Map(entries) => entries.iter().for_each(|(_, value)| join_strings(value, joined)),
        _ => {}
    }
}
