//! JSON and YAML as one tree that remembers where each value was written, and text free of credentials.

pub mod body;
pub mod credentials;
mod embedded;
pub mod json;
pub mod limits;
mod node;
mod phrases;
mod projection;
pub mod source;
pub mod typography;
mod words;
pub mod yaml;

pub use node::{Data, Entry, Node, Str, SyntaxError};
pub use phrases::Phrases;
pub use projection::{Projection, split_path};
pub use words::next_unindented;
