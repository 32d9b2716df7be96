//! The generated side of the policy world.

#![allow(missing_docs, clippy::too_many_arguments)]

wit_bindgen::generate!({
    path: "../../wit",
    world: "policy",
    pub_export_macro: true,
    default_bindings_module: "forewarn_sdk::bindings",
});

pub(crate) use forewarn::policy::{description, input, outcome};
