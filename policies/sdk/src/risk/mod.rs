//! Conditions for update risks: issues that belong to certain updates and strike certain clusters.
//!
//! The host matches a policy's [`Updates::Edges`](crate::Updates) and calls it only for one of those
//! updates, so the check has one question left: is this cluster exposed? It states that as a
//! [`Condition`]. Each shared condition names the needs that the policy must list in `objects`.
//!
//! ```
//! use forewarn_sdk::prelude::*;
//! use forewarn_sdk::risk;
//!
//! fn check(input: &Input) -> Outcome {
//!     risk::aro(input).and(risk::installed_by(input, (4, 12))).judge(input, &["4.13.48"])
//! }
//! ```

mod cluster;
mod condition;
mod judge;
mod network;
mod nodes;
mod operators;
#[cfg(test)]
mod redaction_tests;
mod search;

pub use cluster::*;
pub use condition::Condition;
pub use network::*;
pub use nodes::*;
pub use operators::*;
