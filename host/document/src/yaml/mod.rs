//! YAML as Kubernetes reads it: version 1.1 scalars, merge keys and repeated keys.

pub mod library;
pub mod printed;

use self::printed::IsSpare;
use crate::limits::Limits;
use crate::{Node, Projection, SyntaxError};

pub use library::{Loaded, NO_BREAK_SPACE};

/// Every document of a text, as JSON values.
pub fn parse_documents(text: &str) -> Result<Vec<serde_json::Value>, SyntaxError> {
    Ok(parse(text, &Limits::default())?.iter().map(Node::to_value).collect())
}

/// Every document of a text.
pub fn parse(text: &str, limits: &Limits) -> Result<Vec<Node>, SyntaxError> {
    Ok(load(text, &Projection::ALL, None, limits)?.documents)
}

/// What is spare or not wanted may be left out, and a mistake within it may go unseen.
pub fn load(
    text: &str,
    wanted: &Projection,
    is_spare: Option<IsSpare<'_>>,
    limits: &Limits,
) -> Result<Loaded, SyntaxError> {
    match printed::documents_without(text, wanted, is_spare, limits) {
        Some(documents) => Ok(Loaded { documents, has_anchors: false }),
        None => library::load(text, limits),
    }
}

/// The output of two commands, appended without `---`, parses as one mapping with repeated keys.
pub fn holds_several(document: &Node) -> bool {
    document.entries().iter().filter(|(key, _)| &**key == "apiVersion").count() > 1
}
