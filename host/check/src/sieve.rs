//! What the policies seek in the objects of one kind.

use std::collections::BTreeSet;

use foldhash::HashSet;
use forewarn_cluster::needs::{Kind, Scope, Telling};
use forewarn_cluster::sieve::Sieve;

use crate::policy::Policy;
use crate::selection::Policies;

/// None for a kind that most policies read whole, since each object would then be parsed twice.
pub(crate) fn of(policies: &Policies, kind: &Kind) -> Option<Sieve> {
    let uses: Vec<_> = uses(policies, kind).map(|(policy, index)| (&policy.listing, index)).collect();
    let interests = uses.iter().filter_map(|(listing, need)| listing.interest(*need)).map(|it| &it.marks);
    (2 * interests.clone().count() > uses.len()).then_some(())?;
    let triggers =
        uses.iter().flat_map(|(listing, need)| listing.triggers.iter().filter(|it| it.need == *need));
    let searches = uses.iter().filter_map(|(listing, need)| {
        listing
            .search
            .as_ref()
            .filter(|search| search.objects.contains(need) || search.narrowed.contains(need))
    });
    Some(Sieve::new(
        searches.flat_map(|search| search.phrases.iter()),
        interests.chain(triggers.map(|it| &it.marks)),
    ))
}

/// Only for events. The host itself reads or counts the objects of other kinds, whatever the policies do.
pub(crate) fn telling(policies: &Policies, kind: &Kind) -> Option<Vec<Telling>> {
    (&*kind.kind == "Event").then_some(())?;
    let (mut seen, mut telling) = (HashSet::default(), BTreeSet::new());
    for (policy, index) in uses(policies, kind) {
        let need = &policy.description.needs.objects[index];
        let interest = policy.listing.interest(index).filter(|it| !it.keeps_names);
        let texts = interest.map_or(&[][..], |it| &it.marks.texts);
        if seen.insert((&need.namespace, &need.name, texts)) {
            let words = texts.iter().map(|text| longest_word(text).map(String::from));
            telling.extend(words.chain(texts.is_empty().then_some(None)).map(|it| (Scope::of(need), it)));
        }
    }
    Some(telling.into_iter().collect())
}

/// Each policy with the index of a need of this kind.
fn uses<'a>(policies: &'a Policies, kind: &Kind) -> impl Iterator<Item = (&'a Policy, usize)> {
    policies.iter().flat_map(|policy| {
        let needs = policy.description.needs.objects.iter().enumerate();
        needs.filter(|(_, need)| kind.is_of(need)).map(|(index, _)| (&**policy, index))
    })
}

/// Of those that YAML writes as JSON does.
fn longest_word(mark: &str) -> Option<&str> {
    let words = mark.split(|it: char| !it.is_ascii_alphabetic()).filter(|_| !mark.contains('\\'));
    let is_literal = |word: &str| ["true", "false", "null"].iter().any(|it| it.contains(word));
    words.filter(|word| !is_literal(word)).max_by_key(|word| word.len())
}
