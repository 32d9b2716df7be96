//! What the policies of one check share, so that each object is searched once and written once.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::iter::zip;
use std::sync::Arc;

use foldhash::HashMap;
use forewarn_cluster::object::Object;
use forewarn_contract::{Interest, ObjectNeed, Trigger};
use forewarn_document::Projection;
use forewarn_document::body::Body;
use rayon::prelude::*;

use super::bodies::{self, Written};
use super::holders::Holders;
use super::lists::{List, Lists};
use crate::policy::Policy;

pub struct Memo<'a> {
    pub holders: Holders<'a>,
    lists: Lists<'a>,
    /// For each need, by the object's place in its list.
    bodies: HashMap<&'a ObjectNeed, HashMap<usize, Body>>,
    /// The needs that a policy reads on demand are not passed yet.
    withholds: bool,
}

/// How much of a need a policy is given, by its promises.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Portion<'a> {
    All,
    Marked(&'a Interest),
    One,
    Withheld,
    Nothing,
}

impl<'a> Memo<'a> {
    pub fn new(lists: Lists<'a>, holders: Holders<'a>) -> Self {
        Self { holders, lists, bodies: HashMap::default(), withholds: false }
    }

    /// Writes ahead what these policies will be given, since a thread of rayon must not wait for another.
    pub fn provide(&mut self, policies: &[&'a Policy], withholds: bool) {
        self.withholds = withholds;
        let mut wanted = HashMap::<_, Vec<_>>::default();
        for &policy in policies {
            for (index, portion) in self.portions(policy).into_iter().enumerate() {
                let need = &policy.description.needs.objects[index];
                if is_shared(policy, index, portion) && self.lists.add(need).is_some() {
                    let portions = wanted.entry(need).or_default();
                    portions.extend((!portions.contains(&portion)).then_some(portion));
                }
            }
        }
        let write = |(need, portions): (&'a ObjectNeed, Vec<Portion<'_>>)| {
            let (list, known) = (self.lists.of(need)?, self.bodies.get(need));
            let mut places: BTreeSet<_> = portions.iter().flat_map(|it| it.places(list)).collect();
            places.retain(|at| known.is_none_or(|known| !known.contains_key(at)));
            let objects: Vec<_> = places.iter().map(|&at| list.objects[at]).collect();
            let fields = (!objects.is_empty()).then(|| Projection::of(&*need.fields))?;
            Some((need, zip(places, bodies::write(&objects, need, &fields, true))))
        };
        let written: Vec<_> = Vec::from_iter(wanted).into_par_iter().with_max_len(1).map(write).collect();
        for (need, bodies) in written.into_iter().flatten() {
            self.bodies.entry(need).or_default().extend(bodies);
        }
    }

    /// By the index of the object need.
    pub(super) fn portions<'p>(&self, policy: &'p Policy) -> Vec<Portion<'p>> {
        let idle: Vec<_> = self.idle_triggers(policy).collect();
        let portion = |index: usize| match policy.listing.interest(index) {
            _ if idle.iter().any(|it| it.objects.contains(&index)) => Portion::Nothing,
            _ if idle.iter().any(|it| it.keeps_one && it.need == index) => Portion::One,
            _ if self.withholds && policy.listing.on_demand.contains(&index) => Portion::Withheld,
            interest => interest.map_or(Portion::All, Portion::Marked),
        };
        (0..policy.description.needs.objects.len()).map(portion).collect()
    }

    /// Those objects of the portion that are kept. None if the need is not shared.
    pub(super) fn written(
        &self,
        (policy, index): (&Policy, usize),
        portion: Portion<'_>,
        is_kept: impl Fn(&Arc<Object>) -> bool,
    ) -> Option<Written<'a>> {
        let need = &policy.description.needs.objects[index];
        let list = self.lists.of(need).filter(|_| is_shared(policy, index, portion))?;
        let (whole, bodies) = (portion.places(list), self.bodies.get(need));
        let places: Cow<'_, [usize]> = match portion {
            Portion::Marked(Interest { keeps_names: true, .. }) => (0..list.objects.len()).collect(),
            Portion::Withheld => (0..list.objects.len().min(1)).collect(),
            _ => whole[..].into(),
        };
        let with_body = |&at: &usize| {
            let body = match portion {
                Portion::Withheld => Body::withheld(),
                _ if whole.binary_search(&at).is_err() => Body::empty(),
                _ => bodies?.get(&at)?.clone(),
            };
            Some((list.objects[at], body))
        };
        let kept = places.iter().filter(|&&at| portion == Portion::Withheld || is_kept(list.objects[at]));
        Some(Written { found: list.objects.len(), objects: kept.map(with_body).collect::<Option<_>>()? })
    }

    /// Those that no object sets off.
    pub fn idle_triggers<'p>(&self, policy: &'p Policy) -> impl Iterator<Item = &'p Trigger> {
        policy.listing.triggers.iter().filter(|trigger| {
            let list = policy.description.needs.objects.get(trigger.need).and_then(|it| self.lists.of(it));
            list.and_then(|list| list.marked(&trigger.marks)).is_some_and(<[_]>::is_empty)
        })
    }
}

impl Portion<'_> {
    /// Of the objects that are passed whole, in order.
    fn places(self, list: &List<'_>) -> Vec<usize> {
        let all = || 0..list.objects.len();
        let mut places = match self {
            Self::Withheld | Self::Nothing => return Vec::new(),
            Self::All => return all().collect(),
            Self::Marked(interest) => list.marked(&interest.marks).map_or_else(|| all().collect(), Vec::from),
            Self::One => Vec::new(),
        };
        if let Some(sample) = list.sample
            && let Err(at) = places.binary_search(&sample)
        {
            places.insert(at, sample);
        }
        places
    }
}

/// A need that only phrases narrow has a few objects for each policy, which are written for it alone.
fn is_shared(policy: &Policy, index: usize, portion: Portion<'_>) -> bool {
    portion != Portion::All || policy.listing.narrowing(index).is_none()
}
