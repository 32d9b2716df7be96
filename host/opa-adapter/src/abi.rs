//! The exports of OPA's Wasm ABI 1.1.
//!
//! Hosts treat values, contexts and the heap pointer as opaque numbers. Here they are positions in
//! a list of what the host has asked for, and setting the heap pointer drops the end of that list.
#![expect(unsafe_code, reason = "the ABI fixes the names of the exports")]

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Value, json};

use crate::inventory::Data;
use crate::{check, link, review};

const VIOLATION: u32 = 0;
const CHECK: u32 = 1;

enum Block {
    Bytes(#[expect(dead_code, reason = "the host reads and writes it by address")] Vec<u8>),
    /// JSON text, which is parsed only by whoever knows what it should hold.
    Value(Rc<Data>),
    Context(Context),
}

#[derive(Clone, Copy, Default)]
struct Context {
    input: usize,
    data: usize,
    entrypoint: u32,
    result: usize,
}

thread_local! {
    /// A trap unwinds nothing, so this is never borrowed while the policy's code runs.
    static HEAP: RefCell<Vec<Block>> = RefCell::default();
}

/// Handles count from 1, since 0 stands for no value.
fn add(block: Block) -> usize {
    HEAP.with_borrow_mut(|heap| {
        heap.push(block);
        heap.len()
    })
}

fn add_bytes(mut bytes: Vec<u8>) -> usize {
    let address = bytes.as_mut_ptr() as usize;
    add(Block::Bytes(bytes));
    address
}

fn add_value(value: &Value) -> usize {
    add(Block::Value(Data::new(value.to_string().into()).into()))
}

fn value(handle: usize) -> Rc<Data> {
    HEAP.with_borrow(|heap| match heap.get(handle.wrapping_sub(1)) {
        Some(Block::Value(value)) => value.clone(),
        _ => Data::new(b"{}".into()).into(),
    })
}

fn with_context<T>(handle: usize, access: impl FnOnce(&mut Context) -> T) -> T {
    HEAP.with_borrow_mut(|heap| match heap.get_mut(handle.wrapping_sub(1)) {
        Some(Block::Context(context)) => access(context),
        _ => access(&mut Context::default()),
    })
}

#[unsafe(no_mangle)]
extern "C" fn opa_malloc(size: usize) -> usize {
    add_bytes(vec![0; size])
}

#[unsafe(no_mangle)]
extern "C" fn opa_heap_ptr_get() -> usize {
    HEAP.with_borrow(Vec::len)
}

#[unsafe(no_mangle)]
extern "C" fn opa_heap_ptr_set(mark: usize) {
    HEAP.with_borrow_mut(|heap| heap.truncate(mark));
}

#[unsafe(no_mangle)]
extern "C" fn opa_json_parse(address: usize, length: usize) -> usize {
    add(Block::Value(Data::new(link::read(address, length)).into()))
}

#[unsafe(no_mangle)]
extern "C" fn opa_json_dump(handle: usize) -> usize {
    add_bytes([&value(handle).json[..], &[0]].concat())
}

#[unsafe(no_mangle)]
extern "C" fn builtins() -> usize {
    add_value(&json!({}))
}

#[unsafe(no_mangle)]
extern "C" fn entrypoints() -> usize {
    add_value(&json!({"forewarn/violation": VIOLATION, "forewarn/check": CHECK}))
}

#[unsafe(no_mangle)]
extern "C" fn opa_eval_ctx_new() -> usize {
    add(Block::Context(Context::default()))
}

#[unsafe(no_mangle)]
extern "C" fn opa_eval_ctx_set_input(context: usize, input: usize) {
    with_context(context, |context| context.input = input);
}

#[unsafe(no_mangle)]
extern "C" fn opa_eval_ctx_set_data(context: usize, data: usize) {
    with_context(context, |context| context.data = data);
}

#[unsafe(no_mangle)]
extern "C" fn opa_eval_ctx_set_entrypoint(context: usize, entrypoint: u32) {
    with_context(context, |context| context.entrypoint = entrypoint);
}

#[unsafe(no_mangle)]
extern "C" fn opa_eval_ctx_get_result(context: usize) -> usize {
    with_context(context, |context| context.result)
}

#[unsafe(no_mangle)]
extern "C" fn eval(context: usize) -> u32 {
    let Context { input, data, entrypoint, .. } = with_context(context, |context| *context);
    let result = match (&*link::POLICY, entrypoint) {
        (Ok(policy), VIOLATION) => review::violations(policy, &value(input).json, &value(data)),
        (Ok(policy), CHECK) => check::result(policy, &value(input).json),
        (Ok(policy), _) => review::failure(policy.id(), &format!("there is no entry point {entrypoint}")),
        (Err(reason), _) => review::failure("forewarn", reason),
    };
    let result = add_value(&json!([{"result": result}]));
    with_context(context, |context| context.result = result);
    0
}
