//! Speaks the OPA Wasm ABI on behalf of one policy. `forewarn-opa-export` merges this module with
//! the policy's, and supplies the functions that [`link`] imports.
#![cfg(target_arch = "wasm32")]

mod abi;
mod canonical;
mod check;
mod engine;
mod inventory;
mod link;
mod parameters;
mod review;
