//! The functions that the merge adds. `link.rs` in the adapter says what its imports must do.
//!
//! Memory holds the policy's initial pages from address 0, then the adapter's stack and data, then
//! the pages that either of them adds.

use anyhow::{Context, Result, bail};
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{BlockType, Function, InstructionSink};
use wasmparser::Import;

use crate::module::{Module, PAGE, constant};

pub struct Glue<'a> {
    policy: &'a Module<'a>,
    adapter: &'a Module<'a>,
    identity_length: u32,
    /// Where the adapter's stack starts. Its pointer is the adapter's first global.
    stack_top: u32,
    pub functions: Vec<Added>,
}

/// All its parameters and results are `i32`.
pub struct Added {
    pub parameters: usize,
    pub results: usize,
    pub body: Function,
}

impl<'a> Glue<'a> {
    pub fn new(policy: &'a Module<'a>, adapter: &'a Module<'a>, identity_length: u32) -> Result<Self> {
        let stack_pointer = adapter.globals.first().filter(|global| global.ty.mutable);
        let stack_top = stack_pointer
            .and_then(|global| constant(&global.init_expr))
            .filter(|&top| u64::from(top) > policy.initial_pages * PAGE)
            .filter(|&top| adapter.active_data().all(|(_, address, _)| address >= top))
            .context("the built-in adapter leaves no room for the policy's memory")?;
        Ok(Self { policy, adapter, identity_length, stack_top, functions: Vec::new() })
    }

    /// The function that stands for one of the adapter's imports.
    pub fn supply(&mut self, import: &Import<'_>) -> Result<u32> {
        let (policy, identity_length) = (self.policy, self.identity_length as i32);
        let identity_segment = (policy.data.len() + self.adapter.data.len()) as u32;
        // Each mutable global of the policy has a copy after the adapter's globals.
        let first_copy = (policy.globals.len() + self.adapter.globals.len()) as u32;
        let copies = policy.mutable_globals().map(|(index, _)| index).zip(first_copy..);
        let mut body = Function::new([]);
        let mut code = body.instructions();
        let (parameters, results) = match import.name {
            "evaluate" | "cabi_realloc" => return policy.exported_function(import.name),
            "restart" => {
                restart(policy, &mut body)?;
                (0, 0)
            }
            "save_globals" => {
                copies.for_each(|(global, copy)| _ = code.global_get(global).global_set(copy));
                (0, 0)
            }
            "restore_globals" => {
                copies.for_each(|(global, copy)| _ = code.global_get(copy).global_set(global));
                (0, 0)
            }
            "initial_size" => {
                code.i32_const(initial_size(policy));
                (0, 1)
            }
            "copy" => {
                code.local_get(0).local_get(1).local_get(2).memory_copy(0, 0);
                (3, 0)
            }
            "fill" => {
                code.local_get(0).local_get(1).local_get(2).memory_fill(0);
                (3, 0)
            }
            "identity_length" => {
                code.i32_const(identity_length);
                (0, 1)
            }
            "copy_identity" => {
                code.local_get(0).i32_const(0).i32_const(identity_length).memory_init(0, identity_segment);
                (1, 0)
            }
            name => bail!("the built-in adapter imports `{}.{name}`, which is unknown", import.module),
        };
        Ok(self.add(parameters, results, body))
    }

    /// Wraps one of the adapter's exports, given its index before and after the merge. A trap
    /// leaves the stack pointer where it was, so each entry from the host resets it.
    pub fn entry(&mut self, original: u32, merged: u32) -> u32 {
        let signature = self.adapter.functions[original as usize - self.adapter.imports.len()];
        let signature = &self.adapter.types[signature as usize];
        let mut body = Function::new([]);
        let mut code = body.instructions();
        code.i32_const(self.stack_top as i32).global_set(self.policy.globals.len() as u32);
        for parameter in 0..signature.params().len() {
            code.local_get(parameter as u32);
        }
        code.call(merged);
        self.add(signature.params().len(), signature.results().len(), body)
    }

    /// Grows the host's memory to the adapter's initial size, and copies the adapter's data in.
    pub fn start(&mut self) -> u32 {
        let pages = self.adapter.initial_pages as i32;
        let mut body = Function::new([]);
        let mut code = body.instructions();
        code.memory_size(0).i32_const(pages).i32_lt_u().if_(BlockType::Empty);
        code.i32_const(pages).memory_size(0).i32_sub().memory_grow(0).drop().end();
        copy_data(self.adapter, self.policy.data.len() as u32, &mut code);
        self.add(0, 0, body)
    }

    fn add(&mut self, parameters: usize, results: usize, mut body: Function) -> u32 {
        let index = self.policy.functions.len() + self.adapter.functions.len() + self.functions.len();
        body.instructions().end();
        self.functions.push(Added { parameters, results, body });
        index as u32
    }
}

fn initial_size(policy: &Module<'_>) -> i32 {
    (policy.initial_pages * PAGE) as i32
}

/// What instantiating the policy would do.
fn restart(policy: &Module<'_>, body: &mut Function) -> Result<()> {
    for (index, global) in policy.mutable_globals() {
        let value = global.init_expr.get_operators_reader().read()?;
        body.instruction(&RoundtripReencoder.instruction(value)?).instructions().global_set(index);
    }
    let mut code = body.instructions();
    code.i32_const(0).i32_const(0).i32_const(initial_size(policy)).memory_fill(0);
    copy_data(policy, 0, &mut code);
    if let Some(start) = policy.start {
        code.call(start);
    }
    Ok(())
}

fn copy_data(module: &Module<'_>, first_segment: u32, code: &mut InstructionSink<'_>) {
    for (index, address, length) in module.active_data() {
        code.i32_const(address as i32).i32_const(0).i32_const(length as i32);
        code.memory_init(0, first_segment + index);
    }
}
