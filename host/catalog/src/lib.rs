//! The built-in policies.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use forewarn_check::{Code, Policy};
use forewarn_contract::{Description, Interest, Listing, ObjectNeed, Trigger};
use rayon::prelude::*;

enum Body {
    Component(&'static [u8]),
    #[allow(dead_code, reason = "a build of some areas may have no signature")]
    Program(&'static str),
}

struct Entry {
    /// Its part of [`SECTIONS`].
    sections: Range<usize>,
    digest: Place,
    /// Those of its search: for `clear`, and for `unknown`.
    reasons: [Place; 2],
    /// The phrases by which users find it are those of its search.
    lists_its_search: bool,
    /// An index into the lists of object needs in [`SHARED`].
    objects: usize,
    /// An index into the promises there.
    promises: usize,
    body: Body,
}

/// A start and an end in [`PROSE`].
type Place = (usize, usize);

type Promises = (Arc<[Interest]>, Arc<[Trigger]>);

/// In order of id.
static ENTRIES: &[Entry] = include!(concat!(env!("OUT_DIR"), "/entries.rs"));

/// Each policy's custom sections. They lie together, so that starting up pages in no component.
static SECTIONS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sections.bin"));

/// Their titles, explanations, remedies, references and reasons, which are never parsed or copied.
static PROSE: &str = include_str!(concat!(env!("OUT_DIR"), "/prose.txt"));

/// What is left out of them since hundreds of signatures declare the same: object needs, lists of them, and promises.
static SHARED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/shared.bin"));

/// What each signature is stamped into.
pub static INTERPRETER: LazyLock<Arc<Code>> = LazyLock::new(|| {
    Arc::new(Code {
        component: include_bytes!(concat!(env!("OUT_DIR"), "/interpreter.wasm")).into(),
        digest: include_str!(concat!(env!("OUT_DIR"), "/interpreter.digest")).into(),
    })
});

pub fn policies() -> impl Iterator<Item = Policy> {
    shared_policies().into_iter().filter_map(Arc::into_inner)
}

pub fn shared_policies() -> Vec<Arc<Policy>> {
    let (needs, lists, promises): (Vec<ObjectNeed>, Vec<Vec<usize>>, Vec<Promises>) =
        borsh::from_slice(SHARED).expect("the build wrote them");
    let lists: Vec<_> =
        lists.par_iter().map(|list| list.iter().map(|&at| needs[at].clone()).collect()).collect();
    ENTRIES.par_iter().map(|entry| entry.policy(&lists, &promises).into()).collect()
}

impl Entry {
    fn policy(&self, lists: &[Arc<[ObjectNeed]>], promises: &[Promises]) -> Policy {
        let (description, mut listing): (Description<Place>, Listing) =
            borsh::from_slice(&SECTIONS[self.sections.clone()]).expect("the build wrote them");
        let text = |(start, end): Place| &PROSE[start..end];
        let (mut description, digest) =
            (description.map_prose(|place| text(place).into()), text(self.digest));
        if let Some(search) = &mut listing.search {
            [search.clear, search.unknown] = self.reasons.map(|place| text(place).into());
            if self.lists_its_search {
                listing.phrases = search.phrases.clone();
            }
        }
        (listing.interests, listing.triggers) = promises[self.promises].clone();
        description.needs.objects = lists[self.objects].clone();
        let (mut policy, program) = match self.body {
            Body::Component(component) => (Policy::new(description, digest, component), None),
            Body::Program(program) => {
                (Policy::on(INTERPRETER.clone(), description, digest), Some(program.into()))
            }
        };
        (policy.listing, policy.program) = (listing, program);
        policy
    }
}
