//! From the bytes of a cluster's files to a report, the same in every host.
//!
//! [`read::Reader`] makes a [`Snapshot`] of what the selected policies [need](needs::Needs). A
//! [`Checker`] gives each policy its input through an [`Engine`], and gathers the outcomes into
//! a [`Report`]. This crate opens no file or socket and knows no WebAssembly engine.

pub mod admission;
pub mod body;
pub mod case;
pub mod check;
pub mod component;
pub mod config;
pub mod coverage;
pub mod credentials;
pub mod cut;
pub mod document;
mod evidence;
pub mod facts;
pub mod input;
pub mod inventory;
pub mod limits;
pub mod manifest;
pub mod needs;
pub mod object;
pub mod policy;
pub mod read;
pub mod report;
pub mod selection;
pub mod settings;
pub mod simple_schema;
pub mod snapshot;
pub mod source;
pub mod updates;
pub mod version;
pub mod waivers;

pub use check::{Checker, Engine};
pub use document::yaml;
pub use forewarn_contract as contract;
pub use policy::Policy;
pub use report::{Report, Verdict};
pub use snapshot::Snapshot;
