//! The objects of each need, and which of them have the marks that policies ask about.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use forewarn_cluster::Snapshot;
use forewarn_cluster::object::Object;
use forewarn_contract::{Marks, ObjectNeed};
use forewarn_document::{Projection, body};
use rayon::prelude::*;

use super::bodies::MANY_OBJECTS;
use super::filter::Filter;
use crate::policy::Policy;

/// It is made for a snapshot that no longer changes.
pub struct Lists<'a> {
    snapshot: &'a Snapshot,
    by_kind: HashMap<&'a str, Vec<List<'a>>>,
}

pub(super) struct List<'a> {
    pub need: &'a ObjectNeed,
    /// Sorted by identity.
    pub objects: Vec<&'a Arc<Object>>,
    /// The place of the object that is passed whole in any case.
    pub sample: Option<usize>,
    /// They are passed in separate calls, so no policy is given this list.
    has_differing_copies: bool,
    /// The places of the objects that have these marks.
    marked: Vec<(&'a Marks, Vec<usize>)>,
}

impl<'a> Lists<'a> {
    /// Those of whose objects these policies promise something.
    pub fn marked_for(policies: &[&'a Policy], snapshot: &'a Snapshot) -> Self {
        let mut lists = Self { snapshot, by_kind: HashMap::default() };
        // Hundreds of signatures share their needs and promises.
        let mut seen = HashSet::default();
        for policy in policies {
            let (needs, listing) = (&policy.description.needs.objects, &policy.listing);
            if !seen.insert((needs.as_ptr(), listing.interests.as_ptr(), listing.triggers.as_ptr())) {
                continue;
            }
            let interests = listing.interests.iter().map(|it| (it.need, &it.marks));
            for (index, marks) in interests.chain(listing.triggers.iter().map(|it| (it.need, &it.marks))) {
                let Some(list) = needs.get(index).and_then(|need| lists.add(need)) else { continue };
                if list.marked(marks).is_none() {
                    list.marked.push((marks, Vec::new()));
                }
            }
        }
        let all: Vec<_> = lists.by_kind.values_mut().flatten().filter(|it| !it.objects.is_empty()).collect();
        all.into_par_iter().with_max_len(1).for_each(|list| list.mark(snapshot));
        lists
    }

    /// None if it cannot be shared.
    pub(super) fn add(&mut self, need: &'a ObjectNeed) -> Option<&mut List<'a>> {
        need.name.is_none().then_some(())?;
        let lists = self.by_kind.entry(&need.kind).or_default();
        let index = lists.iter().position(|list| list.need == need).unwrap_or_else(|| {
            let objects: Vec<_> = self.snapshot.objects(need).collect();
            let has_differing_copies = objects.windows(2).any(|it| it[0].identity() == it[1].identity());
            let sample = (0..objects.len()).min_by_key(|&at| objects[at].standing);
            lists.push(List { need, objects, sample, has_differing_copies, marked: Vec::new() });
            lists.len() - 1
        });
        Some(&mut lists[index]).filter(|list| !list.has_differing_copies)
    }

    pub(super) fn of(&self, need: &ObjectNeed) -> Option<&List<'a>> {
        self.by_kind.get(&*need.kind)?.iter().find(|list| list.need == need && !list.has_differing_copies)
    }

    /// The places of the only objects that the policy reads of its need at this index. None if it may read all.
    pub(super) fn of_interest(&self, policy: &Policy, index: usize) -> Option<(&List<'a>, &[usize])> {
        let marks = &policy.listing.interest(index)?.marks;
        let list = self.of(policy.description.needs.objects.get(index)?)?;
        Some((list, list.marked(marks)?))
    }

    /// Whether the policy may read this object of its need at this index.
    pub fn is_of_interest(&self, policy: &Policy, index: usize, object: &Object) -> bool {
        self.of_interest(policy, index).is_none_or(|(list, places)| {
            places.binary_search_by_key(&object.identity(), |&at| list.objects[at].identity()).is_ok()
        })
    }
}

impl List<'_> {
    pub fn marked(&self, marks: &Marks) -> Option<&[usize]> {
        self.marked.iter().find(|(known, _)| *known == marks).map(|(_, places)| &places[..])
    }

    fn mark(&mut self, snapshot: &Snapshot) {
        let (fields, needs) = (Projection::of(&*self.need.fields), snapshot.needs());
        let filters: Vec<_> = self.marked.iter().map(|(marks, _)| Filter::new(marks)).collect();
        let sieve = needs.kind_of(self.need).and_then(|id| needs.kinds[id].sieve_in_use());
        let passes_over_sifted =
            sieve.is_some_and(|sieve| self.marked.iter().all(|(marks, _)| sieve.rules_out(marks)));
        let test = |(chunk, objects): (usize, &[&Arc<Object>])| {
            let (mut sketch, mut found) = (Vec::new(), Vec::new());
            for (at, object) in (chunk * MANY_OBJECTS..).zip(objects) {
                if !(object.is_sifted && passes_over_sifted) {
                    body::sketch(object.body(), &fields, &mut sketch);
                    let admitting = filters.iter().enumerate().filter(|(_, filter)| filter.admits(&sketch));
                    found.extend(admitting.map(|(index, _)| (index, at)));
                }
            }
            found
        };
        let found: Vec<_> = self.objects.par_chunks(MANY_OBJECTS).enumerate().map(test).collect();
        found.into_iter().flatten().for_each(|(index, at)| self.marked[index].1.push(at));
    }
}
