//! The last lines of a container's log, which wait until it is known whether its pod is ready.

use forewarn_cluster::log::LogOrigin;
use forewarn_document::source::Text;
use forewarn_report::ReadError;

use crate::member::{Lister, Member, Opener};

pub(crate) struct Tail {
    pub member: Member,
    pub origin: LogOrigin,
    pub content: Content,
}

pub(crate) enum Content {
    /// It stands for all the logs in its folder.
    Unlisted(Lister),
    Unopened(Opener),
    Kept {
        first_line: u32,
        text: Text,
        failure: Option<ReadError>,
    },
}
