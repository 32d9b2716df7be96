//! Everything that a forewarn policy needs.
//!
//! A policy is a [`Policy`] constant that describes the issue and its needs, a function from
//! [`Input`] to [`Outcome`], and one line of [`export_policy!`]:
//!
//! ```
//! use forewarn_sdk::prelude::*;
//!
//! const POOLS: Need = kinds::MACHINE_CONFIG_POOL.fields(&["spec.paused"]);
//!
//! const POLICY: Policy = Policy {
//!     id: "pool-paused",
//!     title: "A machine config pool is paused",
//!     explanation: "Its nodes take no configuration changes.",
//!     remedy: "Set `spec.paused` to false.",
//!     objects: &[POOLS],
//!     ..Policy::DEFAULT
//! };
//!
//! fn check(input: &Input) -> Outcome {
//!     let pools = input.objects(&POOLS);
//!     let findings = pools
//!         .iter()
//!         .map(|pool| pool.get("spec.paused"))
//!         .filter(Field::is_true)
//!         .map(|paused| Finding::affected(&paused, "the pool is paused"));
//!     Outcome::from_findings(findings, "no pool is paused").requires(pools)
//! }
//!
//! export_policy!(POLICY, check);
//! ```

#![warn(missing_docs)]

#[cfg(any(test, all(feature = "arena", target_arch = "wasm32", not(target_feature = "atomics"))))]
mod arena;
pub mod azure;
#[doc(hidden)]
pub mod bindings;
mod blocker;
mod cluster;
#[doc(hidden)]
pub mod export;
mod fault;
mod field;
mod finding;
mod fix;
mod input;
mod inventory;
pub mod kinds;
mod logs;
pub mod machines;
mod needs;
mod outcome;
mod policy;
mod quote;
pub mod risk;
#[doc(hidden)]
pub mod section;
mod selector;
mod status;
mod version;

pub use bindings::forewarn::policy::description::Severity;
pub use bindings::forewarn::policy::input::{Coverage, Missing, Phase, UpdateState};
pub use bindings::forewarn::policy::outcome::{Fact, Verdict};
pub use blocker::MinorUpdate;
pub use cluster::{Cluster, Update};
pub use fault::{Exposure, Fault};
pub use field::{Field, Object};
pub use finding::{Finding, Located};
pub use fix::Fix;
pub use input::{Input, InstallConfig, Objects};
pub use inventory::{Host, Inventory, Variable};
pub use logs::{Hit, Logs};
pub use needs::{LogNeed, Need};
pub use outcome::Outcome;
pub use policy::{Edge, Policy, Updates};
pub use quote::Quote;
pub use selector::Selector;
pub use serde_json;
pub use status::Timed;
pub use version::{Change, Version};

/// One import for a policy.
pub mod prelude {
    pub use crate::{
        Change, Cluster, Coverage, Edge, Exposure, Fact, Fault, Field, Finding, Fix, Hit, Host, Input,
        InstallConfig, Inventory, Located, LogNeed, Logs, Missing, Need, Object, Objects, Outcome, Phase,
        Policy, Severity, Update, UpdateState, Updates, Variable, Verdict, Version, azure, export_policy,
        kinds, machines, provider_fields,
    };
}
