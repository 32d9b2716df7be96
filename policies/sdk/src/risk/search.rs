//! Conditions on objects, which know that an absent object may only have been left out.

use super::condition::{Condition, Witness};
use crate::{Field, Input, Need, Object};

/// A cluster can have thousands of matching objects; the rest are counted.
const MOST_WITNESSES: usize = 10;
const MOST_NAMES: usize = 3;

impl Condition {
    /// Holds when `find` returns a field for some object of `need`, and fails only when they were
    /// all seen. `claim` continues a sentence about one object, as in "sets a time zone".
    pub fn any(input: &Input, need: &Need, claim: &str, find: impl Fn(&Object) -> Option<Field<'_>>) -> Self {
        let objects = input.objects(need);
        let found: Vec<_> = objects.iter().filter_map(find).collect();
        match found.first() {
            Some(first) => Self::found(first.object(), claim, &found),
            None if objects.is_complete() => Self::known(false, format!("no {} {claim}", noun(need))),
            None => Self::unknown(&format!("any {} {claim}", noun(need)), objects.missing()),
        }
    }

    /// Like [`Self::any`], for a test of the one field at `path`.
    pub fn any_field(
        input: &Input,
        need: &Need,
        claim: &str,
        path: &'static str,
        test: impl Fn(&Field<'_>) -> bool,
    ) -> Self {
        Self::any(input, need, claim, |object| Some(object.get(path)).filter(&test))
    }

    /// Holds when some object of `need` exists.
    pub fn exists(input: &Input, need: &Need) -> Self {
        Self::any_field(input, need, "exists", "metadata.name", |_| true)
    }

    /// Tests a field of an object that every cluster has, so that its absence decides nothing.
    /// `yes` and `no` are whole statements.
    pub fn setting(
        input: &Input,
        need: &Need,
        [yes, no]: [&str; 2],
        path: &'static str,
        test: impl Fn(&Field<'_>) -> bool,
    ) -> Self {
        let Some(object) = input.object(need) else {
            return Self::unknown(yes, input.objects(need).missing());
        };
        let field = object.get(path);
        let holds = test(&field);
        Self::shown(holds, &field, if holds { yes } else { no })
    }

    fn found(first: &Object, claim: &str, found: &[Field<'_>]) -> Self {
        let others: Vec<_> =
            found.iter().take(MOST_NAMES).skip(1).map(|field| qualified_name(field.object())).collect();
        let others = match found.len() {
            1 => String::new(),
            ..=MOST_NAMES => format!(" (also {})", others.join(" and ")),
            count => format!(" (also {} and {} more)", others.join(", "), count - MOST_NAMES),
        };
        let place = match first.namespace() {
            "" => String::new(),
            namespace => format!(" in {namespace}"),
        };
        let witnesses = found.iter().take(MOST_WITNESSES).map(|field| Witness::new(field, claim)).collect();
        Self { witnesses, ..Self::known(true, format!("{first}{place} {claim}{others}")) }
    }
}

fn noun(need: &Need) -> String {
    match need.name {
        Some(name) => format!("{} named {name}", need.kind),
        None => need.kind.into(),
    }
}

fn qualified_name(object: &Object) -> String {
    match object.namespace() {
        "" => object.name().into(),
        namespace => format!("{namespace}/{}", object.name()),
    }
}
