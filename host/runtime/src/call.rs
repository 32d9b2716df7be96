//! One call, in a fresh store with fuel and a memory cap.

use std::sync::{Arc, OnceLock};

use forewarn_contract::{Description, Input, Outcome, PANIC_MARKER};
use wasmtime::component::{ComponentExportIndex, Instance, InstancePre, TypedFunc};
use wasmtime::{Enabled, PoolingAllocationConfig, ResourceLimiter, Store, Trap, WasmCoreDump};

/// Fuel is about one unit for each instruction. Both bounds grow with the input, so that a
/// large cluster does not exhaust a policy whose work is linear in it.
const BASE_FUEL: u64 = 1_000_000_000;
const FUEL_PER_BYTE: u64 = 5_000;
const BASE_MEMORY: usize = 64 << 20;
const MEMORY_PER_BYTE: usize = 64;
const BASE_ANSWER: usize = 16 << 20;
const ANSWER_PER_BYTE: usize = 16;
const LARGEST_TABLE: usize = 100_000;
const MOST_TABLES: u32 = 4;

/// A component that is ready to be instantiated.
#[derive(Clone)]
pub(crate) struct Linked {
    component: InstancePre<Budget>,
    /// Set once that export's type has been checked, which walks the whole contract.
    evaluate: Arc<OnceLock<ComponentExportIndex>>,
}

impl From<InstancePre<Budget>> for Linked {
    fn from(component: InstancePre<Budget>) -> Self {
        Self { component, evaluate: Arc::default() }
    }
}

pub(crate) struct Budget {
    fuel: u64,
    memory: usize,
    answer: usize,
}

impl Budget {
    /// Enough to judge one ordinary object.
    pub const BRIEF: Self = Self { fuel: 3_000_000, memory: 4 << 20, answer: 256 << 10 };

    pub fn for_input(size: usize) -> Self {
        Self {
            fuel: BASE_FUEL + size as u64 * FUEL_PER_BYTE,
            memory: BASE_MEMORY + size * MEMORY_PER_BYTE,
            answer: BASE_ANSWER + size * ANSWER_PER_BYTE,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the policy wanted more than its {} MiB of memory", .0 >> 20)]
struct OutOfMemory(usize);

impl ResourceLimiter for Budget {
    fn memory_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        if desired > self.memory { Err(OutOfMemory(self.memory).into()) } else { Ok(true) }
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(desired <= LARGEST_TABLE)
    }

    fn instances(&self) -> usize {
        1
    }

    fn tables(&self) -> usize {
        MOST_TABLES as usize
    }
}

/// Slots that are wiped and reused, which spares each call several system calls. They take every
/// policy that [`Budget`] takes.
pub(crate) fn pool(is_for_many_calls: bool) -> PoolingAllocationConfig {
    // A server's workers, its network threads, and the threads that make whole reports.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let calls = (64 + cores + rayon::current_num_threads()) as u32;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(calls)
        .total_core_instances(calls)
        .total_memories(calls)
        .total_tables(calls * MOST_TABLES)
        .max_tables_per_module(MOST_TABLES)
        .table_elements(LARGEST_TABLE)
        .max_core_instance_size(256 << 20)
        .table_keep_resident(16 << 10);
    match is_for_many_calls {
        true => pool.linear_memory_keep_resident(256 << 10).pagemap_scan(Enabled::Auto),
        // A check's policies take turns in the same few slots, since wiping a page costs less than a new one.
        false => pool.linear_memory_keep_resident(4 << 20).max_unused_warm_slots(0),
    };
    pool
}

/// Roughly, in bytes.
pub(crate) fn size_of_input(input: &Input) -> usize {
    const OVERHEAD: usize = 100;
    let documents = input
        .objects
        .iter()
        .flat_map(|set| &set.objects)
        .chain(input.install_configs.iter().map(|config| &config.document));
    let hosts = input.inventories.iter().flat_map(|inventory| &inventory.hosts);
    let hits = input.logs.iter().flat_map(|set| &set.hits);
    let sizes = documents
        .map(|document| document.body.len())
        .chain(hosts.map(|host| host.variables.len() * OVERHEAD));
    sizes.chain(hits.map(|hit| hit.text.len() * (1 + hit.after.len()))).map(|size| size + OVERHEAD).sum()
}

pub(crate) fn describe(policy: &Linked) -> Result<Description, String> {
    with_instance(policy, Budget::for_input(0), |store, instance| {
        // Looked up now so that a component of another world is refused when it is loaded.
        evaluate_export(policy, store, instance)?;
        let describe = instance
            .get_typed_func::<(), (Description<String>,)>(&mut *store, "describe")
            .map_err(other_world)?;
        Ok(describe.call(store, ())?.0.map_prose(Into::into))
    })
}

pub(crate) fn evaluate(policy: &Linked, input: &Input, budget: Budget) -> Result<Outcome, String> {
    with_instance(policy, budget, |store, instance| {
        Ok(evaluate_export(policy, store, instance)?.call(store, (input,))?.0)
    })
}

#[allow(unsafe_code, reason = "wasmtime's own bindings skip the repeated check in the same way")]
fn evaluate_export<'a>(
    policy: &Linked,
    store: &mut Store<Budget>,
    instance: Instance,
) -> wasmtime::Result<TypedFunc<(&'a Input,), (Outcome,)>> {
    if let Some(checked) = policy.evaluate.get().and_then(|index| instance.get_func(&mut *store, index)) {
        // SAFETY: this export of this component has passed the check below.
        return Ok(unsafe { TypedFunc::new_unchecked(checked) });
    }
    let export = instance.get_typed_func(&mut *store, "evaluate").map_err(other_world)?;
    if let Some(index) = instance.get_export_index(store, None, "evaluate") {
        policy.evaluate.get_or_init(|| index);
    }
    Ok(export)
}

#[derive(Debug, thiserror::Error)]
#[error("its exports do not fit the world forewarn:policy@1.0.0: {0}")]
struct OtherWorld(String);

fn other_world(error: wasmtime::Error) -> wasmtime::Error {
    OtherWorld(format!("{error:#}")).into()
}

fn with_instance<T>(
    policy: &Linked,
    budget: Budget,
    call: impl FnOnce(&mut Store<Budget>, Instance) -> wasmtime::Result<T>,
) -> Result<T, String> {
    let Budget { fuel, answer, .. } = budget;
    let mut store = Store::new(policy.component.engine(), budget);
    store.limiter(|budget| budget);
    store.set_hostcall_fuel(answer);
    let result = store.set_fuel(fuel).and_then(|()| {
        let instance = policy.component.instantiate(&mut store)?;
        call(&mut store, instance)
    });
    result.map_err(|error| explain(&error, &store))
}

fn explain(error: &wasmtime::Error, store: &Store<Budget>) -> String {
    match error.downcast_ref::<Trap>() {
        _ if error.is::<OutOfMemory>() || error.is::<OtherWorld>() => error.root_cause().to_string(),
        Some(Trap::OutOfFuel) => "the policy ran out of fuel; it may be in an endless loop".into(),
        Some(trap) => match panic_message(error, store) {
            Some(message) => format!("the policy {}", message.replace('\n', " ")),
            None => format!("the policy trapped: {}", trap.to_string().trim_start_matches("wasm trap: ")),
        },
        None => format!("the policy's answer cannot be read: {}", error.root_cause()),
    }
}

fn panic_message(error: &wasmtime::Error, store: &Store<Budget>) -> Option<String> {
    let memory = error.downcast_ref::<WasmCoreDump>()?.memories().first()?.data(store);
    let message = &memory[memchr::memmem::find(memory, PANIC_MARKER)? + PANIC_MARKER.len()..];
    Some(String::from_utf8_lossy(&message[..memchr::memchr(0, message)?]).into())
}
