//! Stands in for `archive.rs` in a host that is only ever given text.

use std::io::Read;

use super::context::Member;
use super::{Batch, Context, ReadError};

impl Context {
    pub fn read_seekable(
        &self,
        member: &Member,
        content: &mut dyn Read,
        batch: &mut Batch,
    ) -> Result<(), ReadError> {
        self.read_counted(member, content, batch)
    }

    pub fn unpack(
        &self,
        member: &Member,
        content: &mut dyn Read,
        batch: &mut Batch,
    ) -> Result<(), ReadError> {
        self.read_content(member, &mut self.meter(member, content, false), batch)
    }
}
