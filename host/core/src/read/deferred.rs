//! Gather files whose parsing waits until the cluster's facts show that a policy needs them.

use std::io::{Cursor, Read};

use super::context::Member;
use super::layout::Role;
use super::window::Window;
use super::{Batch, Context, Opener, ReadError};
use crate::needs::{KindId, Scope};
use crate::snapshot::Lost;
use crate::source::Text;

/// A larger member of an archive is parsed as it streams by.
const LARGEST_KEPT: usize = 16 << 20;

#[derive(Clone)]
pub(crate) struct Deferred {
    pub kind: KindId,
    pub scope: Scope,
    member: Member,
    content: Stored,
}

#[derive(Clone)]
enum Stored {
    Unopened(Opener),
    Kept(Text),
}

impl Deferred {
    pub fn unopened(context: &Context, member: &Member, open: &Opener) -> Option<Self> {
        let (kind, scope) = context.deferrable(member)?;
        Some(Self { kind, scope, member: member.clone(), content: Stored::Unopened(open.clone()) })
    }

    pub fn parse(self, context: &Context) -> Batch {
        let mut batch = Batch::default();
        let result = match &self.content {
            Stored::Kept(text) => context.unpack(&self.member, &mut Cursor::new(text.bytes()), &mut batch),
            Stored::Unopened(open) => open()
                .map_err(|error| self.member.error(error))
                .and_then(|mut content| context.unpack(&self.member, &mut content, &mut batch)),
        };
        if let Err(error) = result {
            batch.lose([Lost::Objects(self.kind, self.scope)], error);
        }
        batch
    }
}

impl Context {
    fn deferrable(&self, member: &Member) -> Option<(KindId, Scope)> {
        match &member.role {
            Role::Resource(resource) if !self.needs.is_exhaustive => {
                Some((self.needs.find_plural(&resource.group, &resource.plural)?, resource.scope.clone()))
            }
            _ => None,
        }
    }

    /// For a member of an archive, which cannot be opened again.
    pub fn read_or_defer(
        &self,
        member: &Member,
        content: &mut dyn Read,
        batch: &mut Batch,
    ) -> Result<(), ReadError> {
        let Some((kind, scope)) = self.deferrable(member) else { return self.unpack(member, content, batch) };
        let mut window = Window::new(content);
        window.fill(LARGEST_KEPT).map_err(|error| member.error(error))?;
        if !window.is_at_end {
            return self.unpack(member, &mut window, batch);
        }
        batch.deferred.push(Deferred {
            kind,
            scope,
            member: member.clone(),
            content: Stored::Kept(self.keep(window.pending())),
        });
        Ok(())
    }
}
