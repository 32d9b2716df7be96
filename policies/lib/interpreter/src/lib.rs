//! A policy that does what its stamped [`Program`] says.

mod clock;
mod compare;
mod health;
mod judge;
mod matcher;
#[cfg(target_arch = "wasm32")]
mod memcmp;
mod needle;
mod policy;
mod sighting;
mod sources;
mod symptom;
mod trail;
mod update;
mod when;
mod words;
mod world;

use std::ffi::CStr;

use forewarn_rule::{Program, SLOT_SIZE};
use forewarn_sdk::{bindings, export, serde_json};

/// Stamping fills it through a data segment. It is mutable only so that the compiler assumes nothing of it.
#[unsafe(no_mangle)]
static mut FOREWARN_SIGNATURE: [u8; SLOT_SIZE] = [0; SLOT_SIZE];

/// A host that shares one blank interpreter among many signatures passes the program as the settings.
fn program(settings: &str) -> &'static Program {
    // SAFETY: nothing writes to the slot once the module runs, and stamping leaves a NUL in it.
    let stamped = unsafe { CStr::from_ptr((&raw const FOREWARN_SIGNATURE).cast()) };
    let json = stamped.to_str().ok().filter(|json| !json.is_empty()).unwrap_or(settings);
    Box::leak(serde_json::from_str(json).expect("no signature is stamped into this interpreter"))
}

struct Exports;

impl bindings::Guest for Exports {
    fn describe() -> bindings::Description {
        export::describe(policy::of(program("")))
    }

    fn evaluate(mut input: bindings::Input) -> bindings::Outcome {
        let program = program(&std::mem::take(&mut input.settings));
        let policy = policy::of(program);
        export::evaluate(policy, |input| judge::judge(&world::World::new(program, policy, input)), input)
    }
}

bindings::export!(Exports with_types_in bindings);
