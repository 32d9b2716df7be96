//! Joins a policy's description and check to the world's exports.

use crate::bindings;
use crate::{Input, Outcome, Policy};

/// Exports a [`Policy`] constant and its check function as a component's world. A third argument is
/// the JSON of the catalog section that `wit/world.wit` specifies, such as `r#"{"role": "symptom"}"#`.
#[macro_export]
macro_rules! export_policy {
    ($policy:expr, $check:expr, $listing:expr) => {
        $crate::export_policy!($policy, $check);

        const _: () = {
            const FOREWARN_CATALOG_SECTION: &str = $listing;

            #[cfg(target_arch = "wasm32")]
            #[unsafe(link_section = "forewarn:catalog@1")]
            static SECTION: [u8; FOREWARN_CATALOG_SECTION.len()] =
                *FOREWARN_CATALOG_SECTION.as_bytes().first_chunk().unwrap();
        };
    };
    ($policy:expr, $check:expr) => {
        const _: () = {
            struct Exports;

            impl $crate::bindings::Guest for Exports {
                fn describe() -> $crate::bindings::Description {
                    $crate::export::describe(&$policy)
                }

                fn evaluate(input: $crate::bindings::Input) -> $crate::bindings::Outcome {
                    $crate::export::evaluate(&$policy, $check, input)
                }
            }

    $crate::bindings::export!(Exports with_types_in $crate::bindings);

            #[cfg(target_arch = "wasm32")]
            #[unsafe(link_section = "forewarn:description@1")]
            static DESCRIPTION: [u8; $crate::section::length(&$policy)] = $crate::section::bytes(&$policy);
        };
    };
}

pub fn describe(policy: &Policy) -> bindings::Description {
    policy.describe()
}

pub fn evaluate(
    policy: &'static Policy,
    check: impl FnOnce(&Input) -> Outcome,
    input: bindings::Input,
) -> bindings::Outcome {
    std::panic::set_hook(Box::new(|panic| leave_message(&panic.to_string())));
    let input = Input::new(policy, input);
    let outcome = check(&input).finish(&input);
    // The instance is thrown away after the call, so freeing the input would only cost fuel.
    std::mem::forget(input);
    outcome
}

/// A policy has no imports to print through, so the host looks in its memory after the trap.
fn leave_message(message: &str) {
    // Assembled here so that the marker does not also stand in the module's data.
    let fence = [std::hint::black_box(0xFF)];
    let parts: [&[u8]; 5] = [&fence, b"forewarn:panic", &fence, message.as_bytes(), &[0]];
    std::hint::black_box(parts.concat().leak());
}
