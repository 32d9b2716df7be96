//! Which places an allow list admits.

use forewarn_sdk::prelude::*;

pub struct AllowList<'a>(pub Vec<&'a str>);

impl<'a> AllowList<'a> {
    pub fn new(list: &Field<'a>) -> Self {
        Self(list.items().map(|entry| entry.text()).collect())
    }

    pub fn has_all_of(&self, place: &str) -> bool {
        self.0.iter().any(|entry| covers(entry, place))
    }

    /// An entry for only some repositories or images of `place` counts too.
    pub fn has_some_of(&self, place: &str) -> bool {
        self.has_all_of(place) || self.0.iter().any(|entry| covers(place, repository(entry)))
    }
}

/// Whether `scope`, which is a registry, a repository or `*.DOMAIN`, includes `place`.
pub fn covers(scope: &str, place: &str) -> bool {
    match scope.strip_prefix('*') {
        Some(domain) => place.split('/').next().is_some_and(|host| host.ends_with(domain)),
        None => place.strip_prefix(scope).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
    }
}

/// An image's name without its digest and tag.
pub fn repository(image: &str) -> &str {
    let name = image.split_once('@').map_or(image, |(name, _)| name);
    match name.rsplit_once(':') {
        Some((repository, tag)) if repository.contains('/') && !tag.contains('/') => repository,
        _ => name,
    }
}
